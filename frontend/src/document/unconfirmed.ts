/**
 * Rows that the editor filled in for a new state. Their numbers are nobody's judgement, so they
 * stay marked until someone types in them or confirms them.
 */

import { plural } from "../ui/format";
import { range, titleOfId } from "./lookup";
import type { Diagram, DiagramNode } from "./types";

export type Marks = number[] | null | undefined;

/** For each of `count` rows, whether it is marked. */
export function asFlags(marks: Marks, count: number): boolean[] {
  const marked = new Set(marks);
  return range(count).map((row) => marked.has(row));
}

/** The document's field for these rows; it is left out when none is marked. */
export function asMarks(flags: boolean[]): number[] | undefined {
  const marks = flags.flatMap((marked, row) => (marked ? [row] : []));
  return marks.length > 0 ? marks : undefined;
}

/** The marked rows of a node's table for later steps. */
export function laterMarks(node: DiagramNode): number[] {
  const later = node.kind === "chance" && node.previous !== "same" ? node.previous : undefined;
  return later?.unconfirmed ?? [];
}

/** The marked rows of a node's own table, outcomes or links. */
export function ownMarks(node: DiagramNode): number[] {
  return (node.kind !== "decision" && node.unconfirmed) || [];
}

export function countUnconfirmed(node: DiagramNode): number {
  return ownMarks(node).length + laterMarks(node).length;
}

/** For example, "2 rows of “Noise”". */
export function unconfirmedOf(diagram: Diagram, node: DiagramNode): string {
  const count = plural(countUnconfirmed(node), node.kind === "utility" ? "payoff" : "row");
  return `${count} of “${titleOfId(diagram, node.id)}”`;
}
