import { expect, test } from "vitest";
import { seeded } from "../../document/testing";
import { asDiagram } from "../../document/types";
import { coursesOf } from "../arcs";
import { boundsOf, overlap } from "../geometry";
import { bestLayout } from "./best";
import { placeQuickly } from "./placement";
import { isCrowded, spreadOut } from "./spacing";

const node = (id: string, parents: string[], position?: { x: number; y: number }) => ({
  id,
  kind: "chance" as const,
  states: ["yes", "no"],
  parents,
  position,
});

test("a thousand sensors of one node fill a page, not a line, and none covers another", () => {
  const sensors = Array.from({ length: 1000 }, (_, index) => node(`S${index}`, ["H"]));
  const placed = placeQuickly(asDiagram({ nodes: [node("H", []), ...sensors] }));
  const { width, height } = boundsOf(placed, true);
  expect(isCrowded(placed.nodes)).toBe(false);
  expect(Math.max(width / height, height / width)).toBeLessThan(2);
});

test("a broken draft is laid out too: cycles, lost parents and awkward ids", () => {
  for (let seed = 0; seed < 5; seed++) {
    const { pick, below } = seeded(seed);
    const ids = ["constructor", "__proto__", "a", "b", "c", "d", "e", "f"];
    const blocks = ids.map((id) => ({
      id,
      width: 100 + below(60),
      height: 40 + below(80),
      parents: [pick(ids), pick([...ids, "lost"])],
    }));
    const layout = bestLayout(blocks);
    const boxes = blocks.map(({ id, width, height }) => {
      const { x = Number.NaN, y = Number.NaN } = layout.get(id) ?? {};
      return { x: x - width / 2, y, width, height };
    });
    expect(boxes.map((box) => boxes.filter((other) => overlap(box, other)).length)).toEqual(
      ids.map(() => 1),
    );
  }
});

test("a tight arrangement is stretched, and keeps its order", () => {
  const tight = asDiagram({
    nodes: [
      node("A", [], { x: 0, y: 0 }),
      node("B", [], { x: 90, y: 0 }),
      node("C", [], { x: 90, y: 50 }),
    ],
  });
  const { nodes } = spreadOut(tight);
  expect([isCrowded(tight.nodes), isCrowded(nodes)]).toEqual([true, false]);
  expect(
    nodes.map(({ position }) => [Math.sign(position?.x ?? 0), Math.sign(position?.y ?? 0)]),
  ).toEqual([
    [0, 0],
    [1, 0],
    [1, 1],
  ]);
});

test("nodes that lie on one another give way, and the rest is not stretched far apart", () => {
  const nodes = [0, 0, 2, 200].map((x, index) => node(`N${index}`, [], { x, y: 0 }));
  const spread = spreadOut(asDiagram({ nodes })).nodes;
  expect(isCrowded(spread)).toBe(false);
  expect(spread[3]?.position).toEqual({ x: 320, y: 0 });
});

test("only an arc with a node in its way bows", () => {
  const nodes = [
    node("A", [], { x: 0, y: 0 }),
    node("B", ["A"], { x: 250, y: 0 }),
    node("C", ["A", "B"], { x: 500, y: 0 }),
  ];
  const bowed = coursesOf(asDiagram({ nodes }), true).filter(({ bow }) => bow !== 0);
  expect(bowed.map(({ parent, child }) => parent.id + child.id)).toEqual(["AC"]);
});
