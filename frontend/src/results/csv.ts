/** Each result as the rows of a spreadsheet, with ids and unrounded figures. */

import type { ResultOf } from "../api/types";
import type { Cell } from "../ui/download";
import { FUSION_TABLES } from "./fusion/csv";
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
function fields<Item>(items: Item[], columns: (keyof Item & string)[]): Cell[][] {
  const cell = (value: unknown) => (Array.isArray(value) ? members(value) : (value as Cell));
  return [columns, ...items.map((item) => columns.map((column) => cell(item[column])))];
}

const TABLES = {
  ...FUSION_TABLES,
  select: ({ sets, perfect_information, optimality }: ResultOf<"select">) => [
    ["rank", ...SET_COLUMNS, "optimality"],
    ...sets.map((set, place) => [place + 1, ...setCells(set, perfect_information), optimality]),
  ],
  frontier: ({ points, perfect_information, optimality }: ResultOf<"frontier">) => [
    [...SET_COLUMNS, "optimality"],
    ...points.map((point) => [...setCells(point, perfect_information), optimality]),
  ],
  explain: ({ members }: ResultOf<"explain">) =>
    fields(members, ["sensor", "cost", "alone", "loss_if_dropped", "break_even_price", "method"]),
  sweep: ({ label, values, curves }: ResultOf<"sweep">) => [
    [label, ...curves.map(({ sensors }) => `net of ${members(sensors) || "no sensors"}`)],
    ...values.map((value, at) => [value, ...curves.map(({ net }) => net[at])]),
  ],
  tornado: ({ bars }: ResultOf<"tornado">) =>
    fields(bars, ["label", "current", "low", "high", "net_at_low", "net_at_high"]),
  uncertainty: ({ sets }: ResultOf<"uncertainty">) =>
    fields(sets, ["sensors", "chance_best", "expected_regret", "mean_net", "net"]),
  solve: ({ policy }: ResultOf<"solve">) => [
    ["decision", "given", "probability", "option", "expected_utility", "best"],
    ...Object.entries(policy).flatMap(([decision, { rules }]) =>
      rules.flatMap(({ given, probability, action, expected_utilities }) => {
        const situation = members(Object.entries(given).map((finding) => finding.join("=")));
        return Object.entries(expected_utilities).map(([option, utility]) => {
          return [decision, situation, probability, option, utility, option === action];
        });
      }),
    ),
  ],
};

export type Tabulated = keyof typeof TABLES;

export function tabulate<A extends Tabulated>(analysis: A, result: ResultOf<A>): Cell[][] {
  const tables: { [Name in Tabulated]: (result: ResultOf<Name>) => Cell[][] } = TABLES;
  return tables[analysis](result);
}
