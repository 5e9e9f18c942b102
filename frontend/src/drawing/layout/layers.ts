/** A layered layout in near-linear time, for graphs that are too large or too wide for dagre. */

import type { Position } from "../../document/types";
import type { Size } from "../geometry";

export interface Block extends Size {
  id: string;
  parents: string[];
}

/** The top centre of each block. */
export type Layout = Map<string, Position>;

export const GAP = { across: 26, down: 52 };
/** The proportions of the canvas beside the side panel. */
export const ASPECT = 1.25;

/** Blocks by their longest path from a root. Those on or below a cycle come last. */
function layersOf(blocks: Block[]): Block[][] {
  const children = new Map(blocks.map(({ id }) => [id, [] as Block[]]));
  const waiting = new Map<Block, number>();
  for (const block of blocks) {
    const parents = block.parents.filter((id) => children.has(id));
    for (const id of parents) children.get(id)?.push(block);
    waiting.set(block, parents.length);
  }
  const layers: Block[][] = [];
  let layer = blocks.filter((block) => waiting.get(block) === 0);
  while (layer.length > 0) {
    layers.push(layer);
    layer = layer
      .flatMap(({ id }) => children.get(id) ?? [])
      .filter((child) => waiting.set(child, (waiting.get(child) ?? 0) - 1).get(child) === 0);
  }
  return [...layers, blocks.filter((block) => waiting.get(block) !== 0)];
}

/** Each layer is sorted under its parents, and wraps where it would outgrow a page. */
export function layOutInLayers(blocks: Block[]): Layout {
  const span = (row: Block[]) => row.reduce((total, { width }) => total + width + GAP.across, 0);
  const area = blocks.reduce(
    (total, block) => total + span([block]) * (block.height + GAP.down),
    0,
  );
  const pageWidth = Math.max(900, 1.15 * Math.sqrt(area * ASPECT));
  const layout: Layout = new Map();
  let y = 0;
  for (const layer of layersOf(blocks)) {
    const ranked = layer.map((block) => {
      const above = block.parents.flatMap((id) => layout.get(id)?.x ?? []);
      return { block, x: above.reduce((total, x) => total + x, 0) / (above.length || 1) };
    });
    const sorted = ranked.sort((a, b) => a.x - b.x).map(({ block }) => block);
    const rowCount = Math.ceil(span(sorted) / pageWidth);
    for (let number = 0; number < rowCount; number++) {
      // Dealing the blocks out to the rows in turn keeps each one near its parents.
      const row = sorted.filter((_, index) => index % rowCount === number);
      let x = -span(row) / 2;
      for (const block of row) {
        layout.set(block.id, { x: x + span([block]) / 2, y });
        x += span([block]);
      }
      y += Math.max(...row.map(({ height }) => height)) + GAP.down;
    }
  }
  return layout;
}
