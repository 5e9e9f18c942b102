/** One source's held-out score and stability, over a shared axis of weight. */

import type { ResultOf } from "../../api/types";
import type { ChartOption } from "../../charts/Chart";
import { formatNumber } from "../../ui/format";
import type { Palette } from "../../ui/palette";

/** A logarithmic axis on which a weight of 0 has a place. */
const along = (weight: number) => Math.log10(1 + weight);
const weightAt = (x: number) => formatNumber(Number((10 ** x - 1).toPrecision(4)));

export function weightChart(result: ResultOf<"learn">, source: string, palette: Palette) {
  const own = <Item extends { source: string }>(items: Item[]) =>
    items.filter((item) => item.source === source);
  const use = result.sources.find(({ name }) => name === source);
  const [full, chosen] = [use?.incomplete_rows ?? 0, use?.weight ?? 0];
  const path = own(result.path);
  const stable = path.filter((point) => !point.past_critical);
  const margins = (points: typeof path) =>
    points.map((p) => [along(p.weight), Math.min(p.margin, 1)]);
  const scores = own(result.scores).map((score) => [along(score.weight), score.log_loss]);

  const titles = [
    ...(scores.length ? ["Held-out log loss (lower is better)"] : []),
    "Stability margin",
  ];
  const last = titles.length - 1;
  const decades = Array.from({ length: Math.floor(Math.log10(full)) + 1 }, (_, n) => 10 ** n);
  const ticks = [0, ...decades].map(along);
  const onLast = { xAxisIndex: last, yAxisIndex: last };
  const chosenLine = (labelled: boolean) => ({
    silent: true,
    symbol: "none",
    lineStyle: { color: palette.good, type: "solid" as const, width: 1.5 },
    label: {
      show: labelled,
      formatter: `Chosen: ${formatNumber(chosen, 3)}`,
      color: palette.good,
      position: "insideEndTop" as const,
      rotate: 0,
      align: along(chosen) > along(full) / 2 ? ("right" as const) : ("left" as const),
      verticalAlign: "top" as const,
      padding: [4, 6],
    },
    data: [{ xAxis: along(chosen) }],
  });

  const option: ChartOption = {
    grid: titles.map((_, row) => ({
      left: 44,
      right: 16,
      top: 28 + 140 * row,
      height: 100,
      outerBoundsMode: "none",
    })),
    tooltip: {
      trigger: "item",
      formatter: (point) => {
        const { seriesName, name, value } = point as unknown as {
          seriesName: string;
          name: string;
          value: [number, number];
        };
        return `${name || seriesName}: ${formatNumber(value[1], 3)}\nWeight: ${weightAt(value[0])}`;
      },
    },
    xAxis: titles.map((_, row) => ({
      gridIndex: row,
      min: 0,
      max: along(full),
      name: row === last ? "Weight: the incomplete rows count as" : undefined,
      axisLine: { onZero: false },
      axisTick: { customValues: ticks },
      splitLine: { show: false },
      axisLabel: { show: row === last, customValues: ticks, formatter: weightAt },
    })),
    yAxis: titles.map((name, row) => ({
      gridIndex: row,
      name,
      scale: row !== last,
      max: row === last ? 1 : undefined,
      splitNumber: 3,
      nameLocation: "end",
      nameGap: 12,
      nameTextStyle: { align: "left", padding: [0, 0, 0, -40] },
    })),
    series: [
      ...(scores.length
        ? [
            {
              type: "line" as const,
              name: "Log loss",
              data: scores,
              color: palette.series[0],
              symbolSize: 6,
              markLine: chosenLine(true),
            },
          ]
        : []),
      {
        ...onLast,
        type: "line",
        name: "Margin",
        data: margins(stable),
        color: palette.series[3],
        symbolSize: 4,
        markLine: chosenLine(scores.length === 0),
      },
      {
        ...onLast,
        type: "line",
        name: "Margin past the critical point",
        data: margins(path.slice(stable.length - 1)),
        color: palette.arc,
        showSymbol: false,
        lineStyle: { type: "dashed", width: 1.5 },
      },
      {
        ...onLast,
        type: "scatter",
        name: "Critical points",
        symbol: "diamond",
        symbolSize: 12,
        color: palette.bad,
        z: 5,
        data: own(result.critical_points).map(({ kind, weight }) => ({
          name: kind === "fold" ? "Fold, margin" : "Branch point, margin",
          value: [along(weight), path.find((point) => point.weight === weight)?.margin ?? 0],
        })),
      },
    ],
  };
  return { option, height: 140 * titles.length + 36 };
}
