import { expect, test } from "vitest";
import { withBestFound } from "./bestFound";

const set = (name: string, net: number, margin: number) => ({
  sensors: [name],
  gross: net + 5,
  net,
  interval: [net + 5 - margin, net + 5 + margin],
});

test.each([
  [0, ["B", "A"]],
  [3, ["A"]],
])("the frontier's best set leads only if it is clearly better (margin %d)", (margin, order) => {
  const ranking = { sets: [set("A", 10, margin)], optimality: "unproven", notes: [] };
  const { sets } = withBestFound(ranking as never, { best: set("B", 14, margin) } as never);
  expect(sets.flatMap(({ sensors }) => sensors)).toEqual(order);
});
