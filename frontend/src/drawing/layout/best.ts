/** The layout that reads best: dagre's, downward or rightward, unless it sprawls. */

import dagre from "@dagrejs/dagre";
import { enclose } from "../geometry";
import { ASPECT, type Block, GAP, type Layout, layOutInLayers } from "./layers";

/** Dagre crosses fewer arcs, which is worth a picture up to this many times larger. */
const TOLERATED_SPRAWL = 1.8;

function byDagre(blocks: Block[], rankdir: "TB" | "LR"): Layout {
  const graph = new dagre.graphlib.Graph();
  graph.setGraph({ rankdir, nodesep: GAP.across, edgesep: 4, ranksep: GAP.down });
  // Dagre keeps ids as keys of plain objects, where a user's "constructor" would clash.
  const keys = new Map(blocks.map(({ id }, index) => [id, `n${index}`]));
  const key = (id: string) => keys.get(id) as string;
  for (const { id, width, height } of blocks) graph.setNode(key(id), { width, height });
  for (const { id, parents } of blocks) {
    for (const parent of parents) if (keys.has(parent)) graph.setEdge(key(parent), key(id), {});
  }
  dagre.layout(graph);
  // Dagre centres the blocks of a rank, but the eye wants the nodes at their tops in line.
  const tallest = new Map<number, number>();
  for (const { id, height } of blocks) {
    const { y } = graph.node(key(id));
    tallest.set(y, Math.max(height, tallest.get(y) ?? 0));
  }
  return new Map(
    blocks.map(({ id, height }) => {
      const { x, y } = graph.node(key(id));
      return [id, { x, y: y - (rankdir === "TB" ? (tallest.get(y) ?? height) : height) / 2 }];
    }),
  );
}

/** The width of the smallest canvas that shows the whole layout. */
function extent(blocks: Block[], layout: Layout): number {
  const { width, height } = enclose(
    blocks.map((block) => ({ x: 0, y: 0, ...layout.get(block.id), ...block })),
  );
  return Math.max(width, height * ASPECT, 900);
}

export function bestLayout(blocks: Block[]): Layout {
  const scored = (layout: Layout, handicap: number) => ({
    layout,
    score: handicap * extent(blocks, layout),
  });
  return [
    scored(byDagre(blocks, "TB"), 1),
    scored(byDagre(blocks, "LR"), 1.1),
    scored(layOutInLayers(blocks), TOLERATED_SPRAWL),
  ].reduce((best, other) => (other.score < best.score ? other : best)).layout;
}
