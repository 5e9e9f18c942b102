/** A table of numbers as a sheet, and what is done to its rows. */

import { at, findNode, range, stateTitles, titleOfId } from "../document/lookup";
import { inPlace, numberReader, type Quantity, tidy, writeNumber } from "../document/numbers";
import { rowCount, rowStates, sizesOf, sum } from "../document/rows";
import { type Diagram, EditError } from "../document/types";
import { textWidth } from "../drawing/text";
import { formatNumber } from "../ui/format";
import type { Cell, Column, Entry, Sheet } from "./sheet";

/** What names the rows of a table. */
export interface RowLabels {
  titles: string[];
  /** All that each column can hold. */
  texts: string[][];
  count: number;
  of(row: number): string[];
}

export interface NumberTable {
  labels: RowLabels;
  titles: string[];
  /** A draft may have too few rows or cells; those show blank. */
  rows: number[][];
  quantity: Quantity;
}

export function labelsOfParents(
  diagram: Diagram,
  parents: string[],
  earlier: string[] = [],
): RowLabels {
  const all = [...parents, ...earlier];
  const sizes = sizesOf(diagram, all);
  const states = all.map((id) => stateTitles(findNode(diagram, id)));
  return {
    titles: all.map(
      (id, place) => titleOfId(diagram, id) + (place < parents.length ? "" : " (t−1)"),
    ),
    texts: states,
    count: rowCount(sizes),
    of: (row) => rowStates(sizes, row).map((state, place) => states[place]?.[state] ?? ""),
  };
}

/** A column wide enough for its title and `texts`, within reason. */
export function fitted(title: string, kind: Column["kind"], texts: string[] = []): Column {
  const widest = Math.max(textWidth(title, 13), ...texts.map((text) => textWidth(text, 12.5)));
  return { title, kind, width: Math.min(140, Math.max(kind === "label" ? 40 : 62, widest + 14)) };
}

export function labelColumns({ titles, texts }: RowLabels): Column[] {
  return titles.map((title, place) => fitted(title, "label", texts[place]));
}

/** A row's labels, quiet where they only repeat the row above. */
export function labelCells(labels: RowLabels, row: number): Cell[] {
  const above = row > 0 ? labels.of(row - 1) : [];
  let repeats = true;
  return labels.of(row).map((text, place) => {
    repeats &&= text === above[place];
    return { text, tone: repeats ? "quiet" : undefined };
  });
}

/** Rows closer to 1 than this show as 1, so there is nothing to mend. */
const INVISIBLE = 5e-7;

export function isOff(row: number[]): boolean {
  return Math.abs(sum(row) - 1) > INVISIBLE;
}

export function numberSheet({ labels, titles, rows, quantity }: NumberTable): Sheet {
  const chances = quantity === "probability";
  const largest = rows.reduce((most, row) => Math.max(most, ...row.map(Math.abs)), 0);
  const cell = (value: number | undefined): Cell =>
    value === undefined
      ? { text: "" }
      : {
          text: formatNumber(value, chances ? 4 : 6),
          exact: writeNumber(value),
          bar: chances ? value : Math.abs(value) / (largest || 1),
          tone: chances && (value < 0 || value > 1) ? "bad" : undefined,
        };
  const total = (row: number[]): Cell => ({
    text: formatNumber(sum(row), 7),
    tone: isOff(row) ? "bad" : "quiet",
  });
  return {
    columns: [
      ...labelColumns(labels),
      ...titles.map((title) => fitted(title, "number")),
      ...(chances ? [{ title: "Total", kind: "derived", width: 50 } as const] : []),
    ],
    rowCount: labels.count,
    cells: (row) => [
      ...labelCells(labels, row),
      ...titles.map((_, column) => cell(rows[row]?.[column])),
      ...(chances ? [total(rows[row] ?? [])] : []),
    ],
  };
}

/** The rows at their proper size: missing cells are 0, and cells too many are dropped. */
export function resized({ labels, titles, rows }: NumberTable): number[][] {
  return range(labels.count).map((index) => {
    const row = rows[index];
    return row?.length === titles.length ? row : titles.map((_, column) => row?.[column] ?? 0);
  });
}

/** The rows with `entries` written in. One cell that is no number refuses them all. */
export function withEntries(table: NumberTable, entries: Entry[]): number[][] {
  const read = numberReader(
    entries.map(({ text }) => text),
    table.quantity,
  );
  const before = resized(table);
  const rows = [...before];
  for (const { row, column, text } of entries) {
    const place = column - table.labels.titles.length;
    if (rows[row] === before[row]) rows[row] = [...at(before, row)];
    const where = `Row ${row + 1}, ${table.titles[place]}`;
    at(rows, row)[place] = text.trim() ? inPlace(where, () => read(text)) : 0;
  }
  return rows;
}

/** Rescale each row that does not total 1. */
export function normalised(rows: number[][]): number[][] {
  return rows.map((row, index) => {
    const total = sum(row);
    if (!isOff(row)) return row;
    if (total > 0 && row.every((value) => value >= 0))
      return row.map((value) => tidy(value / total));
    throw new EditError(
      `Row ${index + 1} is all 0 or has a negative number, so it cannot be rescaled.`,
    );
  });
}

/** In each row that does not total 1, let `column` take what the others leave. */
export function complemented(rows: number[][], column: number): number[][] {
  return rows.map((row, index) => {
    if (!isOff(row)) return row;
    const others = sum(row.with(column, 0));
    if (others <= 1 + INVISIBLE)
      return row.with(column, Math.max(0, Number((1 - others).toFixed(14))));
    throw new EditError(
      `In row ${index + 1} the other cells already total ${formatNumber(others)}. Lower them, or normalise.`,
    );
  });
}
