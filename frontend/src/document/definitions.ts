/** The three ways to define a chance node, and the conversions between them. */

import { isPlain, leftOf, plus, times, type Written, withoutRest } from "./cells";
import { at, range, titleOf, updateNode } from "./lookup";
import {
  certain,
  checkSize,
  linkStart,
  noEffect,
  rowCount,
  rowStates,
  sizesOf,
  strengthOrder,
  strides,
  sum,
  uniform,
} from "./rows";
import { type ChanceNode, type Diagram, EditError, type NoisyMax } from "./types";
import { asFlags, asMarks } from "./unconfirmed";

export type Definition = "table" | "noisy_max" | "outcomes";

export function definitionOf(node: ChanceNode): Definition {
  if (node.noisy_max) return "noisy_max";
  return node.outcomes ? "outcomes" : "table";
}

/** For each rank, from the strongest, the chance of a state no stronger than that one. */
function atMost(row: Written[], order: number[]): Written[] {
  const cells = withoutRest(row);
  const ranked = order.map((state) => cells[state] ?? 0);
  // Formulas total 1 in any model that solves, which keeps those made from them short.
  const whole = row.every(isPlain) ? plus(ranked.toReversed()) : 1;
  return ranked.map((_, rank) => (rank === 0 ? whole : plus(ranked.slice(rank).reverse())));
}

function fromAtMost(cumulative: Written[], order: number[]): Written[] {
  return range(order.length).map((state) => {
    const rank = order.indexOf(state);
    return leftOf(at(cumulative, rank), cumulative[rank + 1] ?? 0);
  });
}

/**
 * P(node | parents), a row for each combination of parent states, however it is defined. Where
 * the links of a noisy-MAX hold formulas, so does its table.
 *
 * Editing works offline, so a noisy-MAX is expanded here as well as in the solver. Both are held to
 * the cases in `tests/twins/noisy_max.json`.
 */
export function fullTable(diagram: Diagram, node: ChanceNode): Written[][] {
  const sizes = sizesOf(diagram, node.parents);
  const width = node.states.length;
  checkSize(node, rowCount(sizes));
  const order = strengthOrder(node);
  return range(rowCount(sizes)).map((row) => {
    if (node.outcomes) return certain(width, node.states.indexOf(node.outcomes[row] ?? ""));
    const gate = node.noisy_max;
    if (!gate) return node.table?.[row] ?? uniform(width);
    // The strongest of independent draws is at most a state exactly when each draw is.
    let product = atMost(gate.leak, order);
    for (const [parent, state] of rowStates(sizes, row).entries()) {
      const link = atMost(gate.links[parent]?.[state] ?? noEffect(node), order);
      product = product.map((value, rank) => times([value, at(link, rank)]));
    }
    return fromAtMost(product, order);
  });
}

/** The full table of a node that holds no formula. */
export function plainTable(diagram: Diagram, node: ChanceNode): number[][] {
  return fullTable(diagram, node).map((row) => {
    const cells = withoutRest(row);
    if (cells.every(isPlain)) return cells;
    throw new EditError(`A formula of “${titleOf(node)}” has no number yet. Correct it first.`);
  });
}

/** For each row of the full table, whether it rests on an unconfirmed row. */
export function fullMarks(diagram: Diagram, node: ChanceNode): boolean[] {
  const sizes = sizesOf(diagram, node.parents);
  if (!node.noisy_max) return asFlags(node.unconfirmed, rowCount(sizes));
  const marked = new Set(node.unconfirmed);
  return range(rowCount(sizes)).map(
    (row) =>
      marked.size > 0 &&
      rowStates(sizes, row).some((state, parent) => marked.has(linkStart(sizes, parent) + state)),
  );
}

/** A link's row is unconfirmed if every row of the table with that state of its parent is. */
function linkMarks(sizes: number[], rows: boolean[]): boolean[] {
  const links = range(sum(sizes)).map(() => true);
  for (const [row, marked] of rows.entries()) {
    if (marked) continue;
    for (const [parent, state] of rowStates(sizes, row).entries()) {
      links[linkStart(sizes, parent) + state] = false;
    }
  }
  return links;
}

/** The gate that agrees with `table` where at most one cause is present; exact for a true gate. */
function fitNoisyMax(table: number[][], sizes: number[], order: number[]): NoisyMax {
  const absence = (row: number[]) => row[order.at(-1) ?? 0] ?? 0;
  // The calmest row, in which the absent state is likeliest, is taken as "no cause present".
  const calmest = table.reduce(
    (best, row, index) => (absence(row) >= absence(at(table, best)) ? index : best),
    0,
  );
  const calm = rowStates(sizes, calmest);
  const leak = atMost(at(table, calmest), order).map(Number);
  const links = strides(sizes).map((step, parent) =>
    range(at(sizes, parent)).map((state) => {
      const row = atMost(at(table, calmest + (state - at(calm, parent)) * step), order);
      let ceiling = 1;
      const link = row.map(Number).map((value, rank) => {
        if (rank > 0 && at(leak, rank) > 0) ceiling = Math.min(ceiling, value / at(leak, rank));
        return ceiling;
      });
      return fromAtMost(link, order);
    }),
  );
  return { links, leak: at(table, calmest) };
}

/** States are listed from strongest to absent, or the other way: the closer fit tells which. */
function closestGate(diagram: Diagram, node: ChanceNode, table: number[][]): NoisyMax {
  const sizes = sizesOf(diagram, node.parents);
  const order = range(node.states.length);
  const listed = fitNoisyMax(table, sizes, order);
  const reversed = {
    ...fitNoisyMax(table, sizes, order.toReversed()),
    ranking: node.states.toReversed(),
  };
  const wanted = table.flat();
  const misfit = (noisy_max: NoisyMax) =>
    sum(
      plainTable(diagram, { ...node, outcomes: undefined, noisy_max })
        .flat()
        .map((value, cell) => Math.abs(value - (wanted[cell] ?? 0))),
    );
  return misfit(reversed) < misfit(listed) - 1e-9 ? reversed : listed;
}

export function setDefinition(diagram: Diagram, node: ChanceNode, to: Definition): Diagram {
  if (to === definitionOf(node)) return diagram;
  const table = to === "table" ? [] : plainTable(diagram, node);
  const likeliest = (row: number[]) => node.states[row.indexOf(Math.max(...row))] ?? "";
  const marks = fullMarks(diagram, node);
  const sizes = sizesOf(diagram, node.parents);
  return updateNode(diagram, node, {
    unconfirmed: asMarks(to === "noisy_max" ? linkMarks(sizes, marks) : marks),
    table: to === "table" ? fullTable(diagram, node) : undefined,
    outcomes: to === "outcomes" ? table.map(likeliest) : undefined,
    noisy_max: to === "noisy_max" ? closestGate(diagram, node, table) : undefined,
  });
}
