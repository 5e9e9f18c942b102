/** What stands where a model holds a number: the number itself, a formula, or `#`. */

import { formatNumber } from "../ui/format";
import { isNumber, readField, tidy, writeNumber } from "./numbers";
import { EditError } from "./types";

/** A number, a formula that starts with `=`, or `#`. Only the solver computes a formula. */
export type Written = number | string;

/** In a row of probabilities, the cell that takes what the others leave. */
export const REST = "#";

export const isFormula = (cell: unknown): cell is `=${string}` =>
  typeof cell === "string" && cell.startsWith("=");

export const isPlain = (cell: Written): cell is number => typeof cell === "number";

/** The formula in typed or pasted text. A copied one has an apostrophe, which keeps it inert. */
export function formulaIn(text: string): string | undefined {
  const formula = text.trim().replace(/^'/, "");
  if (formula === "=") throw new EditError("Write a name or a calculation after the “=”.");
  return isFormula(formula) ? formula : undefined;
}

/** Whether `text` is what a cell of numbers holds, and so no label. */
export function fillsCell(text: string): boolean {
  return text === REST || /^'?=./.test(text) || isNumber(text);
}

/** Like `readField`, for a field that may hold a formula. */
export function readCell(...field: Parameters<typeof readField>): Written {
  return formulaIn(field[1]) ?? readField(...field);
}

/** A cell as text for editing, which reads back as it is. */
export function writeCell(cell: Written | null | undefined): string {
  return typeof cell === "string" ? cell : writeNumber(cell);
}

/** A cell as a reader is shown it. */
export function formatCell(cell: Written, digits?: number): string {
  return isPlain(cell) ? formatNumber(cell, digits) : cell;
}

export function formatChance(cell: Written): string {
  if (cell === REST) return "the rest";
  return isPlain(cell) ? `${formatNumber(100 * cell)}%` : cell;
}

function term(cell: Written): string {
  const text = String(cell).replace(/^=\s*/, "");
  return /^[\w.]+$/.test(text) ? text : `(${text})`;
}

function joined(cells: Written[], sign: string, neutral: number, plain: number): Written {
  const parts = [...(plain === neutral ? [] : [tidy(plain)]), ...cells.filter((c) => !isPlain(c))];
  if (cells.every(isPlain)) return plain;
  return parts.length === 1 ? (parts[0] ?? neutral) : `=${parts.map(term).join(sign)}`;
}

/** The sum of cells: a number if they all are, and otherwise a formula. */
export function plus(cells: Written[]): Written {
  const plain = cells.filter(isPlain).reduce((total, cell) => total + cell, 0);
  return joined(cells, " + ", 0, plain);
}

export function times(cells: Written[]): Written {
  const plain = cells.filter(isPlain).reduce((product, cell) => product * cell, 1);
  return plain === 0 ? 0 : joined(cells, " * ", 1, plain);
}

/** What is left of the chance `whole` without `part`. */
export function leftOf(whole: Written, part: Written): Written {
  if (isPlain(whole) && isPlain(part)) return tidy(Math.max(0, whole - part));
  return part === 0 ? whole : `=${term(whole)} - ${term(part)}`;
}

/** A row of probabilities with its `#` written out. */
export function withoutRest(row: Written[]): Written[] {
  if (!row.includes(REST)) return row;
  const rest = leftOf(1, plus(row.filter((cell) => cell !== REST)));
  return row.map((cell) => (cell === REST ? rest : cell));
}
