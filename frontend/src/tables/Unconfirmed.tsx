/** How a grid shows the rows that were filled in for a new state, and takes their confirmation. */

import { Button, Group, Text } from "@mantine/core";
import { plural } from "../ui/format";
import { type Entry, isWritable, type Place, type Sheet } from "./sheet";

/** The mark that covers a cell: that of its row, or in a payoff matrix its own. */
export type MarkOf = (place: Place) => number;

export function withMarks(sheet: Sheet, marks: number[], markOf: MarkOf): Sheet {
  if (marks.length === 0) return sheet;
  const marked = new Set(marks);
  return {
    ...sheet,
    cells: (row) =>
      sheet
        .cells(row)
        .map((cell, column) =>
          isWritable(sheet.columns[column]) && marked.has(markOf({ row, column }))
            ? { ...cell, unconfirmed: true }
            : cell,
        ),
  };
}

/** Writing in a row confirms it. */
export function marksLeft(marks: number[], entries: Entry[], markOf: MarkOf) {
  const written = new Set(entries.map(markOf));
  const left = marks.filter((mark) => !written.has(mark));
  return left.length > 0 ? left : undefined;
}

interface Props {
  count: number;
  noun: string;
  /** A viewer has none. */
  onConfirm?: () => void;
}

export function UnconfirmedNotice({ count, noun, onConfirm }: Props) {
  if (count === 0) return null;
  return (
    <Group gap={6} mt={6} wrap="nowrap">
      <Text size="xs" c="var(--af-warning)" mr="auto">
        {plural(count, `${noun} was`, `${noun}s were`)} filled in for a new state.
        {onConfirm && ` Type over ${count === 1 ? "it" : "them"}, or confirm.`}
      </Text>
      {onConfirm && (
        <Button size="compact-xs" variant="default" flex="none" onClick={onConfirm}>
          Confirm
        </Button>
      )}
    </Group>
  );
}
