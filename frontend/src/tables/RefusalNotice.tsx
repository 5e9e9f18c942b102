import { Button, Group, Text } from "@mantine/core";
import { AmbiguousNumber, type Mark, withDecimalMark } from "../document/numbers";
import type { EditError } from "../document/types";
import type { Column, Entry } from "./sheet";

export interface Refusal {
  error: EditError;
  /** The cells that were not written. */
  entries: Entry[];
}

interface Props extends Refusal {
  columns: Column[];
  onSettle: (entries: Entry[]) => void;
}

/** Why a grid refused some cells. If a number could mean two things, one answer settles them all. */
export function RefusalNotice({ error, entries, columns, onSettle }: Props) {
  const readings = error instanceof AmbiguousNumber ? Object.entries(error.readings) : [];
  const settled = (mark: Mark) =>
    entries.map((entry) =>
      columns[entry.column]?.kind === "number"
        ? { ...entry, text: withDecimalMark(entry.text, mark) }
        : entry,
    );
  return (
    <Group gap={6} mt={6}>
      <Text role="alert" size="xs" c="var(--af-bad)" w="100%">
        {error.message}
      </Text>
      {readings
        .sort(([, a], [, b]) => Math.abs(b) - Math.abs(a))
        .map(([mark, value]) => (
          <Button
            key={mark}
            size="compact-xs"
            variant="default"
            onClick={() => onSettle(settled(mark as Mark))}
          >
            Read as {value}
          </Button>
        ))}
    </Group>
  );
}
