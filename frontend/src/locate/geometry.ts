import type { Schemas } from "../api/types";

type Box = Schemas["Box"];
type Range = Pick<Schemas["ClusterView"], "first" | "size">;
export type Point = { x: number; y: number };
export type Rect = Point & { width: number; height: number };

export const HEAT_LEVELS = 14;
const DECADES = 2.5;
const WORTH_FRAMING = 0.04;
const LEAST_CELLS_IN_VIEW = 9;

/** Ranks an item's belief against the greatest, on a log scale, from 0 to `HEAT_LEVELS`. */
export function heatLevel(belief: number, greatest: number): number {
  const share = belief > 0 ? 1 + Math.log10(belief / greatest) / DECADES : 0;
  return Math.round(Math.max(0, share) * HEAT_LEVELS);
}

export function heatColour(level: number): string {
  const share = 8 + 67 * (level / HEAT_LEVELS) ** 1.8;
  return `color-mix(in oklab, var(--af-accent) ${share.toFixed(1)}%, var(--af-surface))`;
}

/** `box` with x in the units of y, so that the map keeps shapes. */
export function stretched({ x, y }: Box, aspect: number): Box {
  return { x: [x[0] * aspect, x[1] * aspect], y };
}

export function within({ x, y, width, height }: Rect, point: Point): boolean {
  return x <= point.x && point.x <= x + width && y <= point.y && point.y <= y + height;
}

/** Whether two boxes have a point in common. */
export function meet(a: Box, b: Box): boolean {
  return (["x", "y"] as const).every(
    (axis) => a[axis][0] <= b[axis][1] && b[axis][0] <= a[axis][1],
  );
}

const side = ([low, high]: Box["x"]) => high - low;

/** The part of the site that holds the likely clusters, with some ground around them. */
export function closeUp(
  clusters: { region: Box; size: number; probability: number }[],
  whole: Box,
  aspect: number,
): Box {
  const likely = clusters.filter(({ probability }) => probability >= WORTH_FRAMING);
  if (likely.length === 0) return whole;
  // Items crowd in places, so their spacing is judged where the search has got to.
  const spacing = Math.min(
    ...likely.map(({ region, size }) => Math.max(side(region.x), side(region.y)) / Math.sqrt(size)),
  );
  const reach = (axis: "x" | "y") => {
    const ends = likely.flatMap(({ region }) => region[axis]);
    const [low, high] = [Math.min(...ends), Math.max(...ends)];
    return { middle: (low + high) / 2, size: 1.4 * (high - low) };
  };
  const height = Math.max(reach("y").size, reach("x").size / aspect, LEAST_CELLS_IN_VIEW * spacing);
  const span = (axis: "x" | "y", wanted: number): [number, number] => {
    const [least, most] = whole[axis];
    const size = Math.min(wanted, most - least);
    const start = Math.min(Math.max(reach(axis).middle - size / 2, least), most - size);
    return [start, start + size];
  };
  return { x: span("x", height * aspect), y: span("y", height) };
}

/** Fits `view` into a picture, north up, and returns what places a box there in pixels. */
export function projection(view: Box, width: number, height: number) {
  const scale = Math.min(width / (view.x[1] - view.x[0]), height / (view.y[1] - view.y[0]));
  const [midX, midY] = [(view.x[0] + view.x[1]) / 2, (view.y[0] + view.y[1]) / 2];
  return ({ x, y }: Box, leastPixels = 0): Rect => {
    const w = Math.max((x[1] - x[0]) * scale, leastPixels);
    const h = Math.max((y[1] - y[0]) * scale, leastPixels);
    return {
      x: width / 2 + ((x[0] + x[1]) / 2 - midX) * scale - w / 2,
      y: height / 2 - ((y[0] + y[1]) / 2 - midY) * scale - h / 2,
      width: w,
      height: h,
    };
  };
}

export function holds(outer: Range, inner: Range): boolean {
  return outer.first <= inner.first && inner.first + inner.size <= outer.first + outer.size;
}
