/** Plans and comparisons as the rows of a spreadsheet, with ids and unrounded figures. */

import type { ResultOf, Schemas } from "../../api/types";
import type { Cell } from "../../ui/download";

function planRows(node: Schemas["PlanNode"], findings: string[], reach: number): Cell[][] {
  const actions = Object.entries(node.actions).map((action) => action.join("="));
  return [
    [findings.join("; "), reach, actions.join("; "), node.read, node.cost],
    ...node.branches.flatMap((branch) =>
      planRows(branch, [...findings, `${node.read}=${branch.result}`], reach * branch.probability),
    ),
  ];
}

const SCORES = ["gain", "net", "utility", "cost", "right"] as const;

export function planTable({ tree }: ResultOf<"plan">): Cell[][] {
  return [["given", "probability", "act", "read", "cost"], ...planRows(tree, [], 1)];
}

export function comparisonTable({ strategies }: ResultOf<"compare">): Cell[][] {
  return [
    ["strategy", ...SCORES.flatMap((score) => [score, `${score}_low`, `${score}_high`])],
    ...strategies.map((row) => [
      row.strategy,
      ...SCORES.flatMap((score) => [row[score].mean, ...row[score].interval]),
    ]),
  ];
}
