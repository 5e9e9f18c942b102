import { type Diagram, EditError } from "../document/types";
import { confirm } from "../ui/confirm";
import { attempt, edit } from "../workspace/history";
import { useWorkspace } from "../workspace/store";

interface LossyEdit {
  /** The name of the undo step. */
  label: string;
  /** The words on the button that goes ahead; by default, the label. */
  action?: string;
  question: string;
  /** What the change would lose; null if nothing. */
  loss: (diagram: Diagram) => string | null;
  change: (diagram: Diagram) => Diagram;
}

/** Make an edit that may lose numbers, but only once the user has seen which and agreed. */
export async function editAsking({ label, action = label, question, loss, change }: LossyEdit) {
  const { document } = useWorkspace.getState();
  let effect: string | null = null;
  const possible = attempt(() => {
    effect = loss(document);
  });
  if (!possible) return;
  const message = `${effect} Changing back does not restore this; only Undo does.`;
  if (effect && !(await confirm({ title: question, message, action, danger: true }))) return;
  edit(label, (now) => {
    if (now !== document) throw new EditError("The model changed in the meantime. Try again.");
    return change(now);
  });
}
