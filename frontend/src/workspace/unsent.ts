/** Sends the drafts that no editor has open, from any page, and lists those that do not arrive. */

import { create } from "zustand";
import { LIBRARY } from "../api/library";
import { sameDocument } from "../document/compare";
import { asDiagram } from "../document/types";
import { queryClient } from "../ui/queryClient";
import {
  type Draft,
  dropDraft,
  hold,
  isFromThisPage,
  isHeld,
  looseDrafts,
  readDraft,
  release,
} from "./drafts";
import { fetchRevision, serverOf } from "./modelServer";
import { Saver, type Trouble } from "./Saver";

/** An editor rewrites its draft more often than this, even if it is too busy to say it holds it. */
const ABANDONED_MS = 3000;

export type Unsent = Draft & { trouble: Trouble };

export const useUnsent = create<{ drafts: Unsent[] }>(() => ({ drafts: [] }));

interface Round {
  /** Only this model's drafts, which is about to be opened. */
  modelId?: string;
  /** Also those that the server has refused before. */
  insist?: boolean;
}

let lastRound: Promise<void> = Promise.resolve();

/** Rounds take turns, so that no draft is sent twice. */
export function sendUnsent(round: Round = {}): Promise<void> {
  const run = () => sendAll(round);
  lastRound = lastRound.then(run, run);
  return lastRound;
}

async function sendAll({ modelId, insist }: Round) {
  const before = useUnsent.getState().drafts;
  const unsent = before.filter((draft) => modelId && draft.modelId !== modelId);
  for (const draft of await looseDrafts(modelId)) {
    const known = before.find(({ key }) => key === draft.key);
    const mayBeInUse = !isFromThisPage(draft) && Date.now() - draft.written < ABANDONED_MS;
    if (known && known.trouble.kind !== "offline" && !insist) {
      unsent.push(known);
    } else if (known || modelId || !mayBeInUse) {
      const trouble = await send(draft);
      if (trouble) unsent.push({ ...draft, trouble });
      else void queryClient.invalidateQueries({ queryKey: [LIBRARY] });
    }
  }
  const drafts = unsent.filter(({ key }) => readDraft(key));
  if (drafts.length > 0 || before.length > 0) useUnsent.setState({ drafts });
}

/** Give what kept the draft from the server, if anything did. */
async function send(draft: Draft): Promise<Trouble | undefined> {
  const { key, modelId, revision } = draft;
  if (isHeld(key) || !readDraft(key)) return;
  const outcome: { trouble?: Trouble } = {};
  const saver = new Saver(key, revision, asDiagram({ nodes: [] }), serverOf(modelId), {
    saved() {},
    troubled: (trouble) => Object.assign(outcome, { trouble }),
  });
  hold(key);
  saver.resume(draft);
  await saver.close();
  release(key);
  if (outcome.trouble?.kind !== "conflict" || !(await hasArrived(draft))) return outcome.trouble;
  dropDraft(key);
}

/** A closing tab does not hear that its last save arrived, and others may have saved since. */
async function hasArrived({ modelId, revision, document }: Draft): Promise<boolean> {
  const next = await fetchRevision(modelId, revision + 1).catch(() => undefined);
  return next !== undefined && sameDocument(next.document, document);
}

/** Take a draft off the list: it is discarded, saved elsewhere, or open in the editor. */
export function forgetUnsent(key: string) {
  dropDraft(key);
  useUnsent.setState(({ drafts }) => ({ drafts: drafts.filter((draft) => draft.key !== key) }));
}

/** The first of a model's drafts that an editor could carry on from. */
export function waitingDraft(modelId: string): Draft | undefined {
  const listed = useUnsent.getState().drafts.filter((draft) => draft.modelId === modelId);
  return listed.flatMap(({ key }) => (isHeld(key) ? [] : (readDraft(key) ?? [])))[0];
}
