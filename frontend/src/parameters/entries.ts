/** What typing or pasting in the sheet of parameters does. */

import { formulaIn } from "../document/cells";
import { at } from "../document/lookup";
import { inPlace, numberReader } from "../document/numbers";
import {
  addParameter,
  parametersOf,
  renameParameter,
  updateParameter,
} from "../document/parameters";
import { type Diagram, EditError } from "../document/types";
import { parseRange } from "../tables/clipboard";
import { type Area, type Column, type Entry, fill, isWritable } from "../tables/sheet";

export const COLUMNS = [
  { title: "Name", kind: "text", width: 96 },
  { title: "Value", kind: "number", width: 62 },
  { title: "Distribution", kind: "text", width: 112 },
  { title: "95% range", kind: "derived", width: 164 },
  { title: "Unit", kind: "text", width: 56 },
  { title: "Source", kind: "text", width: 140 },
  { title: "Uses", kind: "derived", width: 54 },
] as const satisfies Column[];

const [NAME, VALUE] = [0, 1];
const WRITABLE = COLUMNS.flatMap((column, place) => (isWritable(column) ? [place] : []));
const TEXT_FIELDS = { Distribution: "distribution", Unit: "unit", Source: "note" } as const;

/** What a spreadsheet may call each column. */
const HEADINGS = [
  /^(name|parameter|id|variable)s?$/,
  /^(value|formula|value or formula|base[ -]?case|mean|estimate)s?$/,
  /^dist(ributions?)?$/,
  /^95% range$/,
  /^units?$/,
  /^(source|note|reference|comment)s?$/,
  /^uses$/,
];
const headed = (text: string) => HEADINGS.findIndex((words) => words.test(text.toLowerCase()));

/** For each pasted column the sheet's, by the header if there is one; and the rows under it. */
function columnsOf(rows: string[][], left: number): [number[], string[][]] {
  const top = rows.findIndex((row) => row.filter((cell) => headed(cell) >= 0).length > 1);
  const header = rows[top];
  if (!header) {
    const columns = WRITABLE.filter((column) => column >= left);
    if (rows.every((row) => row.findLastIndex(Boolean) < columns.length)) return [columns, rows];
    throw new EditError("The clipboard has more columns than fit from here. Copy its header too.");
  }
  const columns = header.map(headed);
  const stray = header.find(
    (cell, place) => cell && (headed(cell) < 0 || columns.indexOf(headed(cell)) < place),
  );
  if (stray === undefined) return [columns, rows.slice(top + 1)];
  throw new EditError(
    `There is no place for the column “${stray}”. Leave it out, or head it Name, Value, Distribution, Unit or Source.`,
  );
}

/** Pasted rows that have names go to the parameters of those names, or to new ones. */
export function placeParameters(diagram: Diagram, area: Area, text: string): Entry[] {
  const pasted = parseRange(text);
  const [only, ...others] = pasted.flat();
  if (others.length === 0) return only ? fill({ columns: [...COLUMNS] }, area, only) : [];
  const [columns, rows] = columnsOf(pasted, area.left);
  const named = columns.indexOf(NAME);
  const places = new Map(parametersOf(diagram).map(({ id }, row) => [id, row]));
  let nextRow = parametersOf(diagram).length;
  const names = new Set(rows.map((cells) => cells[named]));
  const unpasted = new Map(
    [...places.keys()].filter((id) => !names.has(id)).map((id) => [id.toLowerCase(), id]),
  );
  const seen = new Set<string>();
  function rowOf(cells: string[], index: number): number {
    if (named < 0) return area.top + index;
    const name = cells[named];
    if (!name) throw new EditError(`The pasted row “${cells.find(Boolean)}” has no name.`);
    if (seen.has(name)) throw new EditError(`“${name}” is pasted twice. Keep one of its rows.`);
    seen.add(name);
    const alike = places.has(name) ? undefined : unpasted.get(name.toLowerCase());
    if (alike) {
      throw new EditError(
        `“${name}” differs from the parameter “${alike}” only in its capitals. Spell it the same to change that one, or give it another name.`,
      );
    }
    return places.get(name) ?? nextRow++;
  }
  return rows.flatMap((cells, index) => {
    if (!cells.some(Boolean)) return [];
    const row = rowOf(cells, index);
    return columns.flatMap((column, place) => {
      const text = cells[place];
      return text !== undefined && WRITABLE.includes(column) ? { row, column, text } : [];
    });
  });
}

/** A name in a row past the last adds a parameter. */
export function withParameterEntries(diagram: Diagram, entries: Entry[]): Diagram {
  const values = entries.filter(({ column }) => column === VALUE).map(({ text }) => text);
  const read = numberReader(values, "amount");
  const namesFirst = entries.toSorted((a, b) => Number(a.column > NAME) - Number(b.column > NAME));
  return namesFirst.reduce((now, { row, column, text: typed }) => {
    const text = typed.trim();
    const id = parametersOf(now)[row]?.id;
    if (id === undefined) {
      if (!text) return now;
      if (column === NAME) return addParameter(now, { id: text });
      throw new EditError("Name the parameter first.");
    }
    const { title } = at(COLUMNS, column);
    if (title === "Name") return renameParameter(now, id, text);
    if (title === "Value") {
      const value = text ? inPlace(id, () => formulaIn(text) ?? read(text)) : undefined;
      return updateParameter(now, id, { value });
    }
    const field = TEXT_FIELDS[title as keyof typeof TEXT_FIELDS];
    const plain = field === "distribution" ? text.replace(/^'?=/, "") : text;
    return updateParameter(now, id, { [field]: plain || undefined });
  }, diagram);
}
