/** A replay as the rows of a spreadsheet, with the log's own times, ids and unrounded figures. */

import type { ResultOf } from "../../api/types";
import type { Cell } from "../../ui/download";

export function trackTable({ steps, times = [] }: ResultOf<"track">): Cell[][] {
  const beliefs = Object.entries(steps[0]?.posteriors ?? {}).flatMap(([node, belief]) =>
    Object.keys(belief).map((state) => [node, state] as const),
  );
  const decisions = Object.keys(steps[0]?.actions ?? {});
  const timed = times.length > 0;
  return [
    [
      "step",
      ...(timed ? ["time"] : []),
      ...beliefs.map(([node, state]) => `P(${node}=${state})`),
      ...decisions.map((decision) => `best ${decision}`),
      "margin",
    ],
    ...steps.map(({ posteriors, actions, margin }, index) => [
      index + 1,
      ...(timed ? [times[index]] : []),
      ...beliefs.map(([node, state]) => posteriors[node]?.[state]),
      ...decisions.map((decision) => actions[decision]),
      margin,
    ]),
  ];
}
