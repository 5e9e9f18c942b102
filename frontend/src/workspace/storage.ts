/** What this browser keeps of a model: edits that the server lacks, and the question being asked. */

import type { StoredQuestion } from "../document/framing";
import type { Diagram } from "../document/types";

export interface Draft {
  /** The revision that was edited. */
  revision: number;
  document: Diagram;
  /** An earlier state that was sent without an answer, and so may be on the server. */
  unconfirmed?: Diagram;
  written: number;
}

export interface View {
  /** Null once this browser has gone back to the model's question. */
  question?: StoredQuestion | null;
  /** Part of the question, as release 0.1.0 kept it. */
  framing?: StoredQuestion;
  showBeliefs?: boolean;
}

const draftPrefix = (modelId: string) => `activefusion.draft.${modelId}.`;
export const resultsKey = (modelId: string) => `activefusion.results.${modelId}`;
const viewKey = (modelId: string) => `activefusion.view.${modelId}`;

export function read<Value>(key: string): Value | null {
  try {
    return JSON.parse(localStorage.getItem(key) ?? "null");
  } catch {
    return null;
  }
}

/** False if the browser has no room, or keeps nothing. */
export function write(key: string, value: unknown): boolean {
  try {
    localStorage.setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

/** Each opening of a model writes its own draft, so that two offline tabs both keep theirs. */
export function newDraftKey(modelId: string): string {
  return draftPrefix(modelId) + Math.random().toString(36).slice(2);
}

export function writeDraft(key: string, draft: Omit<Draft, "written">): boolean {
  return write(key, { ...draft, written: Date.now() });
}

export function dropDraft(key: string) {
  localStorage.removeItem(key);
}

/** The newest draft of a model. Any others come up at later openings. */
export function findDraft(modelId: string): (Draft & { key: string }) | undefined {
  return Object.keys(localStorage)
    .filter((key) => key.startsWith(draftPrefix(modelId)))
    .flatMap((key) => {
      const draft = read<Draft>(key);
      return draft ? [{ ...draft, key }] : [];
    })
    .sort((a, b) => b.written - a.written)[0];
}

export function readView(modelId: string): View {
  return read(viewKey(modelId)) ?? {};
}

export function writeView(modelId: string, change: View) {
  write(viewKey(modelId), { ...readView(modelId), ...change });
}
