/** What is typed into the form that builds a model, and the options that it stands for. */

import type { Schemas } from "../../api/types";
import type { Column } from "../datasets";

/** What a number field holds: nothing while it is blank. */
type Typed = number | undefined;

export interface Action {
  name: string;
  /** One for each state of the target. */
  payoffs: Typed[];
}

export interface Draft {
  target: string | null;
  structure: NonNullable<Schemas["BuildOptions"]["structure"]>;
  bins: number | string;
  ignored: ReadonlySet<string>;
  /** The columns whose numbers stand for categories. */
  coded: ReadonlySet<string>;
  /** Further texts that mean a missing value. */
  missing: string[];
  costs: ReadonlyMap<string, Typed>;
  /** What naming the target's state rightly is worth, unless there is a table of `actions`. */
  stakes: Typed;
  actions: Action[] | null;
}

export const FIRST_DRAFT: Draft = {
  target: null,
  structure: "auto",
  bins: 4,
  ignored: new Set(),
  coded: new Set(),
  missing: [],
  costs: new Map(),
  stakes: 1000,
  actions: null,
};

/** A model leaves out a column with more categories than this. */
const MOST_CATEGORIES = 100;

/** Whole numbers that would be cut into ranges, and are few enough to be codes. */
export const mayBeCodes = ({ states, examples, distinct_values }: Column) =>
  !states &&
  distinct_values > 1 &&
  distinct_values <= MOST_CATEGORIES &&
  examples.every((text) => /^-?\d+$/.test(text));

export function targetStates({ target, missing }: Draft, columns: Column[]): string[] | null {
  const absent = new Set(missing.map((text) => text.toLowerCase()));
  const states = columns.find(({ name }) => name === target)?.states;
  return states?.filter((state) => !absent.has(state.toLowerCase())) ?? null;
}

/** The decision to name the state, which pays `stakes` if it is right. */
export function namingActions(states: string[], stakes: Typed): Action[] {
  return states.map((state) => ({
    name: `Say ${state}`,
    payoffs: states.map((truth) => (truth === state ? stakes : 0)),
  }));
}

/** Why the name of action number `index` will not do; undefined if it will. */
export function nameProblem(actions: { name: string }[], index: number): string | undefined {
  const names = actions.map(({ name }) => name.trim());
  const own = names[index];
  if (!own) return "Name it";
  return names.indexOf(own) < index ? "Already used" : undefined;
}

/** The options, once the draft has a target and its actions have names. */
export function buildOptions(draft: Draft, columns: Column[]): Schemas["BuildOptions"] | null {
  const { target, structure, ignored, costs } = draft;
  if (!target || draft.actions?.some((_, index, all) => nameProblem(all, index))) return null;
  const others = columns.map(({ name }) => name).filter((name) => name !== target);
  const states = targetStates(draft, columns);
  const payoffs =
    states &&
    (draft.actions ?? namingActions(states, draft.stakes)).map((action) => [
      action.name.trim(),
      Object.fromEntries(states.map((state, index) => [state, action.payoffs[index] ?? 0])),
    ]);
  return {
    target,
    structure,
    bins: Number(draft.bins),
    categories: others.filter((name) => draft.coded.has(name)),
    missing: draft.missing,
    ignore: others.filter((name) => ignored.has(name)),
    costs: Object.fromEntries(
      others.filter((name) => !ignored.has(name)).map((name) => [name, costs.get(name) ?? 0]),
    ),
    payoffs: payoffs && Object.fromEntries(payoffs),
  };
}
