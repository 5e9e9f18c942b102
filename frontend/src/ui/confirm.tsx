import { Button, Group, Modal, Text } from "@mantine/core";
import { create } from "zustand";

interface Question {
  title: string;
  message: string;
  /** The verb on the button that goes ahead. */
  action: string;
  /** The words on the button that does not; by default, Cancel. */
  cancel?: string;
  danger?: boolean;
}

const useQuestion = create<{ open?: Question & { answer: (yes: boolean) => void } }>(() => ({}));

/** Asks before something is lost, and then gives the focus back. */
export function confirm(question: Question): Promise<boolean> {
  const asker = document.activeElement;
  return new Promise((resolve) => {
    const answer = (yes: boolean) => {
      useQuestion.setState({ open: undefined });
      if (asker instanceof HTMLElement) asker.focus({ preventScroll: true });
      resolve(yes);
    };
    useQuestion.setState({ open: { ...question, answer } });
  });
}

export function ConfirmDialog() {
  const { open } = useQuestion();
  if (!open) return null;
  return (
    <Modal opened onClose={() => open.answer(false)} title={open.title} zIndex={350} centered>
      <Text size="sm">{open.message}</Text>
      <Group justify="flex-end" gap="xs" mt="lg">
        <Button variant="default" data-autofocus onClick={() => open.answer(false)}>
          {open.cancel ?? "Cancel"}
        </Button>
        <Button color={open.danger ? "red" : undefined} onClick={() => open.answer(true)}>
          {open.action}
        </Button>
      </Group>
    </Modal>
  );
}
