/**
 * Edits that the server lacks, as this browser keeps them.
 *
 * A draft belongs to the user who made it, and nobody else who logs in here is shown it. While a
 * tab is working on a draft it holds it; any tab of the same user may take up the others.
 */

import { userOfPage } from "../accounts/session";
import type { Diagram } from "../document/types";
import { read, write } from "./storage";

export interface Edits {
  /** The revision that was edited. */
  revision: number;
  document: Diagram;
  /** An earlier state that was sent without an answer, and so may be on the server. */
  unconfirmed?: Diagram;
}

export interface Draft extends Edits {
  key: string;
  modelId: string;
  written: number;
}

/** How long the other tabs get to say which drafts they hold. */
const ANSWER_MS = 250;
const THIS_PAGE = Math.random().toString(36).slice(2);

const held = new Set<string>();
/** Drafts for which the browser had no room. They last as long as this page. */
const inMemory = new Map<string, Edits & { written: number }>();
let keysMade = 0;

// No username holds a slash.
const ownPrefix = () => `activefusion.unsent/${userOfPage()?.username}/`;

/** Each opening of a model writes its own draft, so that two offline tabs both keep theirs. */
export function newDraftKey(modelId: string): string {
  return `${ownPrefix()}${modelId}/${THIS_PAGE}-${++keysMade}`;
}

export const isFromThisPage = ({ key }: Draft) => key.includes(`/${THIS_PAGE}-`);

/** False if the draft would not outlive this page. */
export function writeDraft(key: string, edits: Edits): boolean {
  const draft = { ...edits, written: Date.now() };
  const kept = write(key, draft);
  if (kept) inMemory.delete(key);
  else inMemory.set(key, draft);
  return kept;
}

export function readDraft(key: string): Draft | undefined {
  const draft = inMemory.get(key) ?? read<Edits & { written: number }>(key);
  return draft ? { ...draft, key, modelId: key.split("/")[2] ?? "" } : undefined;
}

export function dropDraft(key: string) {
  inMemory.delete(key);
  localStorage.removeItem(key);
}

export const isInMemoryOnly = (key: string) => inMemory.has(key);

export const hold = (key: string) => void held.add(key);
export const release = (key: string) => void held.delete(key);
export const isHeld = (key: string) => held.has(key);

// Web Locks would do this, but a server on plain HTTP does not have them.
const otherTabs = new BroadcastChannel("activefusion.drafts");
otherTabs.addEventListener("message", ({ data }) => {
  if (data === "which") otherTabs.postMessage([...held]);
});

async function heldByOtherTabs(): Promise<string[]> {
  const keys: string[] = [];
  const hear = ({ data }: MessageEvent) => Array.isArray(data) && keys.push(...data);
  otherTabs.addEventListener("message", hear);
  otherTabs.postMessage("which");
  await new Promise((resolve) => setTimeout(resolve, ANSWER_MS));
  otherTabs.removeEventListener("message", hear);
  return keys;
}

/** The user's drafts that no open tab is working on, the oldest first. */
export async function looseDrafts(modelId?: string): Promise<Draft[]> {
  const prefix = ownPrefix() + (modelId ?? "");
  const keys = [...new Set([...Object.keys(localStorage), ...inMemory.keys()])].filter(
    (key) => key.startsWith(prefix) && !held.has(key),
  );
  const taken = keys.length > 0 ? await heldByOtherTabs() : [];
  return keys
    .filter((key) => !taken.includes(key) && !held.has(key))
    .flatMap((key) => readDraft(key) ?? [])
    .sort((a, b) => a.written - b.written);
}
