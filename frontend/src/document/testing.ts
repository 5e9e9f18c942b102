/** Random diagrams for tests, and a way to read their numbers by name that shares no code with them. */

import type { Written } from "./cells";
import { asDiagram, type ChanceNode, type Diagram, type DiagramNode } from "./types";

export function seeded(seed: number) {
  let state = Math.imul(seed + 1, 2654435761) >>> 0;
  const next = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
  const below = (count: number) => Math.floor(next() * count);
  return { next, below, pick: <Item>(items: Item[]) => items[below(items.length)] as Item };
}

const statesIn = (nodes: DiagramNode[], id: string) =>
  (nodes.find((node) => node.id === id) as ChanceNode).states;

/** Every assignment of states to `parents`, the last varying fastest. */
function assignments(nodes: DiagramNode[], parents: string[]): string[][] {
  return parents.reduce<string[][]>(
    (rows, id) => rows.flatMap((row) => statesIn(nodes, id).map((state) => [...row, state])),
    [[]],
  );
}

/** Six nodes of every definition, some with a table for later steps, and a utility. */
export function randomDiagram(seed: number): Diagram {
  const { next, below, pick } = seeded(seed);
  const nodes: DiagramNode[] = [];
  const someOf = (from: DiagramNode[]) =>
    from
      .map(({ id }) => ({ id, order: next() }))
      .sort((a, b) => a.order - b.order)
      .slice(0, below(4))
      .map(({ id }) => id);
  const chances = (states: string[]) => {
    const weights = states.map(() => 0.05 + next());
    return weights.map((weight) => weight / weights.reduce((a, b) => a + b));
  };
  for (const id of ["A", "B", "constructor", "D", "E", "F"]) {
    const states = ["p", "q", "r"].slice(0, 2 + below(2)).map((letter) => id + letter);
    const parents = someOf(nodes);
    const rows = assignments(nodes, parents);
    const links = parents.map((parent) => statesIn(nodes, parent).map(() => chances(states)));
    const ranking = pick([undefined, states.toReversed()]);
    const definition = pick([
      { kind: "decision" },
      { kind: "chance", table: rows.map(() => chances(states)) },
      { kind: "chance", table: rows.map(() => chances(states)) },
      { kind: "chance", outcomes: rows.map(() => pick(states)) },
      { kind: "chance", noisy_max: { links, leak: chances(states), ranking } },
    ] as const);
    nodes.push({ id, states, parents, position: { x: 200 * nodes.length, y: 0 }, ...definition });
  }
  for (const node of nodes) {
    if (node.kind !== "chance" || next() < 0.6) continue;
    const parents = someOf(nodes).slice(0, 2);
    const table = assignments(nodes, [...node.parents, ...parents]).map(() => chances(node.states));
    node.previous = { parents, table };
  }
  const parents = someOf(nodes);
  nodes.push({ id: "U", kind: "utility", parents, table: assignments(nodes, parents).map(next) });
  return asDiagram({ nodes });
}

/** Like `numbersOf`, for a diagram that holds no formula. */
export const plainNumbersOf = (diagram: Diagram) => numbersOf(diagram) as Map<string, number>;

/** Each number of a diagram, under a key such as "A|table|B=Bp,D=Dq|Ap". */
export function numbersOf({ nodes }: Diagram): Map<string, Written> {
  const numbers = new Map<string, Written>();
  for (const node of nodes) {
    const states = node.kind === "utility" ? ["utility"] : node.states;
    const enter = (part: string, own: string[], earlier: string[], rows: Written[][]) => {
      const names = [...own, ...earlier.map((id) => `${id}'`)];
      const all = assignments(nodes, [...own, ...earlier]);
      if (all.length !== rows.length || rows.some((row) => row.length !== states.length)) {
        throw new Error(`The ${part} of ${node.id} is misshapen.`);
      }
      for (const [row, given] of all.entries()) {
        const key = given
          .map((state, place) => `${names[place]}=${state}`)
          .sort()
          .join();
        for (const [column, state] of states.entries()) {
          numbers.set(`${node.id}|${part}|${key}|${state}`, rows[row]?.[column] as Written);
        }
      }
    };
    if (node.kind === "utility")
      enter(
        "table",
        node.parents,
        [],
        node.table.map((value) => [value]),
      );
    if (node.kind !== "chance") continue;
    const certainly = (outcome: string) => states.map((state) => Number(state === outcome));
    const table = node.table ?? node.outcomes?.map(certainly);
    if (table) enter("table", node.parents, [], table);
    if (node.noisy_max) {
      enter("leak", [], [], [node.noisy_max.leak]);
      for (const [place, link] of node.noisy_max.links.entries()) {
        enter("link", node.parents.slice(place, place + 1), [], link);
      }
    }
    if (node.previous && node.previous !== "same") {
      enter("later", node.parents, node.previous.parents, node.previous.table);
    }
  }
  return numbers;
}
