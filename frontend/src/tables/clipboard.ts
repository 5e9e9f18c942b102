/** Ranges of cells on their way to and from a spreadsheet. */

import { fillsCell } from "../document/cells";
import { at } from "../document/lookup";
import { isNumber } from "../document/numbers";
import { EditError } from "../document/types";
import { plural } from "../ui/format";
import { type Area, type Entry, fill, isWritable, type Sheet, span } from "./sheet";

/** A cell, quoted if it holds a tab or a line break, and what ends it. */
const CELL = /(?:"((?:[^"]|"")*)"|([^\t\r\n]*))(\t|\r\n|\r|\n|$)/g;
/** A title, and a blank line or two, may stand above the header. */
const MOST_ROWS_ABOVE = 3;

/** The rows of tab-separated text. Empty ones stay: they hold the places of those below. */
export function parseRange(text: string): string[][] {
  const rows: string[][] = [[]];
  for (const [, quoted, plain, end] of text.replace(/\r?\n$|\r$/, "").matchAll(CELL)) {
    rows.at(-1)?.push((quoted?.replaceAll('""', '"') ?? plain ?? "").trim());
    if (!end) break;
    if (end !== "\t") rows.push([]);
  }
  return rows;
}

const isFilled = (row: string[]) => row.some(Boolean);

