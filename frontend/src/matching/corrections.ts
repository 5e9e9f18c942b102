/**
 * The user's corrections to how a spreadsheet's columns and values are matched.
 *
 * They name nodes and states by identity, so they survive a rename, and they are plain JSON.
 */

import type { Schemas } from "../api/types";
import { entry } from "../document/framing";
import { findByIdentity, findStateByIdentity } from "../document/identity";
import type { Diagram } from "../document/types";

/** States from low to high, with the threshold between each two. */
export type Scale = (string | number)[];

export interface Correction {
  /** Null leaves the column out. */
  node: string | null;
  /** A state for each odd value; null is missing. */
  values?: Record<string, string | null>;
  scale?: Scale;
}

export interface Corrections {
  columns: Record<string, Correction>;
  /** Further texts that mean a missing value. */
  missing: string[];
}

export const NO_CORRECTIONS: Corrections = { columns: {}, missing: [] };

export const correctionOf = ({ columns }: Corrections, column: string) => entry(columns, column);

/** Corrects a column. Under another node, its values are matched afresh. */
export function corrected(all: Corrections, column: string, change: Correction): Corrections {
  const before = correctionOf(all, column);
  const kept = before?.node === change.node ? before : undefined;
  const values = { ...kept?.values, ...change.values };
  return { ...all, columns: { ...all.columns, [column]: { ...kept, ...change, values } } };
}

/** Drops corrections to columns that are gone, which the solver would refuse. */
export function onlyFor(all: Corrections, headings: ReadonlySet<string>): Corrections {
  const kept = Object.entries(all.columns).filter(([column]) => headings.has(column));
  return { ...all, columns: Object.fromEntries(kept) };
}

/** The corrections in today's names. One whose node or state was removed is asked about again. */
export function matchOptions(
  all: Corrections,
  diagram: Diagram,
): Required<Schemas["MatchOptions"]> {
  const entries = Object.entries(all.columns);
  const matched = entries.flatMap(([column, { node: identity, values = {}, scale = [] }]) => {
    const node = identity === null ? undefined : findByIdentity(diagram, identity);
    if (!node) return [];
    const named = (state: string | null) => state && findStateByIdentity(node, state);
    const states = Object.entries(values).flatMap(([value, state]) => {
      const name = named(state);
      return name === undefined ? [] : [[value, name] as const];
    });
    const bands = scale.flatMap((part) => (typeof part === "number" ? part : (named(part) ?? [])));
    return { column, id: node.id, states, bands: bands.length === scale.length ? bands : [] };
  });
  return {
    ignore: entries.flatMap(([column, { node }]) => (node === null ? column : [])),
    missing: all.missing,
    columns: Object.fromEntries(matched.map(({ column, id }) => [column, id])),
    values: Object.fromEntries(matched.map((one) => [one.column, Object.fromEntries(one.states)])),
    thresholds: Object.fromEntries(
      matched.filter(({ bands }) => bands.length > 0).map(({ column, bands }) => [column, bands]),
    ),
  };
}
