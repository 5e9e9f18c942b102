import { type ReactNode, useCallback } from "react";
import type { ChartOption } from "../../charts/Chart";
import { formatNumber, plural } from "../../ui/format";
import type { Palette } from "../../ui/palette";
import { Figure } from "./Figure";
import { bestTitle, Disclosure, ResultFrame, SetCard, Standing } from "./parts";
import { SetTable } from "./SetTable";
import type { Choice, SetValue, ViewProps } from "./types";
import { inMoney, valueName } from "./units";
import { setTitle } from "./words";

interface Props extends ViewProps<"frontier">, Choice {
  budget?: number;
  /** The control for the budget, shown under the chart. */
  slider?: ReactNode;
}

/** Points come cheapest first, so a tie goes to the cheaper one. */
export function bestWithin(points: SetValue[], budget: number): SetValue | undefined {
  const affordable = points.filter(({ cost }) => cost <= budget * (1 + 1e-12));
  const most = Math.max(...affordable.map(({ net }) => net));
  return affordable.find(({ net }) => net === most);
}

export function FrontierView({ result, diagram, budget, slider, ...choice }: Props) {
  const { points, near_ties } = result;
  const picked = (budget !== undefined && bestWithin(points, budget)) || result.best;
  const draw = useCallback(
    (palette: Palette) => frontierChart({ result, diagram, budget }, picked, palette),
    [result, diagram, budget, picked],
  );
  const table = { diagram, of: result, ...choice };
  return (
    <ResultFrame result={result} withStanding>
      <Figure
        label="The most value that can be had at each cost"
        height={230}
        draw={draw}
        onClick={({ componentType, dataIndex }) => {
          const point = componentType === "series" && points[dataIndex];
          if (point) choice.onChoose?.(point.sensors);
        }}
      />
      {slider}
      <SetCard
        title={budget === undefined ? bestTitle(result) : `Best within ${formatNumber(budget)}`}
        diagram={diagram}
        value={picked}
        of={result}
      >
        <Standing of={result} />
      </SetCard>
      {near_ties.length > 0 && (
        <>
          <h3>Almost as good as the best</h3>
          <SetTable
            label="Near-ties"
            sets={near_ties}
            like={{ name: "Best", sensors: result.best.sensors }}
            {...table}
          />
        </>
      )}
      <Disclosure label={`The ${plural(points.length, "set")} on the frontier`}>
        <SetTable label="Sets on the frontier" sets={points} {...table} />
      </Disclosure>
    </ResultFrame>
  );
}

function frontierChart(
  { result, diagram, budget }: Props,
  picked: SetValue,
  palette: Palette,
): ChartOption {
  const { points, unit, perfect_information } = result;
  const line = (name: string, figure: "gross" | "net") => ({
    name,
    type: "line" as const,
    symbol: "circle",
    symbolSize: points.length > 40 ? 4 : 6,
    showAllSymbol: true,
    data: points.map((point) => [point.cost, point[figure]]),
  });
  const ring = {
    silent: true,
    symbol: "circle",
    symbolSize: 15,
    itemStyle: { color: "transparent", borderColor: palette.text, borderWidth: 2 },
    data: [{ name: "Chosen", coord: [picked.cost, picked.net] }],
  };
  const guides = {
    silent: true,
    symbol: "none",
    lineStyle: { color: palette.arc, type: "dashed" as const },
    label: { color: palette.dimmed, formatter: "{b}", position: "insideStartTop" as const },
    data: [
      { name: "Perfect information", yAxis: perfect_information },
      ...(budget === undefined ? [] : [{ xAxis: budget, label: { show: false } }]),
    ],
  };
  // A ceiling far above the frontier would flatten it, and is left out of view.
  const highest = points.at(-1)?.gross ?? 0;
  const top = 1.12 * (perfect_information < 2 * highest ? perfect_information : highest) || 1;
  const gross = {
    ...line(inMoney("Gross value", diagram), "gross"),
    step: "end" as const,
    markLine: guides,
  };
  return {
    legend: {},
    tooltip: {
      trigger: "axis",
      formatter: (hovered) => {
        const point = points[[hovered].flat()[0]?.dataIndex ?? 0] ?? picked;
        const value = `${valueName(unit, diagram)} ${formatNumber(point.net)}`;
        return `${setTitle(diagram, point.sensors, 4)}\nCost ${formatNumber(point.cost)}\n${value}`;
      },
    },
    xAxis: {
      type: "value",
      name: inMoney("Cost", diagram),
      max: "dataMax",
      splitLine: { show: false },
    },
    yAxis: { type: "value", max: top, axisLabel: { showMaxLabel: false } },
    series:
      unit === "utility"
        ? [gross, { ...line(valueName(unit, diagram), "net"), markPoint: ring }]
        : [{ ...gross, name: valueName(unit, diagram), markPoint: ring }],
  };
}
