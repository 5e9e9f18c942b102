import { Modal, type ModalProps } from "@mantine/core";
import { useState } from "react";
import { confirm } from "./confirm";

interface Props extends Omit<ModalProps, "opened"> {
  /** It holds work that was not typed into a field, such as a paste into a grid. */
  changed?: boolean;
}

/**
 * A dialog to type in, open for as long as it is rendered. Escape, the cross and a click beside it
 * are easily hit by mistake, so they ask before work is discarded. Its own Cancel need not.
 */
export function WorkDialog({ changed, onClose, children, ...modal }: Props) {
  const [typed, setTyped] = useState(false);
  const [asking, setAsking] = useState(false);

  async function leave() {
    if (asking) return;
    if (!changed && !typed) return onClose();
    setAsking(true);
    const discard = await confirm({
      title: "Discard what you entered?",
      message: "It has not been saved or applied yet.",
      action: "Discard",
      cancel: "Keep editing",
      danger: true,
    });
    if (discard) onClose();
    // The Escape that answered the question is still on its way to this dialog.
    else setTimeout(() => setAsking(false));
  }

  return (
    <Modal opened onClose={leave} {...modal}>
      <div onInput={() => setTyped(true)}>{children}</div>
    </Modal>
  );
}
