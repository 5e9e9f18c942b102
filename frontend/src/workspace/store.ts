/** The open model, the question asked of it, and what the user is looking at. */

import { create } from "zustand";
import type { Flaw } from "../api/types";
import type { StoredQuestion } from "../document/framing";
import { isSensor } from "../document/lookup";
import { NOTHING, type Selection } from "../document/selection";
import { asDiagram, type Diagram } from "../document/types";

/** One undo step: the document on its other side. */
export interface Step {
  label: string;
  document: Diagram;
}

export interface Workspace {
  modelId: string;
  document: Diagram;
  /** The revision last saved or loaded. */
  revision: number;
  /** Whether `document` has edits that `revision` lacks. */
  unsaved: boolean;
  /** What keeps that revision from being solved. */
  flaws: Flaw[];
  readOnly: boolean;
  /** Asked in place of the document's question; see `ownQuestion.ts`. Read it with `questionOf`. */
  ownQuestion: StoredQuestion | null;
  selection: Selection;
  highlighted: readonly string[];
  past: Step[];
  future: Step[];
  /** The id of the side panel's open tab. */
  tab: string;
  /** How often a tab has been asked for. On a phone, each time brings the side panel forward. */
  tabRequests: number;
  solveRequested: boolean;
  /** The flaw whose place the side panel is asked to show. */
  soughtFlaw: Flaw | null;
}

export const useWorkspace = create<Workspace>(() => ({
  modelId: "",
  document: asDiagram({ nodes: [] }),
  revision: 0,
  unsaved: false,
  flaws: [],
  readOnly: true,
  ownQuestion: null,
  selection: NOTHING,
  highlighted: [],
  past: [],
  future: [],
  tab: "inspector",
  tabRequests: 0,
  solveRequested: false,
  soughtFlaw: null,
}));

export function select(selection: Partial<Selection>) {
  useWorkspace.setState({ selection: { ...NOTHING, ...selection }, soughtFlaw: null });
}

/** Light these nodes on the diagram; none puts the light out. */
export function highlight(ids: readonly string[]) {
  useWorkspace.setState({ highlighted: ids });
}

export function openTab(tab: string) {
  useWorkspace.setState(({ tabRequests }) => ({ tab, tabRequests: tabRequests + 1 }));
}

/** With no sensor there is nothing to rank, so this leads to where they are added. */
export function requestSolve() {
  const { document, readOnly } = useWorkspace.getState();
  if (readOnly || document.nodes.some(isSensor)) {
    openTab("results");
    useWorkspace.setState({ solveRequested: true });
  } else {
    openTab("sensors");
  }
}

/** Whether Solve was pressed since this was last asked. */
export function takeSolveRequest(): boolean {
  const { solveRequested } = useWorkspace.getState();
  if (solveRequested) useWorkspace.setState({ solveRequested: false });
  return solveRequested;
}
