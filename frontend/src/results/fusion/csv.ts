/** Plans and comparisons as the rows of a spreadsheet, with ids and unrounded figures. */

import type { ResultOf, Schemas } from "../../api/types";
import type { Cell } from "../../ui/download";
import { totalCells, totalColumns } from "../csv";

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

export function planTable({ tree, ...plan }: ResultOf<"plan">): Cell[][] {
  const criteria = Object.keys(plan.totals ?? {});
  const [root = [], ...branches] = planRows(tree, [], 1);
  return [
    ["given", "probability", "act", "read", "cost", ...totalColumns(criteria)],
    [...root, ...totalCells(plan, criteria)],
    ...branches,
  ];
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
