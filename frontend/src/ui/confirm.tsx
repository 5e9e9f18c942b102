import { Button, Group, Modal, Text } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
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

interface OpenQuestion extends Question {
  /** When it was put, on the clock of events. */
  asked: number;
  answer: (yes: boolean) => void;
}

const useQuestion = create<{ open?: OpenQuestion }>(() => ({}));

/** Asks before something is lost, and then gives the focus back. */
export function confirm(question: Question): Promise<boolean> {
  const asker = document.activeElement;
  return new Promise((resolve) => {
    const answer = (yes: boolean) => {
      useQuestion.setState({ open: undefined });
      if (asker instanceof HTMLElement) asker.focus({ preventScroll: true });
      resolve(yes);
    };
    useQuestion.setState({ open: { ...question, asked: performance.now(), answer } });
  });
}

export function isAsking(): boolean {
  return useQuestion.getState().open !== undefined;
}

export function ConfirmDialog() {
  const { open } = useQuestion();
  // Dialogs hear Escape on its way down. Answering on its way up lets one that lies beneath see
  // that a question is open, and that the key is not meant for it.
  useWindowEvent("keydown", ({ key, timeStamp }) => {
    // The Escape that raised the question does not answer it.
    if (key === "Escape" && open && timeStamp > open.asked) open.answer(false);
  });
  if (!open) return null;
  return (
    <Modal
      opened
      onClose={() => open.answer(false)}
      closeOnEscape={false}
      title={open.title}
      zIndex={350}
      centered
    >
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
