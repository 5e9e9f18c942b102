/**
 * Drafts that release 0.1.0 left in this browser. They do not say who made them, so none is sent
 * until someone who can open its model says that it is theirs.
 */

import { userOfPage } from "../accounts/session";
import { isGone } from "../api/errors";
import { type Draft, newDraftKey, writeDraft } from "./drafts";
import { fetchStatus } from "./modelServer";
import { read, write } from "./storage";

const KEY = /^activefusion\.draft\.([^.]+)\./;

const disownedKey = (key: string) => `activefusion.disowned/${userOfPage()?.username}/${key}`;

async function canOpen(modelId: string): Promise<boolean> {
  return fetchStatus(modelId).then(
    () => true,
    (error) => (isGone(error) ? false : Promise.reject(error)),
  );
}

export async function unsignedDrafts(): Promise<Draft[]> {
  const drafts: Draft[] = [];
  for (const key of Object.keys(localStorage)) {
    const modelId = KEY.exec(key)?.[1];
    const draft = modelId && !read(disownedKey(key)) && read<Draft>(key);
    if (draft && (await canOpen(modelId))) drafts.push({ ...draft, key, modelId });
  }
  return drafts.sort((a, b) => a.written - b.written);
}

export function claim({ key, modelId, revision, document, unconfirmed }: Draft) {
  // The old copy goes first: the browser may not have room for two.
  localStorage.removeItem(key);
  writeDraft(newDraftKey(modelId), { revision, document, unconfirmed });
}

/** Stop asking this user. The draft stays for its author. */
export function disown({ key }: Draft) {
  write(disownedKey(key), true);
}
