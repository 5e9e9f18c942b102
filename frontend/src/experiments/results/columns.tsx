/** The columns of an experiment's table: what each shows, and how it sorts. */

import { Anchor, Badge, Group, Text } from "@mantine/core";
import type { ReactNode } from "react";
import type { Diagram } from "../../document/types";
import { StateBadge } from "../../jobs/StateBadge";
import { amounts, setTitle } from "../../results/views/words";
import { formatNumber } from "../../ui/format";
import type { Experiment, ResultRow } from "../types";
import type { Dimension } from "./dimensions";
import { valueName } from "./plots";

const collator = new Intl.Collator("en", { numeric: true });

interface Column {
  label: string;
  sortKey: (row: ResultRow) => number | string | undefined;
  cell: (row: ResultRow) => ReactNode;
  right?: boolean;
}

export interface TableProps {
  analysis: Experiment["analysis"];
  rows: ResultRow[];
  dimensions: Dimension[];
  diagram: Diagram;
  onOpen: (row: ResultRow) => void;
}

/** How far an answer can be trusted, and the colour that says so. */
function standing({ answer }: ResultRow): [string, string] | undefined {
  if (!answer) return undefined;
  if (answer.optimality === "unproven") {
    return [answer.cut_short ? "Not proven · Stopped early" : "Not proven", "yellow"];
  }
  if (answer.cut_short) return ["Stopped early", "yellow"];
  if (answer.optimality === "confident") return ["95% confident", "yellow"];
  if (answer.method !== "exact") return ["Estimated", "yellow"];
  return [answer.optimality ? "Proven" : "Exact", "green"];
}

function margin({ answer }: ResultRow): string {
  if (!answer || answer.method === "exact") return "";
  const [low, high] = answer.net_interval ?? [];
  return low === undefined || high === undefined
    ? " approx."
    : ` ± ${formatNumber(Math.max(high - answer.net, answer.net - low), 2)}`;
}

export function columnsOf({ analysis, rows, dimensions, diagram, onOpen }: TableProps): Column[] {
  const amount = amounts(rows.reduce((most, { answer }) => Math.max(most, answer?.gross ?? 0), 0));
  const figure = (
    label: string,
    field: "net" | "gross" | "cost",
    format: (value: number) => string,
  ): Column => ({
    label,
    right: true,
    sortKey: ({ answer }) => answer?.[field],
    cell: (row) => row.answer && format(row.answer[field]) + (field === "net" ? margin(row) : ""),
  });
  const sensors = ({ answer }: ResultRow) =>
    answer ? setTitle(diagram, answer.sensors, 8) : undefined;
  return [
    {
      label: "Job",
      sortKey: ({ number }) => number,
      cell: (row) => (
        <Anchor
          component="button"
          size="sm"
          pr="sm"
          aria-label={`Open job ${row.number}`}
          onClick={() => onOpen(row)}
        >
          {row.number}
        </Anchor>
      ),
    },
    // A set that was given is shown once, where a chosen one would be.
    ...dimensions
      .filter(({ key }) => key !== "sensors")
      .map(
        ({ label, of, text }): Column => ({
          label,
          sortKey: (row) => (typeof of(row) === "number" ? Number(of(row)) : text(row)),
          cell: text,
        }),
      ),
    {
      label: { select: "Best set", voi: "Sensors", plan: "Reads first" }[analysis],
      sortKey: sensors,
      cell: (row) => (
        <Text size="sm" miw={180} c={row.error ? "var(--af-bad)" : undefined} lineClamp={3}>
          {row.error ?? sensors(row)}
        </Text>
      ),
    },
    figure(valueName(rows), "net", amount),
    figure("Gross", "gross", amount),
    figure("Cost", "cost", formatNumber),
    {
      label: "Status",
      sortKey: (row) => `${row.state} ${standing(row)?.[0]}`,
      cell(row) {
        const [text, color] = standing(row) ?? [];
        return (
          <Group gap={6} wrap="nowrap">
            {text ? (
              <Badge color={color} miw="max-content">
                {text}
              </Badge>
            ) : (
              <StateBadge state={row.state} />
            )}
            {row.reused && (
              <Text size="xs" c="dimmed">
                reused
              </Text>
            )}
          </Group>
        );
      },
    },
  ];
}

export function sorted(rows: ResultRow[], { sortKey }: Column, sign: number): ResultRow[] {
  const keyed = rows.map((row) => ({ row, key: sortKey(row) }));
  keyed.sort(({ key: a }, { key: b }) => {
    // Rows with no answer stay at the end, whichever way the rest run.
    if (a === undefined || b === undefined)
      return Number(a === undefined) - Number(b === undefined);
    if (typeof a !== typeof b) return typeof a === "number" ? -sign : sign;
    return sign * (typeof a === "number" ? a - Number(b) : collator.compare(a, String(b)));
  });
  return keyed.map(({ row }) => row);
}
