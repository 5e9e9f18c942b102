/**
 * The ways in which people know a sensor, and the table that each of them means.
 *
 * The table follows each keystroke, offline too. The solver's catalogue reader knows the accuracy
 * form as well, and both are held to the cases in `tests/twins/accuracy_forms.json`.
 */

import { formulaIn, isPlain, REST, readCell, type Written } from "../document/cells";
import { at, range } from "../document/lookup";
import {
  inPlace,
  type Mark,
  numberReader,
  readField,
  readNumber,
  tidy,
  withDecimalMark,
} from "../document/numbers";
import { sum } from "../document/rows";
import { EditError } from "../document/types";
import { formatNumber } from "../ui/format";
import { between } from "./normal";

export const FORM_KINDS = ["accuracy", "counts", "matrix", "normal", "auc", "data"] as const;
export type FormKind = (typeof FORM_KINDS)[number];

/** What was typed, as it was typed. It is stored with the sensor, so that its form reopens. */
export type SensorForm = {
  kind: FormKind;
  /** States of the measured node: those that a yes/no test detects, or else one for each row. */
  states: string[];
  /**
   * accuracy: one row of sensitivity and specificity. counts: positive and negative readings with
   * the condition, then without. matrix: the readings of each state. normal: its mean and spread.
   * auc: that one number. data: for each state, one text with all its readings.
   */
  cells: string[][];
  thresholds: string;
};

const detects = (kind: FormKind) => kind === "accuracy" || kind === "counts" || kind === "auc";

export function blankForm(kind: FormKind, states: string[]): SensorForm {
  return { kind, states: detects(kind) ? states.slice(0, 1) : states, cells: [], thresholds: "" };
}

/** The form in stored data, which anyone may have written; null if it is not one. */
export function asForm(data: unknown): SensorForm | null {
  const { kind, states, cells, thresholds } = (data ?? {}) as SensorForm;
  const texts = (list: unknown) =>
    Array.isArray(list) && list.every((item) => typeof item === "string");
  const sound =
    FORM_KINDS.includes(kind) &&
    texts(states) &&
    texts([thresholds]) &&
    Array.isArray(cells) &&
    cells.every(texts);
  return sound ? { kind, states, cells, thresholds } : null;
}

/** The figures by which a yes/no test was described, by name. Those not given are blank. */
export function accuracyOf(form: SensorForm | null): Record<string, string> {
  const [Sensitivity = "", Specificity = ""] = form?.kind === "accuracy" ? form.cells.flat() : [];
  return { Sensitivity, Specificity, AUC: form?.kind === "auc" ? form.cells.join() : "" };
}

/** `form` with a row for each of `states`, in their order; a new state's row is blank. */
export function alignedTo(form: SensorForm, states: string[]): SensorForm {
  if (detects(form.kind)) {
    return { ...form, states: form.states.filter((state) => states.includes(state)) };
  }
  return {
    ...form,
    states,
    cells: states.map((state) => form.cells[form.states.indexOf(state)] ?? []),
  };
}

/** `form` without what was typed for the reading at `index`, which no other reading may inherit. */
export function withoutReading(form: SensorForm, index: number): SensorForm {
  if (form.kind === "matrix") {
    return { ...form, cells: form.cells.map((row) => row.toSpliced(index, 1)) };
  }
  // The numbers of a yes/no test belong to its first two readings together.
  const isYesNo = form.kind === "accuracy" || form.kind === "counts";
  return isYesNo && index <= 1 ? { ...form, cells: [] } : form;
}

const cellOf = (form: SensorForm, row: number, column: number) => form.cells[row]?.[column] ?? "";

const thresholdTexts = (text: string) => text.split(/\s*;\s*|,?\s+/).filter(Boolean);

/** All the numbers typed in a form, which share their decimal mark. */
export const numbersOf = (form: SensorForm) => [
  ...form.cells.flat(),
  ...thresholdTexts(form.thresholds),
];

/** `form` with its doubtful numbers, such as 1.250, read with the decimal mark `mark`. */
export function readWith(form: SensorForm, mark: Mark): SensorForm {
  const settled = (text: string) => withDecimalMark(text, mark);
  return {
    ...form,
    cells: form.cells.map((row) => row.map(settled)),
    thresholds: form.thresholds.replace(/[^\s;]*\d/g, settled),
  };
}

/** Typed into a field marked as a rate, 90 can only mean 90%. */
export function readRate(name: string, text: string): Written {
  const formula = inPlace(name, () => formulaIn(text));
  if (formula) return formula;
  const bare = text.trim() && !text.includes("%");
  const value = bare ? inPlace(name, () => readNumber(text, "probability")) : 0;
  return readField(name, value > 1 ? `${text}%` : text, 0, 1);
}

