/** Results as the rows of a spreadsheet, with ids and unrounded figures. */

import type { ResultOf } from "../api/types";
import type { Cell } from "../ui/download";
import type { WithTotals } from "./views/Totals";
import type { SetValue } from "./views/types";
import { shareOf } from "./views/words";

const SET_COLUMNS = [
  "sensors",
  "gross",
  "cost",
  "net",
  "share",
  "method",
  "gross_low",
  "gross_high",
];

const members = (sensors: string[]) => sensors.join("; ");

function setCells(set: SetValue, perfect: number): Cell[] {
  const { sensors, gross, cost, net, method, interval } = set;
  const share = shareOf(set, perfect);
  return [members(sensors), gross, cost, net, share, method, interval?.[0], interval?.[1]];
}

/** A header of `columns`, and those fields of each record. */
export function fields<Item>(items: Item[], columns: (keyof Item & string)[]): Cell[][] {
  const cell = (value: unknown) => (Array.isArray(value) ? members(value) : (value as Cell));
  return [columns, ...items.map((item) => columns.map((column) => cell(item[column])))];
}

export function rankingTable({
  sets,
  perfect_information,
  optimality,
}: ResultOf<"select">): Cell[][] {
  const criteria = Object.keys(sets[0]?.totals ?? {});
  return [
    ["rank", ...SET_COLUMNS, "optimality", ...totalColumns(criteria)],
    ...sets.map((set, place) => [
      place + 1,
      ...setCells(set, perfect_information),
      optimality,
      ...totalCells(set, criteria),
    ]),
  ];
}

export const totalColumns = (criteria: string[]) =>
  criteria.length ? [...criteria.map((id) => `total ${id}`), "totals_estimated"] : [];

export const totalCells = (set: WithTotals, criteria: string[]): Cell[] =>
  criteria.length ? [...criteria.map((id) => set.totals?.[id]), set.totals_estimated] : [];

/** A row for each strategy. Its acceptability curve follows, with a column for each rate. */
export function costEffectivenessTable(result: ResultOf<"cost_effectiveness">): Cell[][] {
  const { strategies, units, acceptability: curve } = result;
  const criteria = Object.keys(units);
  const rates = curve?.rates.map((rate) => `chance best at ${rate}`) ?? [];
  return [
    ["strategy", "sensors", "policy", "icer", ...totalColumns(criteria), ...rates],
    ...strategies.map((own, place) => [
      place + 1,
      members(own.sensors),
      own.policy,
      own.icer,
      ...totalCells(own, criteria),
      ...(curve?.chances[place] ?? []),
    ]),
  ];
}

export function frontierTable({
  points,
  perfect_information,
  optimality,
}: ResultOf<"frontier">): Cell[][] {
  return [
    [...SET_COLUMNS, "optimality"],
    ...points.map((point) => [...setCells(point, perfect_information), optimality]),
  ];
}

export function sweepTable({ label, values, curves }: ResultOf<"sweep">): Cell[][] {
  return [
    [label, ...curves.map(({ sensors }) => `net of ${members(sensors) || "no sensors"}`)],
    ...values.map((value, at) => [value, ...curves.map(({ net }) => net[at])]),
  ];
}

export function policyTable({ policy }: ResultOf<"solve">): Cell[][] {
  return [
    ["decision", "given", "probability", "option", "expected_utility", "best"],
    ...Object.entries(policy).flatMap(([decision, { rules }]) =>
      rules.flatMap(({ given, probability, action, expected_utilities }) => {
        const situation = members(Object.entries(given).map((finding) => finding.join("=")));
        return Object.entries(expected_utilities).map(([option, utility]) => {
          return [decision, situation, probability, option, utility, option === action];
        });
      }),
    ),
  ];
}
