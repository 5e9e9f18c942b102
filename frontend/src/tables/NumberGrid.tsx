import { Button, Group, Text, Tooltip } from "@mantine/core";
import { useMemo, useState } from "react";
import { isFormula, type Written } from "../document/cells";
import { at, range } from "../document/lookup";
import { plural } from "../ui/format";
import { attempt } from "../workspace/history";
import { Grid, type GridProps } from "./Grid";
import {
  complemented,
  computedRow,
  isOff,
  type NumberTable,
  normalised,
  numberSheet,
  resized,
  withEntries,
} from "./numberSheet";
import type { Entry, Place } from "./sheet";
import { marksLeft, UnconfirmedNotice, withMarks } from "./Unconfirmed";

interface Props extends Pick<GridProps, "label" | "sought" | "formulas" | "nameable"> {
  table: MarkedTable;
  /** Takes the new rows and marks, and the name of the step for the undo history. */
  onChange?: (numbers: Numbers, step: string) => void;
}

export interface Numbers {
  rows: Written[][];
  /** What was filled in for a new state: rows of probabilities, or single amounts. */
  unconfirmed?: number[] | null;
}

export type MarkedTable = NumberTable & Numbers;

const markOf =
  ({ labels, titles, quantity }: NumberTable) =>
  ({ row, column }: Place) =>
    quantity === "probability" ? row : row * titles.length + column - labels.titles.length;

/** A table of probabilities or amounts. Rows that miss 1 are mended on request, never silently. */
export function NumberGrid({ table, onChange, ...grid }: Props) {
  const { labels, titles, rows, quantity, unconfirmed } = table;
  const sheet = useMemo(
    () => withMarks(numberSheet(table), table.unconfirmed ?? [], markOf(table)),
    [table],
  );
  // The columns that were just written, until a cell is clicked.
  const [written, setWritten] = useState<ReadonlySet<number>>(new Set());
  const numbers = useMemo(() => table.rows.map((_, row) => computedRow(table, row)), [table]);
  const off = useMemo(
    () => (quantity === "probability" ? numbers.filter(isOff).length : 0),
    [numbers, quantity],
  );
  const misshapen =
    rows.length !== labels.count || rows.some((row) => row.length !== titles.length);

  function remedy(step: string, hint: string, change: (rows: Written[][]) => Written[][]) {
    return (
      <Tooltip label={hint}>
        <Button
          size="compact-xs"
          variant="default"
          maw={200}
          onClick={() =>
            attempt(() => onChange?.({ rows: change(resized(table)), unconfirmed }, step))
          }
        >
          {step}
        </Button>
      </Tooltip>
    );
  }

  function onWrite(entries: Entry[]) {
    const left = marksLeft(unconfirmed ?? [], entries, markOf(table));
    const step = entries.length > 1 ? "Edit cells" : "Edit cell";
    onChange?.({ rows: withEntries(table, entries), unconfirmed: left }, step);
    setWritten(new Set(entries.map(({ column }) => column - labels.titles.length)));
  }

  /** The selected column, unless that would take back what was just typed, or a formula. */
  function columnToComplement(active: Place): number {
    const column = Math.max(0, Math.min(active.column - labels.titles.length, titles.length - 1));
    const isFree = (other: number) =>
      !written.has(other) &&
      !rows.some((row, index) => isFormula(row[other]) && isOff(at(numbers, index)));
    return isFree(column) ? column : (range(titles.length).findLast(isFree) ?? column);
  }

  function remedies(active: Place) {
    if (!onChange || (off === 0 && !misshapen)) return null;
    const column = columnToComplement(active);
    return (
      <Group gap={6} mt={6}>
        <Text size="xs" c="var(--af-bad)" mr="auto">
          {misshapen
            ? "The table does not match its states and parents."
            : `${plural(off, "row does", "rows do")} not total 1.`}
        </Text>
        {misshapen ? (
          remedy("Resize", "Add missing cells as 0 and drop extra ones", (sized) => sized)
        ) : (
          <>
            {remedy("Normalise", "Rescale each of these rows to total 1", (sized) =>
              normalised(sized, numbers),
            )}
            {remedy(
              `Complement “${titles[column]}”`,
              "In each of these rows, this column takes what the others leave. Click a cell to choose another.",
              (sized) => complemented(sized, column, numbers),
            )}
          </>
        )}
      </Group>
    );
  }

  const footer = (active: Place) => (
    <>
      {remedies(active)}
      <UnconfirmedNotice
        count={unconfirmed?.length ?? 0}
        noun={quantity === "probability" ? "row" : "payoff"}
        onConfirm={onChange && (() => attempt(() => onChange({ rows }, "Confirm numbers")))}
      />
    </>
  );

  return (
    <Grid
      {...grid}
      sheet={sheet}
      footer={footer}
      onWrite={onChange && onWrite}
      onPick={() => setWritten(new Set())}
    />
  );
}
