/** Where the clusters' numbers stand on the map, so that each can be read and clicked. */

import { type Point, type Rect, within } from "./geometry";

export const BADGE_RADIUS = 10;
const CLEARANCE = BADGE_RADIUS + 2;
/** Room for the line that leads from a badge to a cluster out of view. */
const EDGE = 3 * BADGE_RADIUS;
const STEP = 6;
const FARTHEST = 300;
/** What a place costs, as the number of pixels that it is worth moving to avoid it. */
const COSTS = { onBadge: 1e6, hidingSomething: 1e3, inAnotherCluster: 60 };

export interface Badge extends Point {
  /** The point of its cluster that a line leads to, if the badge stands outside it. */
  anchor?: Point;
}

const clamp = (value: number, least: number, most: number) =>
  Math.min(Math.max(value, least), most);

const nearestIn = ({ x, y, width, height }: Rect, point: Point): Point => ({
  x: clamp(point.x, x, x + width),
  y: clamp(point.y, y, y + height),
});

const distance = (a: Point, b: Point) => Math.hypot(a.x - b.x, a.y - b.y);

const shrunk = ({ x, y, width, height }: Rect, by: number): Rect => ({
  x: x + by,
  y: y + by,
  width: width - 2 * by,
  height: height - 2 * by,
});

/** The part of `area` in view. If there is none, it is flat against the edge on that side. */
function partInView(area: Rect, frame: Rect): Rect {
  const first = nearestIn(frame, area);
  const last = nearestIn(frame, { x: area.x + area.width, y: area.y + area.height });
  return { ...first, width: last.x - first.x, height: last.y - first.y };
}

function* ring({ x, y }: Point, radius: number): Generator<Point> {
  const count = Math.max(1, Math.round((2 * Math.PI * radius) / STEP));
  for (let step = 0; step < count; step++) {
    const angle = (2 * Math.PI * step) / count;
    yield { x: x + radius * Math.sin(angle), y: y - radius * Math.cos(angle) };
  }
}

/**
 * A badge for each of `areas`, inside `frame` and clear of the others and of `obstacles`. It stands
 * in the middle of its area if there is room, and otherwise as near as it can.
 */
export function placeBadges(areas: Rect[], frame: Rect, obstacles: Rect[] = []): Badge[] {
  const parts = areas.map((area, index) => {
    const shown = partInView(area, frame);
    return { index, area, shown, roomy: Math.min(shown.width, shown.height) >= 2 * CLEARANCE };
  });
  const keptInSight = [...obstacles, ...parts.flatMap(({ shown, roomy }) => (roomy ? [] : shown))];
  const placed = new Map<number, Badge>();

  function cost(point: Point, own: Rect): number {
    const crowded = [...placed.values()].some((other) => distance(point, other) < 2 * CLEARANCE);
    const hiding = keptInSight.some((rect) => distance(point, nearestIn(rect, point)) < CLEARANCE);
    const astray = !within(own, point) && areas.some((area) => within(area, point));
    return (
      Number(crowded) * COSTS.onBadge +
      Number(hiding) * COSTS.hidingSomething +
      Number(astray) * COSTS.inAnotherCluster
    );
  }

  // Those that fit their areas go first, so that no other takes their place.
  const inTurn = parts.toSorted((a, b) => Number(b.roomy) - Number(a.roomy));
  for (const { index, area, shown, roomy } of inTurn) {
    const middle = { x: shown.x + shown.width / 2, y: shown.y + shown.height / 2 };
    const allowed = shrunk(frame, roomy ? CLEARANCE : EDGE);
    const start = nearestIn(allowed, middle);
    let best = { point: start, cost: Infinity };
    for (let radius = 0; radius < Math.min(best.cost, FARTHEST); radius += STEP) {
      for (const point of ring(start, radius)) {
        const total = within(allowed, point) ? radius + cost(point, area) : Infinity;
        if (total < best.cost) best = { point, cost: total };
      }
    }
    const { point } = best;
    placed.set(index, within(area, point) ? point : { ...point, anchor: nearestIn(area, middle) });
  }
  return parts.flatMap(({ index }) => placed.get(index) ?? []);
}
