import { expect, test } from "vitest";
import { closeUp, HEAT_LEVELS, heatLevel, holds, projection } from "./geometry";

const box = (x0: number, x1: number, y0: number, y1: number) => ({
  x: [x0, x1] as [number, number],
  y: [y0, y1] as [number, number],
});

test("heat runs from nothing to the greatest belief", () => {
  expect([heatLevel(0, 0), heatLevel(1e-9, 1), heatLevel(0.2, 0.2)]).toEqual([0, 0, HEAT_LEVELS]);
});

test("a projection keeps shapes, centres the view and puts north up", () => {
  const place = projection(box(0, 10, 0, 10), 400, 200);
  expect(place(box(0, 5, 5, 10))).toEqual({ x: 100, y: 0, width: 100, height: 100 });
  expect(place(box(5, 5, 5, 5), 8)).toEqual({ x: 196, y: 96, width: 8, height: 8 });
});

test("a close-up frames the likely clusters and stays on the site", () => {
  const clusters = [
    { region: box(-0.5, 0.5, 49.5, 50.5), size: 1, probability: 0.9 },
    { region: box(59.5, 99.5, -0.5, 99.5), size: 4000, probability: 0.01 },
  ];
  const site = box(-0.5, 99.5, -0.5, 99.5);
  expect(closeUp(clusters, site, 2)).toEqual(box(-0.5, 17.5, 45.5, 54.5));
  expect(closeUp([], site, 2)).toEqual(site);
});

test("a cluster holds the ranges inside it", () => {
  expect(holds({ first: 4, size: 4 }, { first: 7, size: 1 })).toBe(true);
  expect(holds({ first: 4, size: 4 }, { first: 7, size: 2 })).toBe(false);
});
