/**
 * Numbers as people type them and as spreadsheets copy them.
 *
 * The solver reads the same spellings (`formats/sheets/numbers.py`). Both readers are held to the
 * cases in `tests/number_spellings.json`.
 */

import { EditError } from "./types";

/** What a number stands for. A probability never reaches a thousand, and a count is whole. */
export type Quantity = "probability" | "amount" | "count";
export type Mark = "." | ",";

const CURRENCY =
  "(?:[A-Z]{0,2}[$£¥฿₠-₿]|USD|EUR(?:OS?)?|GBP|CHF|JPY|CAD|AUD|NZD|CNY|INR|SEK|NOK|DKK|PLN|CZK" +
  "|HUF|BRL|MXN|ZAR|kr\\.?|Fr\\.|zł|Kč)";
const NUMBER = new RegExp(
  `^(?<sign>[+-]?) ?(?<before>${CURRENCY})? ?(?<innerSign>-?) ?` +
    "(?<digits>[.,]?\\d(?:[\\d.,' ]*\\d)?[.,]?)" +
    "(?:(?<exponent>e[+-]?\\d{1,3})| ?/ ?(?<divisor>[1-9]\\d*)|(?<=[.,])--?)?" +
    ` ?(?<after>%|${CURRENCY})?$`,
  "iu",
);
const ACCOUNTING_NEGATIVE = /^([^(\d]*)\((.*)\)([^)\d]*)$/;
const ACCOUNTING_ZERO = new RegExp(`^(?:${CURRENCY} ?-|- ?${CURRENCY})$`, "iu");
/** One mark before exactly three digits: 1,250 is a thousand and more, or one and a quarter. */
const EITHER = /^[1-9]\d{0,2}([.,])\d{3}$/;
const WITH_MARK: Record<Mark, RegExp> = {
  ".": /^(?:\d*|[1-9]\d{0,2}([,' ])\d{3}(?:\1\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d*)?$/,
  ",": /^(?:\d*|[1-9]\d{0,2}([.' ])\d{3}(?:\1\d{3})*)(?:,\d*)?$/,
};
const MARKS: Mark[] = [".", ","];
const LONGEST = 400;

type Parts = Record<"sign" | "innerSign" | "digits", string> &
  Partial<Record<"before" | "exponent" | "divisor" | "after", string>>;

/** A number such as 1.250, whose separator nothing settles. */
export class AmbiguousNumber extends EditError {
  /** What it is worth with each decimal mark. */
  readonly readings: Record<Mark, number>;

  constructor(message: string, readings: Record<Mark, number>) {
    super(message);
    this.readings = readings;
  }
}

/** Drop the noise of binary arithmetic, so that 1 − 0.9 reads 0.1. */
export function tidy(value: number): number {
  return Number(value.toPrecision(14));
}

function partsOf(text: string): Parts | null {
  if (text.length > LONGEST) return null;
  let plain = text
    // Normalising all of the text would turn "10²" into 102.
    .replace(/[\uff01-\uffe6]+/g, (wide) => wide.normalize("NFKC"))
    .replace(/[−–]/g, "-")
    .replaceAll("’", "'")
    .replace(/\s+/g, " ")
    .trim();
  plain = ACCOUNTING_ZERO.test(plain)
    ? plain.replace("-", "0")
    : plain.replace(ACCOUNTING_NEGATIVE, "-$1$2$3");
  const parts = NUMBER.exec(plain)?.groups as Parts | undefined;
  if (!parts || (parts.sign && parts.innerSign)) return null;
  return parts.before && parts.after === "%" ? null : parts;
}

function possibleMarks({ digits, exponent }: Parts): Mark[] {
  const written = EITHER.exec(digits)?.[1] as Mark | undefined;
  // Scientific notation never groups thousands.
  return exponent && written ? [written] : MARKS.filter((mark) => WITH_MARK[mark].test(digits));
}

/** A separator that may either begin the decimals or group the thousands. */
function doubtfulMark({ digits, exponent }: Parts): Mark | undefined {
  return exponent ? undefined : (EITHER.exec(digits)?.[1] as Mark | undefined);
}

/** The decimal mark that `text` proves to be in use, if it proves one. */
function provenMark(text: string): Mark[] {
  const parts = partsOf(text);
  if (!parts) return [];
  // Where these signs lead an amount, commas group its thousands.
  if ((parts.before === "$" || parts.before === "£") && doubtfulMark(parts) === ",") return ["."];
  const marks = possibleMarks(parts);
  return marks.length === 1 ? marks : [];
}

/** The decimal mark of a number whose one separator, `written`, could be either. */
function settledMark(parts: Parts, written: Mark, proven: Mark[], quantity: Quantity) {
  if (quantity === "probability") return written;
  if (proven.length === 1) return proven[0];
  if (parts.after === "%") return written;
  if (quantity === "count" && proven.length === 0) return written === "." ? "," : ".";
  return undefined;
}

function valueWith(mark: Mark, parts: Parts): number {
  const plain = parts.digits.replace(mark === "." ? /[^\d.]/g : /[^\d,]/g, "").replace(",", ".");
  const power = Number(parts.exponent?.slice(1) ?? 0) - (parts.after === "%" ? 2 : 0);
  const value = Number(`${parts.sign || parts.innerSign}${plain}e${power}`);
  // Adding zero turns −0, which JSON cannot hold, into 0.
  return value / Number(parts.divisor ?? 1) + 0;
}

function parse(cell: string, quantity: Quantity, proven: Mark[]): number {
  const about = (fault: string) => `“${cell.trim().slice(0, 40)}” ${fault}`;
  const parts = partsOf(cell);
  const [possible] = parts ? possibleMarks(parts) : [];
  if (!parts || !possible || (parts.divisor && quantity === "count")) {
    const example = quantity === "probability" ? "0.25 or 25%" : "12.5";
    throw new EditError(about(`is not a number. Write one such as ${example}.`));
  }
  const written = doubtfulMark(parts);
  const mark = written ? settledMark(parts, written, proven, quantity) : possible;
  if (!mark) {
    const readings = { ".": valueWith(".", parts), ",": valueWith(",", parts) };
    const [large, small] = Object.values(readings)
      .sort((a, b) => Math.abs(b) - Math.abs(a))
      .map(writeNumber);
    const fault = `could mean ${large} or ${small}. Write the one you mean.`;
    throw new AmbiguousNumber(about(fault), readings);
  }
  const value = valueWith(mark, parts);
  if (!Number.isFinite(value)) throw new EditError(about("is too large a number."));
  return value;
}

/**
 * A reader for the cells of one paste or form. Give it all of them, of every column: they share
 * their decimal mark. It throws `EditError`.
 */
export function numberReader(cells: string[], quantity: Quantity): (cell: string) => number {
  const proven = [...new Set(cells.flatMap(provenMark))];
  return (cell) => parse(cell, quantity, proven);
}

export function readNumber(text: string, quantity: Quantity): number {
  return numberReader([text], quantity)(text);
}

/** A number as text for a field or a cell, which reads back as it is: 1.125 is written 1.1250. */
export function writeNumber(value: number | null | undefined): string {
  const text = String(value ?? "");
  return EITHER.test(text.replace("-", "")) ? `${text}0` : text;
}

export function isNumber(text: string): boolean {
  const parts = partsOf(text);
  return parts !== null && possibleMarks(parts).length > 0;
}

/** `text` with no doubt left in it, once the user has said that `mark` is the decimal mark. */
export function withDecimalMark(text: string, mark: Mark): string {
  const parts = partsOf(text);
  const doubtful = parts && doubtfulMark(parts) && parts.after !== "%";
  return doubtful ? writeNumber(valueWith(mark, parts)) : text;
}

/**
 * Read the number in a named field, and refuse one outside `least` to `most`. `beside` holds what
 * was typed or pasted with it, which may settle its separator.
 */
export function readField(
  name: string,
  text: string,
  least = -Infinity,
  most = Infinity,
  beside: string[] = [],
): number {
  const read = numberReader([text, ...beside], most === 1 ? "probability" : "amount");
  return readWithin(name, text, read, least, most);
}

/** Like `readField`, with a reader that many cells share. */
export function readWithin(
  name: string,
  text: string,
  read: (text: string) => number,
  least: number,
  most = Infinity,
): number {
  if (!text.trim()) throw new EditError(`${name} is missing. Give a number.`);
  const value = inPlace(name, () => read(text));
  if (value >= least && value <= most) return value;
  const allowed = most === 1 ? "a chance from 0 to 1, or from 0% to 100%" : `${least} or more`;
  throw new EditError(`${name} is ${text.trim()}. Give ${allowed}.`);
}

/** Run `read`, and put `place` in front of what it refuses. */
export function inPlace<Value>(place: string, read: () => Value): Value {
  try {
    return read();
  } catch (error) {
    if (error instanceof EditError) error.message = `${place}: ${error.message}`;
    throw error;
  }
}
