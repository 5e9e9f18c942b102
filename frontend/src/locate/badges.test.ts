import { expect, test } from "vitest";
import { BADGE_RADIUS, placeBadges } from "./badges";
import { within } from "./geometry";

const FRAME = { x: 0, y: 0, width: 340, height: 300 };

test("a number stands in the middle of a cluster that has room for it", () => {
  expect(placeBadges([{ x: 100, y: 100, width: 40, height: 60 }], FRAME)).toEqual([
    { x: 120, y: 130 },
  ]);
});

test.each([
  ["heaped up", 150, 2],
  ["heaped in a corner", 0, 1],
  ["side by side", 20, 25],
  ["out of view", -900, 10],
])("the numbers of 32 clusters %s are all in view and apart", (_, corner, size) => {
  const areas = Array.from({ length: 32 }, (_, n) => ({
    x: corner + (n % 8) * size,
    y: corner + Math.floor(n / 8) * size,
    width: size,
    height: size,
  }));
  const badges = placeBadges(areas, FRAME);
  for (const [index, area] of areas.entries()) {
    const badge = badges[index] ?? { x: NaN, y: NaN };
    expect(within(FRAME, badge)).toBe(true);
    expect(within(area, badge.anchor ?? badge)).toBe(true);
    for (const other of badges.slice(0, index)) {
      expect(Math.hypot(badge.x - other.x, badge.y - other.y)).toBeGreaterThan(2 * BADGE_RADIUS);
    }
  }
});