/** For each state, `present` if the sensor detects it, and otherwise `absent`. */
export function byDetection<Item>(form: SensorForm, states: string[], present: Item, absent: Item) {
  if (form.states.length === 0 || form.states.length === states.length) {
    throw new EditError("Choose the states that the sensor detects: at least one, and not all.");
  }
  return states.map((state) => (form.states.includes(state) ? present : absent));
}

/** Counts become shares. Chances must already total 1, rounding aside. */
function shares(name: string, texts: string[], form: SensorForm): number[] {
  if (!texts.some((text) => text.trim())) throw new EditError(`Fill in the row “${name}”.`);
  const chances = texts.some((text) => /[%/]|^\s*0?[.,]\d/.test(text));
  const read = numberReader(form.cells.flat(), chances ? "probability" : "count");
  const row = texts.map((text) => (text.trim() ? inPlace(name, () => read(text)) : 0));
  const total = sum(row);
  if (total <= 0 || row.some((value) => value < 0)) {
    throw new EditError(`The row “${name}” needs numbers of 0 or more, and not all 0.`);
  }
  if (chances && Math.abs(total - 1) > 0.0101) {
    throw new EditError(
      `The row “${name}” totals ${formatNumber(total)}. Make it 1, or give counts.`,
    );
  }
  return row.map((value) => tidy(value / total));
}

/** A row with a formula or `#` holds chances, which the solver checks once it has computed them. */
function matrixRow(name: string, texts: string[], form: SensorForm): Written[] {
  if (!texts.some((text) => text.trim() === REST || formulaIn(text)))
    return shares(name, texts, form);
  return texts.map((text) => (text.trim() === REST ? REST : readCell(name, text || "0", 0, 1)));
}

export function readThresholds(text: string, beside: string[] = []): number[] {
  const parts = thresholdTexts(text);
  if (parts.length === 0) throw new EditError("Give at least one threshold.");
  const values = inPlace("Thresholds", () =>
    parts.map(numberReader([...parts, ...beside], "amount")),
  );
  return [...new Set(values)].sort((a, b) => a - b);
}

/** The names of the ranges that thresholds mark off. */
export function bandNames(thresholds: number[]): string[] {
  return range(thresholds.length + 1).map((band) => {
    const [low, high] = [thresholds[band - 1], thresholds[band]];
    if (low === undefined) return `below ${high}`;
    return high === undefined ? `${low} or more` : `${low} to ${high}`;
  });
}

/** The mean and the spread that a normal form gives for each of `states`. */
export function bellsOf(form: SensorForm, states: string[]) {
  const read = (name: string, text: string) =>
    readField(name, text, -Infinity, Infinity, numbersOf(form));
  return states.map((state, index) => {
    const mean = read(`The mean for “${state}”`, cellOf(form, index, 0));
    const spread = read(`The spread for “${state}”`, cellOf(form, index, 1));
    if (spread > 0) return { mean, spread };
    throw new EditError(`The spread for “${state}” must be above 0.`);
  });
}

/** P(reading | state), a row for each of `states`. It throws an `EditError` that names the field. */
export function tableOf(typed: SensorForm, states: string[], readingCount: number): Written[][] {
  const form = alignedTo(typed, states);
  const row = (index: number, width: number) =>
    range(width).map((column) => cellOf(form, index, column));
  switch (form.kind) {
    case "accuracy": {
      const sensitivity = readRate("Sensitivity", cellOf(form, 0, 0));
      const specificity = readRate("Specificity", cellOf(form, 0, 1));
      const rest = (rate: Written) => (isPlain(rate) ? Number((1 - rate).toFixed(14)) : REST);
      return byDetection(
        form,
        states,
        [sensitivity, rest(sensitivity)],
        [rest(specificity), specificity],
      );
    }
    case "counts": {
      const others = states.filter((state) => !form.states.includes(state));
      const present = shares(form.states.join(" or "), row(0, 2), form);
      return byDetection(form, states, present, shares(others.join(" or "), row(1, 2), form));
    }
    case "matrix":
      return states.map((state, index) => matrixRow(state, row(index, readingCount), form));
    case "normal": {
      const bells = bellsOf(form, states);
      const edges = [-Infinity, ...readThresholds(form.thresholds, form.cells.flat()), Infinity];
      return bells.map(({ mean, spread }) => {
        const z = edges.map((edge) => (edge - mean) / spread);
        return z.slice(1).map((high, band) => tidy(between(at(z, band), high)));
      });
    }
    default:
      throw new EditError("This form describes a number, which has no table.");
  }
}
