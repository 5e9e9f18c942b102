/** The course of arcs: from outline to outline, and around whatever is in the way. */

import { arcKey, arcsInto, nodesById } from "../document/lookup";
import type { Diagram, DiagramNode, Position } from "../document/types";
import {
  type Box,
  CARD,
  cardHeight,
  enclose,
  footprint,
  ORIGIN,
  overlap,
  POINT,
  shapeOf,
} from "./geometry";

/** A time arc bows, so that it never hides an ordinary arc between the same nodes. */
const TIME_BOW = 56;
/** The bows that an arc tries in turn, until one passes every other node. */
const BOWS = [0, 30, -30, 60, -60, 90, -90, 130, -130, 170, -170, 220, -220];
const CLEARANCE = 5;
const PROBE_SPACING = 14;
/** Finding ways around takes time in arcs times nodes, at every step of a drag. */
const MOST_NODES_AVOIDED = 80;

export interface Course {
  parent: DiagramNode;
  child: DiagramNode;
  earlier: boolean;
  /** Whether the nodes have their bars under them. */
  withCards: boolean;
  /** How far to one side the curve is pulled; 0 is straight. */
  bow: number;
}

/** How far a ray from the centre of `node`, along the unit vector `way`, runs inside it. */
function reach(node: DiagramNode, way: Position, withCard: boolean): number {
  const { width, height } = shapeOf(node);
  const [a, b, across, down] = [width / 2, height / 2, Math.abs(way.x), Math.abs(way.y)];
  const outline = {
    chance: 1 / Math.hypot(across / a, down / b),
    decision: Math.min(a / across, b / down),
    utility: Math.min(b / down, a / (across + (POINT * down) / b)),
  }[node.kind];
  const card = withCard && way.y > 0 ? cardHeight(node) : 0;
  if (!card) return outline;
  const leaves = Math.min(CARD.width / 2 / across, (b + CARD.gap + card) / down);
  return leaves > (b + CARD.gap) / down ? leaves : outline;
}

function towards(from: Position, to: Position): Position {
  const length = Math.hypot(to.x - from.x, to.y - from.y);
  return length ? { x: (to.x - from.x) / length, y: (to.y - from.y) / length } : { x: 1, y: 0 };
}

function along(start: Position, way: Position, distance: number): Position {
  return { x: start.x + way.x * distance, y: start.y + way.y * distance };
}

/** The point just outside the outline of `node` that faces `other`. */
export function rim(node: DiagramNode, other: Position, withCard: boolean): Position {
  const centre = node.position ?? ORIGIN;
  const way = towards(centre, other);
  return along(centre, way, reach(node, way, withCard) + 2);
}

/** An arc as SVG path data, and the place for its caption. */
export interface ArcPath {
  line: string;
  head: string;
  middle: Position;
}

const HEAD = { length: 9, halfWidth: 4 };
const point = ({ x, y }: Position) => `${x.toFixed(1)} ${y.toFixed(1)}`;

/** An arrow from `start` to `tip`: straight, or a Bézier curve through one or two `controls`. */
export function arrow(start: Position, tip: Position, controls: Position[] = []): ArcPath {
  const back = towards(tip, controls.at(-1) ?? start);
  const base = along(tip, back, HEAD.length);
  const side = { x: -back.y, y: back.x };
  const corners = [tip, along(base, side, HEAD.halfWidth), along(base, side, -HEAD.halfWidth)];
  const [first = start, last = controls[0] ?? tip] = controls;
  const pull = controls.length === 2 ? 0.75 : 0.5;
  const mean = (axis: "x" | "y") =>
    ((1 - pull) * (start[axis] + tip[axis]) + pull * (first[axis] + last[axis])) / 2;
  return {
    line: `M${point(start)}${"LQC"[controls.length]}${[...controls, base].map(point).join(" ")}`,
    head: `M${corners.map(point).join("L")}Z`,
    middle: { x: mean("x"), y: mean("y") },
  };
}

function controlPoint(from: Position, to: Position, bow: number): Position {
  const way = towards(from, to);
  return along({ x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 }, { x: way.y, y: -way.x }, bow);
}

export function arcPath({ parent, child, withCards, bow }: Course): ArcPath {
  const from = parent.position ?? ORIGIN;
  const to = child.position ?? ORIGIN;
  let controls = bow ? [controlPoint(from, to, bow)] : [];
  if (parent.id === child.id) {
    const left = from.x - shapeOf(parent).width / 2;
    controls = [
      { x: left + 8, y: from.y - 62 },
      { x: left - 52, y: from.y - 16 },
    ];
  }
  const start = rim(parent, controls[0] ?? to, withCards);
  return arrow(start, rim(child, controls.at(-1) ?? from, withCards), controls);
}

/** How far `place` is from a straight arc. */
export function distanceFrom({ parent, child }: Course, place: Position): number {
  const [from, to] = [parent.position ?? ORIGIN, child.position ?? ORIGIN];
  const way = towards(from, to);
  const ahead = (point: Position) => (point.x - from.x) * way.x + (point.y - from.y) * way.y;
  const nearest = along(from, way, Math.max(0, Math.min(ahead(place), ahead(to))));
  return Math.hypot(place.x - nearest.x, place.y - nearest.y);
}

/** Whether the curve keeps clear of `boxes`, probed at short intervals. */
function passes({ parent, child, withCards, bow }: Course, boxes: Box[]): boolean {
  const control = controlPoint(parent.position ?? ORIGIN, child.position ?? ORIGIN, bow);
  const [start, end] = [rim(parent, control, withCards), rim(child, control, withCards)];
  const probe = ({ x, y }: Position) => ({
    x: x - CLEARANCE,
    y: y - CLEARANCE,
    width: 2 * CLEARANCE,
    height: 2 * CLEARANCE,
  });
  const hull = enclose([start, control, end].map(probe));
  const near = boxes.filter((box) => overlap(box, hull));
  const count = Math.min(200, Math.ceil(Math.hypot(hull.width, hull.height) / PROBE_SPACING));
  for (let step = 1; step < count && near.length > 0; step++) {
    const t = step / count;
    const on = (axis: "x" | "y") =>
      (1 - t) ** 2 * start[axis] + 2 * t * (1 - t) * control[axis] + t ** 2 * end[axis];
    const spot = probe({ x: on("x"), y: on("y") });
    if (near.some((box) => overlap(box, spot))) return false;
  }
  return true;
}

/** Every arc of `diagram`. One that ran behind a third node would seem to end there, so it bows. */
export function coursesOf(diagram: Diagram, withCards: boolean): (Course & { key: string })[] {
  const nodes = nodesById(diagram);
  const avoided = nodes.size > MOST_NODES_AVOIDED ? [] : [...nodes.values()];
  const boxes = avoided.map((node) => footprint(node, withCards));
  return [...nodes.values()].flatMap((child) =>
    arcsInto(child).flatMap((arc) => {
      const parent = nodes.get(arc.parent);
      if (!parent) return [];
      const course = { ...plainCourse(parent, child, arc.earlier, withCards), key: arcKey(arc) };
      if (arc.earlier || boxes.length === 0) return course;
      const others = boxes.filter(
        (_, index) => avoided[index] !== parent && avoided[index] !== child,
      );
      return { ...course, bow: BOWS.find((bow) => passes({ ...course, bow }, others)) ?? 0 };
    }),
  );
}

/** The course of an arc that has nothing in its way. */
export function plainCourse(
  parent: DiagramNode,
  child: DiagramNode,
  earlier: boolean,
  withCards: boolean,
): Course {
  return { parent, child, earlier, withCards, bow: earlier ? TIME_BOW : 0 };
}
