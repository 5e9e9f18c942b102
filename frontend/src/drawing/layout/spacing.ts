/** Finding room on a diagram, and making it. */

import { placeNodes } from "../../document/nodes";
import type { Diagram, DiagramNode, Position } from "../../document/types";
import { type Box, footprint, ORIGIN, overlap } from "../geometry";

/** The room for a new node with its bars. */
const PLOT = { width: 190, height: 130 };
const MOST_STRETCH = 2.2;
const FALLBACK_STRETCH = 1.6;
/** Under a card of bars, enough for an arc to show which way it points. */
const ARC_ROOM = 20;

/** The nearest place to `near`, on a grid of plots, where a new node fits; rows fill first. */
export function freeSpot(diagram: Diagram, near: Position, firstRow = -Infinity): Position {
  const taken = diagram.nodes.map((node) => footprint(node, true));
  for (let ring = 0; ; ring++) {
    const steps = Array.from({ length: 2 * ring + 1 }, (_, index) => index - ring);
    const spots = steps
      .flatMap((row) => steps.map((column) => ({ row, column })))
      .filter(
        ({ row, column }) =>
          row >= firstRow && Math.max(2 * Math.abs(row), Math.abs(column)) === ring,
      )
      .sort((a, b) => Math.hypot(a.row, a.column) - Math.hypot(b.row, b.column))
      .map(({ row, column }) => ({
        x: near.x + column * PLOT.width,
        y: near.y + row * PLOT.height,
      }));
    const free = spots.find(({ x, y }) => {
      const plot = { x: x - PLOT.width / 2 + 10, y: y - 30, width: PLOT.width - 20, height: 100 };
      return !taken.some((box) => overlap(box, plot));
    });
    if (free) return free;
  }
}

/** Where a child of the node at `parent` goes: the nearest free place in the rows below it. */
export function spotBelow(diagram: Diagram, parent: Position): Position {
  return freeSpot(diagram, { x: parent.x, y: parent.y + PLOT.height + 30 }, 0);
}

function roomOf(node: DiagramNode, below: number): Box {
  const box = footprint(node, true);
  return { ...box, height: box.height + below };
}

/** Whether any node or its bars, with `below` kept free under them, would cover another. */
export function isCrowded(nodes: DiagramNode[], below = 0): boolean {
  const boxes = nodes.map((node) => roomOf(node, below)).sort((a, b) => a.x - b.x);
  return boxes.some((box, index) => {
    for (let next = index + 1; next < boxes.length; next++) {
      const other = boxes[next];
      if (!other || other.x >= box.x + box.width) break;
      if (overlap(box, other)) return true;
    }
    return false;
  });
}

function stretched(diagram: Diagram, across: number, down: number): Diagram {
  const stretch = ({ x, y }: Position) => ({ x: Math.round(x * across), y: Math.round(y * down) });
  return {
    ...diagram,
    nodes: diagram.nodes.map((node) => ({ ...node, position: stretch(node.position ?? ORIGIN) })),
    notes: diagram.notes.map((note) => ({ ...note, position: stretch(note.position) })),
  };
}

/** From the top down, move each node that is in another's way to just below it. */
function pushedDown(diagram: Diagram): Diagram {
  const taken: Box[] = [];
  const places = new Map<string, Position>();
  const topDown = diagram.nodes.toSorted((a, b) => (a.position?.y ?? 0) - (b.position?.y ?? 0));
  for (const node of topDown) {
    const first = roomOf(node, ARC_ROOM);
    const box = { ...first };
    const column = taken.filter(({ x, width }) => x < box.x + box.width && box.x < x + width);
    for (const other of column.sort((a, b) => a.y - b.y)) {
      if (overlap(box, other)) box.y = other.y + other.height;
    }
    taken.push(box);
    const { x, y } = node.position ?? ORIGIN;
    places.set(node.id, { x, y: Math.ceil(y + box.y - first.y) });
  }
  return placeNodes(diagram, places);
}

/**
 * The same arrangement, stretched as little as gives every node room for its bars. One tight pair
 * must not shrink the whole view, so past a modest stretch such nodes give way instead.
 */
export function spreadOut(diagram: Diagram): Diagram {
  for (let factor = 1.1; factor < MOST_STRETCH; factor *= 1.1) {
    for (const across of [1, Math.sqrt(factor), factor]) {
      const spread = stretched(diagram, across, factor);
      if (!isCrowded(spread.nodes, ARC_ROOM)) return spread;
    }
  }
  return pushedDown(stretched(diagram, FALLBACK_STRETCH, FALLBACK_STRETCH));
}
