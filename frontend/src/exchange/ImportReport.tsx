import { Button, Group, Modal, Stack, Text } from "@mantine/core";
import { LIBRARY } from "../api/library";
import { useChange } from "../api/useChange";
import { EncodingSelect } from "../ui/EncodingSelect";
import { plural } from "../ui/format";
import { ErrorNotice } from "../ui/states";
import { type ModelFiles, wordsBeyondAscii } from "./files";
import { type Outcome, preview, type Stored, storeModel } from "./importing";
import { NoteList } from "./NoteList";

export interface Entry {
  files: ModelFiles;
  outcome: Outcome;
}

interface Props {
  entries: Entry[];
  onChange: (entries: Entry[]) => void;
  onOpen: (stored: Stored) => void;
  onClose: () => void;
}

/** What became of each imported file. */
export default function ImportReport({ entries, onChange, onOpen, onClose }: Props) {
  const redo = useChange(
    LIBRARY,
    async ({ at, encoding, store }: { at: number; encoding?: string; store?: boolean }) => {
      const { files } = entries[at] as Entry;
      const outcome = await (store ? storeModel : preview)(files, encoding);
      return entries.map((entry, place) => (place === at ? { files, outcome } : entry));
    },
    { onSuccess: onChange },
  );
  return (
    <Modal opened onClose={onClose} title={titleOf(entries)} size="lg">
      <Stack gap="lg" pt={4}>
        {entries.map(({ files: { file }, outcome }, at) => {
          const key = `${at} ${file.name}`;
          if (outcome.kind === "refused") {
            return <ErrorNotice key={key} title={file.name} error={outcome.error} />;
          }
          if (outcome.kind !== "encoding") {
            return <Imported key={key} name={file.name} stored={outcome} onOpen={onOpen} />;
          }
          return (
            <EncodingCheck
              key={key}
              name={file.name}
              read={outcome}
              busy={redo.isPending}
              onRead={(encoding, store) => redo.isPending || redo.mutate({ at, encoding, store })}
            />
          );
        })}
      </Stack>
    </Modal>
  );
}

function titleOf(entries: Entry[]): string {
  const count = (kind: Outcome["kind"]) => entries.filter((e) => e.outcome.kind === kind).length;
  const stored = (["model", "collection"] as const).filter(count).map((k) => plural(count(k), k));
  if (stored.length > 0) return `Imported ${stored.join(" and ")}`;
  const readable = entries.some(({ outcome }) => "document" in outcome || "encoding" in outcome);
  return readable ? "Check the letters" : "Not imported";
}

interface ImportedProps extends Pick<Props, "onOpen"> {
  name: string;
  stored: Stored;
}

function Imported({ name, stored, onOpen }: ImportedProps) {
  return (
    <Stack gap="xs">
      <Group justify="space-between" wrap="nowrap">
        <Text fw={600} truncate>
          {name}{" "}
          <Text span size="sm" c="dimmed">
            {stored.size}
          </Text>
        </Text>
        <Button
          flex="none"
          data-autofocus
          aria-label={`Open ${name}`}
          onClick={() => onOpen(stored)}
        >
          Open
        </Button>
      </Group>
      <NoteList notes={stored.notes} />
    </Stack>
  );
}

interface EncodingCheckProps {
  name: string;
  read: Extract<Outcome, { kind: "encoding" }>;
  busy: boolean;
  onRead: (encoding: string | undefined, store: boolean) => void;
}

function EncodingCheck({ name, read: { encoding, document, error }, ...form }: EncodingCheckProps) {
  const words = document ? wordsBeyondAscii(document) : [];
  return (
    <Stack gap="xs">
      <ErrorNotice title={name} error={error} />
      {document && (
        <div>
          <Text fw={600} truncate>
            {name}
          </Text>
          <Text size="sm">
            The file is not Unicode, and is not imported yet.{" "}
            {words.length > 0
              ? "If these words look wrong, choose another encoding."
              : "The encoding changes none of the model's names or notes."}
          </Text>
        </div>
      )}
      {words.length > 0 && (
        <Text p="xs" bdrs="sm" bg="var(--mantine-color-default-hover)" role="status">
          {words.join(" · ")}
        </Text>
      )}
      <Group justify="space-between" align="end">
        <EncodingSelect value={encoding} onChange={(chosen) => form.onRead(chosen, false)} />
        <Button
          aria-label={`Import ${name}`}
          disabled={!document}
          loading={form.busy}
          onClick={() => form.onRead(encoding, true)}
        >
          Import
        </Button>
      </Group>
    </Stack>
  );
}
