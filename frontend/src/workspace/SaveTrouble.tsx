import { Anchor, Button, Group, Modal, Stack, Text } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { useMutation } from "@tanstack/react-query";
import { useLocation } from "wouter";
import { flush, setMineAside, useSaving } from "./autosave";
import { settle } from "./conflict";
import { Notice, NoticeButton } from "./Notice";
import type { Stored } from "./Saver";
import { useWorkspace } from "./store";
import { waitingDraft } from "./unsent";

function announceCopy(id: string) {
  const message = (
    <>
      Both versions are kept.{" "}
      <Anchor href={`/models/${id}`} inherit underline="always">
        Open the copy
      </Anchor>
    </>
  );
  notifications.show({ message, withBorder: true, autoClose: 15_000 });
}

interface Props {
  /** Opens the model afresh. */
  onReopen: () => void;
}

function Conflict({ theirs, onReopen }: Props & { theirs: Stored }) {
  const { mutate, isPending } = useMutation({
    mutationFn: (keep: "mine" | "theirs") => settle(theirs, keep),
    onSuccess(copy, keep) {
      announceCopy(copy);
      // A further closed tab may have left a version that is still to be settled.
      if (keep === "theirs" || waitingDraft(useWorkspace.getState().modelId)) onReopen();
    },
  });
  return (
    <Modal
      opened
      centered
      withCloseButton={false}
      onClose={() => {}}
      title="This model was changed elsewhere"
    >
      <Stack>
        <Text size="sm">
          Another tab or person saved revision {theirs.revision} while you were editing. Choose the
          version to go on with here. The other is saved in your library as a copy, so nothing is
          lost.
        </Text>
        <Group justify="flex-end" gap="xs">
          <Button variant="default" disabled={isPending} onClick={() => mutate("theirs")}>
            Go on with theirs
          </Button>
          <Button disabled={isPending} onClick={() => mutate("mine")}>
            Go on with mine
          </Button>
        </Group>
      </Stack>
    </Modal>
  );
}

/** Says why edits are not reaching the server, and offers the way out. */
export function SaveTrouble({ onReopen }: Props) {
  const { trouble, keptInBrowser } = useSaving();
  const [, navigate] = useLocation();
  const copy = useMutation({
    mutationFn: setMineAside,
    onSuccess: (id) => navigate(`/models/${id}`),
  });
  const retry = useMutation({ mutationFn: flush, meta: { inline: true } });
  // A model that is gone is closed in a moment, and its edits are offered on every page.
  if (!trouble || trouble.kind === "gone") return null;
  if (trouble.kind === "conflict") return <Conflict theirs={trouble.theirs} onReopen={onReopen} />;
  const cause = trouble.kind === "offline" ? "The server does not answer." : trouble.message;
  const safety = keptInBrowser
    ? "Your edits are kept in this browser, and are saved as soon as they can be."
    : "Your edits are too large for this browser to keep: leave this tab open until they are saved.";
  return (
    <Notice color={keptInBrowser ? "yellow" : "red"} text={`${cause} ${safety}`}>
      {trouble.kind === "refused" && (
        <>
          <NoticeButton loading={retry.isPending} onClick={() => retry.mutate()}>
            Try again
          </NoticeButton>
          <NoticeButton loading={copy.isPending} onClick={() => copy.mutate()}>
            Save as a new model
          </NoticeButton>
        </>
      )}
    </Notice>
  );
}