function protect(text: string): string {
  // A spreadsheet would run a name that starts like a formula; an apostrophe keeps it text.
  const inert = /^\s*[=+\-@]/.test(text) && !isNumber(text) ? `'${text}` : text;
  return /[\t\r\n"]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

/** `area` as tab-separated text. The whole sheet comes with its header. */
export function formatRange(sheet: Sheet, area: Area): string {
  const rows = span(area.top, area.bottom).map((row) =>
    sheet
      .cells(row)
      .slice(area.left, area.right + 1)
      .map(({ text, exact }) => exact ?? text),
  );
  const whole = rows.length === sheet.rowCount && rows[0]?.length === sheet.columns.length;
  const header = whole && sheet.columns.length > 1 ? [sheet.columns.map(({ title }) => title)] : [];
  return [...header, ...rows].map((row) => row.map(protect).join("\t")).join("\n");
}

const folded = (name: string) => name.replace(/^'/, "").trim().toLowerCase();

/** For each pasted column, the column that it belongs to; -1 for an empty one. */
type Mapping = number[];

function byHeader({ columns, rowCount }: Sheet, all: string[][]): [Mapping, string[][]] | null {
  const rows = all.filter(isFilled);
  const titles = columns.map(({ title }) => folded(title));
  for (const [above, header] of rows.slice(0, MOST_ROWS_ABOVE + 1).entries()) {
    const body = rows.slice(above + 1);
    // States may be called 0 and 1: a row of numbers is a header only if it is one too many.
    const numbers = header.every((cell) => !cell || fillsCell(cell));
    if (body.length === 0 || (numbers && body.length !== rowCount)) return null;
    const mapping = header.map((cell) => (cell ? titles.lastIndexOf(folded(cell)) : -1));
    const first = mapping.findIndex((column) => isWritable(columns[column]));
    if (first < 0) {
      if (header.filter(Boolean).length > 1 || numbers) return null;
      continue;
    }
    const labels = columns.filter(({ kind }) => kind === "label").length;
    const stray = header.find(
      (cell, place) => cell && at(mapping, place) < 0 && place >= Math.min(first, labels),
    );
    if (stray)
      throw new EditError(`The table has no column “${stray}”. Leave it out, or rename it.`);
    // Columns in front of the first number are the labels, whatever they are headed.
    return [
      mapping.map((column, place) =>
        column < 0 && place < Math.min(first, labels) ? place : column,
      ),
      all.slice(all.indexOf(header) + 1),
    ];
  }
  return null;
}

function byPosition(sheet: Sheet, rows: string[][], area: Area): Mapping {
  const { columns, rowCount } = sheet;
  const isLabel = (text: string) =>
    span(0, rowCount - 1).some((row) => folded(at(sheet.cells(row), 0).text) === folded(text));
  const width = rows.reduce((widest, row) => Math.max(widest, row.length), 0);
  const labels = columns.filter(({ kind }) => kind === "label").length;
  const writable = columns.filter(isWritable).length;
  const start = Math.max(area.left, labels);
  const lead = rows[0]?.[0] ?? "";
  const named = lead !== "" && !fillsCell(lead) && columns[start]?.kind === "number";
  // Labels may be numbers too, and then only their spelling tells them from a column too many.
  const labelled =
    labels > 0 &&
    width > labels &&
    (named || (start === labels && width >= labels + writable && isLabel(lead)));
  return labelled ? span(0, width - 1) : span(start, start + width - 1);
}

/** The pasted rows that take a place in the table. An empty one does, unless it has no room. */
function fitting(rows: string[][], top: number, rowCount: number): string[][] {
  const room = rowCount - top;
  const end = Math.max(room, rows.findLastIndex(isFilled) + 1);
  if (end <= room) return rows.slice(0, room);
  // Only if the others fill the table exactly can the empty ones be mere spacing.
  const filled = rows.filter(isFilled);
  return top === 0 && filled.length === rowCount ? filled : rows.slice(0, end);
}

/** The row that each pasted row names by its labels; null if they are not all there. */
function rowsByLabel(sheet: Sheet, mapping: Mapping, rows: string[][]): number[] | null {
  const labels = sheet.columns.filter(({ kind }) => kind === "label").length;
  const places = span(0, labels - 1).map((column) => mapping.indexOf(column));
  if (labels === 0 || places.includes(-1)) return null;
  const exact = new Map<string, number>();
  const loose = new Map<string, number>();
  for (const row of span(0, sheet.rowCount - 1)) {
    const cells = sheet.cells(row).slice(0, labels);
    exact.set(cells.map((cell) => cell.exact ?? cell.text).join("\t"), row);
    loose.set(cells.map(({ text }) => folded(text)).join("\t"), row);
  }
  let above: string[] = [];
  return rows.map((row) => {
    // A merged cell is copied as its text and then blanks.
    const names = places.map((place, label) => row[place] || (above[label] ?? ""));
    above = names;
    const found = exact.get(names.join("\t")) ?? loose.get(names.map(folded).join("\t"));
    if (found !== undefined) return found;
    throw new EditError(`The table has no row “${names.join(", ")}”. Check its spelling.`);
  });
}

/**
 * Where pasted text goes. A header and row labels place it by name, in whatever order it comes;
 * bare cells start at the corner of `area`, and a single one fills it.
 */
export function placeRange(sheet: Sheet, area: Area, text: string): Entry[] {
  const pasted = parseRange(text);
  const filled = pasted.filter(isFilled);
  const [firstRow] = filled;
  if (!firstRow) return [];
  if (pasted.length === 1 && firstRow.length === 1) return fill(sheet, area, at(firstRow, 0));

  const headed = byHeader(sheet, pasted);
  const [mapping, body] = headed ?? [byPosition(sheet, filled, area), pasted];
  const top = headed && body.length >= sheet.rowCount ? 0 : area.top;
  const labelled = rowsByLabel(sheet, mapping, body.filter(isFilled));
  const rows = labelled ? body.filter(isFilled) : fitting(body, top, sheet.rowCount);
  const targets = labelled ?? span(top, top + rows.length - 1);
  const writable = mapping.map((column) => isWritable(sheet.columns[column]));
  // A total is dropped only from a copy of whole rows; otherwise it is a column too many.
  const whole = headed || (mapping[0] === 0 && sheet.columns[0]?.kind === "label");
  const spills = whole
    ? mapping.some((column) => column >= sheet.columns.length)
    : writable.includes(false);
  if (spills || targets.some((row) => row >= sheet.rowCount)) {
    const size = (height: number, width: number) =>
      `${plural(height, "row")} of ${plural(width, "cell")}`;
    const room = sheet.columns.slice(mapping[0]).filter(isWritable).length;
    throw new EditError(
      `The clipboard holds ${size(rows.length, mapping.length)}, but from here there is room for ` +
        `${size(sheet.rowCount - top, room)}. Start at the first cell, or copy the range the other way round.`,
    );
  }
  return rows.flatMap((row, index) =>
    mapping.flatMap((column, place) =>
      writable[place] ? { row: at(targets, index), column, text: row[place] ?? "" } : [],
    ),
  );
}
