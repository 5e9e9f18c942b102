import { Modal, type ModalProps } from "@mantine/core";
import { type FormEvent, useRef } from "react";
import { confirm, isAsking } from "./confirm";

interface Props extends Omit<ModalProps, "opened"> {
  /** It holds work that was not typed into a field, such as a paste into a grid. */
  changed?: boolean;
  /** Only the forms that open inside it hold work. Its other controls take effect at once. */
  inlineForms?: boolean;
}

/**
 * A dialog to type in, open for as long as it is rendered. Escape, the cross and a click beside it
 * are easily hit by mistake, so they ask before work is discarded. Its own Cancel need not.
 */
export function WorkDialog({ changed, inlineForms, onClose, children, ...modal }: Props) {
  const typedIn = useRef(new Set<Element>());

  function noteTyping({ target, currentTarget }: FormEvent) {
    const holder = inlineForms ? (target as Element).closest("form") : currentTarget;
    if (holder) typedIn.current.add(holder);
  }

  async function leave() {
    if (isAsking()) return;
    // A form that was saved or cancelled has left the page.
    const typed = [...typedIn.current].some((holder) => holder.isConnected);
    if (!changed && !typed) return onClose();
    const discard = await confirm({
      title: "Discard what you entered?",
      message: "It has not been saved or applied yet.",
      action: "Discard",
      cancel: "Keep editing",
      danger: true,
    });
    if (discard) onClose();
  }

  return (
    <Modal opened onClose={leave} {...modal}>
      <div onInput={noteTyping}>{children}</div>
    </Modal>
  );
}
