/** Finding and naming the parts of a diagram. */

import type { Arc, ChanceNode, Diagram, DiagramNode, Sensor } from "./types";

export type SensorNode = ChanceNode & { sensor: Sensor };

const indexes = new WeakMap<DiagramNode[], Map<string, DiagramNode>>();

export function nodesById({ nodes }: Diagram): ReadonlyMap<string, DiagramNode> {
  const index = indexes.get(nodes) ?? new Map(nodes.map((node) => [node.id, node]));
  indexes.set(nodes, index);
  return index;
}

export function findNode(diagram: Diagram, id: string): DiagramNode | undefined {
  return nodesById(diagram).get(id);
}

export function isSensor(node: DiagramNode): node is SensorNode {
  return node.kind === "chance" && Boolean(node.sensor);
}

/** A chance node that is a number, and has no states. */
export function isNumeric(node: DiagramNode | undefined): boolean {
  if (node?.kind !== "chance" || node.states?.length) return false;
  return (node.distribution ?? node.formula ?? node.column) != null;
}

/** Whether the formulas of a node's children see a number under its name. */
export function standsForNumber(node: DiagramNode | undefined): boolean {
  return isNumeric(node) || (node?.kind !== "utility" && Boolean(node?.values));
}

export function hasNumericParent(diagram: Diagram, node: DiagramNode): boolean {
  return node.parents.some((id) => isNumeric(findNode(diagram, id)));
}

/** Those of `ids` that a table's rows run over: all but the numeric nodes. */
export function withoutNumeric(diagram: Diagram, ids: string[]): string[] {
  return ids.filter((id) => !isNumeric(findNode(diagram, id)));
}

export function hasDecision(diagram: Diagram): boolean {
  return diagram.nodes.some((node) => node.kind === "decision");
}

export function titleOf(node: DiagramNode): string {
  return node.label || node.id;
}

function repeated(texts: string[]): Set<string> {
  const seen = new Set<string>();
  return new Set(texts.filter((text) => seen.has(text) || !seen.add(text)));
}

/** A label that several things carry is followed by the name, which tells them apart. */
function toldApart(title: string, name: string, shared: ReadonlySet<string>): string {
  return title !== name && shared.has(title) ? `${title} (${name})` : title;
}

const sharedTitles = new WeakMap<DiagramNode[], Set<string>>();

function titleAmong(nodes: DiagramNode[], node: DiagramNode): string {
  const shared = sharedTitles.get(nodes) ?? repeated(nodes.map(titleOf));
  sharedTitles.set(nodes, shared);
  return toldApart(titleOf(node), node.id, shared);
}

/** What to call a node wherever others may be named too. */
export function titleOfId(diagram: Diagram, id: string): string {
  const node = findNode(diagram, id);
  return node ? titleAmong(diagram.nodes, node) : id;
}

/** Whether the node's label is also what another node shows. */
export function sharesLabel(diagram: Diagram, node: DiagramNode): boolean {
  return titleAmong(diagram.nodes, node) !== titleOf(node);
}

/** The solver quotes nodes by name. Add the label, which is all that the diagram shows. */
export function withLabels(diagram: Diagram, message: string): string {
  return message.replace(/'([^']+)'/g, (quoted, id: string) => {
    const title = findNode(diagram, id)?.label || id;
    return title === id ? quoted : `${quoted} (${title})`;
  });
}

/** Nodes as the options of a drop-down list, in which no value may repeat. */
export function asOptions(nodes: DiagramNode[]): { value: string; label: string }[] {
  const titles = new Map(nodes.map((node) => [node.id, titleAmong(nodes, node)]));
  return [...titles].map(([value, label]) => ({ value, label }));
}

export function statesOf(node: DiagramNode | undefined): string[] {
  return node && node.kind !== "utility" ? node.states : [];
}

export function stateTitles(node: DiagramNode | undefined): string[] {
  if (!node || node.kind === "utility") return [];
  if (!node.state_labels) return node.states;
  const titles = node.states.map((state, index) => node.state_labels?.[index] || state);
  const shared = repeated(titles);
  return node.states.map((state, index) => toldApart(at(titles, index), state, shared));
}

export function titleOfState(node: DiagramNode | undefined, state: string | undefined) {
  return state === undefined ? undefined : stateTitles(node)[statesOf(node).indexOf(state)];
}

/** The parents whose state one time step earlier the node depends on. */
export function earlierParents(node: DiagramNode): string[] {
  return node.kind === "chance" && node.previous && node.previous !== "same"
    ? node.previous.parents
    : [];
}

export function arcsInto(node: DiagramNode): Arc[] {
  const same = node.kind === "chance" && node.previous === "same";
  const from = (parents: string[], earlier: boolean) =>
    [...new Set(parents)].map((parent) => ({ parent, child: node.id, earlier }));
  return [...from(node.parents, false), ...from(same ? [node.id] : earlierParents(node), true)];
}

export function arcKey({ parent, child, earlier }: Arc): string {
  return JSON.stringify([parent, child, earlier]);
}

/** `wanted` if it is free, and otherwise the first free one of "wanted 2", "wanted 3", … */
export function freeName(wanted: string, taken: { has(name: string): boolean }): string {
  const [, stem = wanted, count = "1"] = /^(.*) (\d{1,9})$/.exec(wanted) ?? [];
  let name = wanted;
  for (let next = Number(count) + 1; taken.has(name); next++) name = `${stem} ${next}`;
  return name;
}

export function updateNode<Kind extends DiagramNode>(
  diagram: Diagram,
  node: Kind,
  change: Partial<Kind>,
): Diagram {
  const nodes = diagram.nodes.map((other) =>
    other.id === node.id ? { ...other, ...change } : other,
  );
  return { ...diagram, nodes };
}

/** The item at `index`, where the caller knows that there is one. */
export function at<Item>(items: readonly Item[], index: number): Item {
  const item = items[index];
  if (item === undefined) throw new RangeError(`No item ${index} among ${items.length}.`);
  return item;
}

export function range(length: number): number[] {
  return Array.from({ length }, (_, index) => index);
}

export function moved<Item>(items: readonly Item[], from: number, to: number): Item[] {
  const rest = items.filter((_, index) => index !== from);
  return [...rest.slice(0, to), at(items, from), ...rest.slice(to)];
}

/** Whether any node depends on the time step before. */
export function carriesOver({ nodes }: Diagram): boolean {
  return nodes.some((node) => node.kind === "chance" && node.previous);
}
