/** What this browser keeps of how each user looks at a model. Unsent edits are in `drafts.ts`. */

import { userOfPage } from "../accounts/session";
import type { StoredQuestion } from "../document/framing";

export interface View {
  /** Null once this browser has gone back to the model's question. */
  question?: StoredQuestion | null;
  /** Part of the question, as release 0.1.0 kept it. */
  framing?: StoredQuestion;
  showBeliefs?: boolean;
}

export const resultsKey = (modelId: string) => `activefusion.results.${modelId}`;
const viewKey = (modelId: string) => `activefusion.view/${userOfPage()?.username}/${modelId}`;
/** Release 0.1.0 kept one view for all the users of a browser. */
const commonViewKey = (modelId: string) => `activefusion.view.${modelId}`;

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

export function readView(modelId: string): View {
  return read(viewKey(modelId)) ?? read(commonViewKey(modelId)) ?? {};
}

export function writeView(modelId: string, change: View) {
  write(viewKey(modelId), { ...readView(modelId), ...change });
}
