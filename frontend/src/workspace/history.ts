/** Edits, and their undoing. Documents share what an edit left alone, so a step costs little. */

import { withFittingQuestion } from "../document/framing";
import { followNode } from "../document/identity";
import { within } from "../document/selection";
import { asDiagram, type Diagram, type Document, EditError, refusalOf } from "../document/types";
import { placeQuickly } from "../drawing/layout/placement";
import { notifyError } from "../ui/notify";
import { useWorkspace, type Workspace } from "./store";

const MOST_STEPS = 500;
const BURST_MS = 700;

interface EditOptions {
  /** Join the step before if it has the same label and was just made, as a held key's are. */
  burst?: boolean;
}

let lastEditAt = 0;

function show(document: Diagram, history: Pick<Workspace, "past" | "future">) {
  useWorkspace.setState(({ document: shown, selection }) => {
    const nodes = selection.nodes.flatMap((id) => followNode(shown, document, id) ?? []);
    return {
      ...history,
      document,
      unsaved: true,
      soughtFlaw: null,
      selection: within(document, { ...selection, nodes }),
    };
  });
}

/** Like `edit`, but a refusal is thrown, for a form to show beside its fields. */
export function editOrThrow(
  label: string,
  change: (diagram: Diagram) => Document,
  { burst }: EditOptions = {},
) {
  const { document, past, readOnly } = useWorkspace.getState();
  if (readOnly)
    throw new EditError("You can view this model but not edit it. Make a copy to edit.");
  const changed = change(document);
  if (changed === document) return;
  const joins = burst && past.at(-1)?.label === label && Date.now() - lastEditAt < BURST_MS;
  lastEditAt = Date.now();
  const steps = joins ? past : [...past.slice(1 - MOST_STEPS), { label, document }];
  show(placeQuickly(withFittingQuestion(asDiagram(changed))), { past: steps, future: [] });
}

/** Run `action`. An `EditError` is shown as a notification, and the answer is false. */
export function attempt(action: () => void): boolean {
  const refusal = refusalOf(action);
  if (refusal) notifyError(new Error(refusal));
  return !refusal;
}

/** Change the document in one undo step. False if the change was refused, which is shown. */
export function edit(...step: Parameters<typeof editOrThrow>): boolean {
  return attempt(() => editOrThrow(...step));
}

export function undo() {
  const { past, future, document } = useWorkspace.getState();
  const step = past.at(-1);
  if (!step) return;
  const back = { label: step.label, document };
  show(step.document, { past: past.slice(0, -1), future: [...future, back] });
}

export function redo() {
  const { past, future, document } = useWorkspace.getState();
  const step = future.at(-1);
  if (!step) return;
  const forth = { label: step.label, document };
  show(step.document, { past: [...past, forth], future: future.slice(0, -1) });
}
