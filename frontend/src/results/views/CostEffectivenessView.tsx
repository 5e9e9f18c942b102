/** The efficient strategies: the cost-effectiveness plane, the ICERs and the acceptability curve. */

import { useCallback } from "react";
import type { Schemas } from "../../api/types";
import type { ChartOption } from "../../charts/Chart";
import { formatNumber, formatPercent, plural } from "../../ui/format";
import type { Palette } from "../../ui/palette";
import { Figure } from "./Figure";
import { ResultFrame, SensorChips, Standing, WideTable } from "./parts";
import type { ViewProps } from "./types";
import { criterionName, inMoney, withUnit } from "./units";
import { amounts, setTitle } from "./words";

type Props = ViewProps<"cost_effectiveness">;
type Result = Props["result"];

function rateUnit({ units, effect }: Result): string {
  return `${Object.values(units)[0] ?? ""} per ${units[effect] || effect}`.trim();
}

export function CostEffectivenessView({ result, diagram }: Props) {
  const { acceptability: curve } = result;
  const drawPlane = useCallback(
    (palette: Palette) => planeChart({ result, diagram }, palette),
    [result, diagram],
  );
  return (
    <ResultFrame result={result} withStanding>
      <Figure label="The cost-effectiveness plane" height={220} draw={drawPlane} />
      <div className="row">
        <h3 style={{ marginRight: "auto" }}>Efficient strategies</h3>
        <Standing of={result} />
      </div>
      <Strategies result={result} diagram={diagram} />
      <p className="quiet">
        An incremental cost-effectiveness ratio (ICER) is the extra cost of each extra unit of
        effect, over the strategy above. A strategy is best from its own ICER up to the next.
      </p>
      {curve && <Acceptability result={result} curve={curve} />}
    </ResultFrame>
  );
}

function Strategies({ result, diagram }: Props) {
  const { strategies, best } = result;
  const criteria = Object.keys(result.units).map((id) => {
    const sizes = strategies.map(({ totals }) => Math.abs(totals[id] ?? 0));
    return { id, amount: amounts(Math.max(...sizes)) };
  });
  return (
    <WideTable label="Efficient strategies">
      <thead>
        <tr>
          <th className="number narrow">#</th>
          <th>Strategy</th>
          {criteria.map(({ id }) => (
            <th key={id} className="number narrow">
              {criterionName(id, diagram)}
            </th>
          ))}
          <th className="number narrow" title={rateUnit(result)}>
            ICER
          </th>
        </tr>
      </thead>
      <tbody>
        {strategies.map(({ sensors, policy, totals, effect, icer }, place) => (
          <tr key={effect} className={place === best ? "chosen" : undefined}>
            <td className="number quiet">{place + 1}</td>
            <th scope="row">
              <SensorChips diagram={diagram} sensors={sensors} most={8} />
              <div className="quiet">{policy}</div>
            </th>
            {criteria.map(({ id, amount }) => (
              <td key={id} className="number">
                {amount(totals[id] ?? 0)}
              </td>
            ))}
            <td className="number strong">{icer === null ? "–" : formatNumber(icer)}</td>
          </tr>
        ))}
      </tbody>
    </WideTable>
  );
}

function planeChart({ result, diagram }: Props, palette: Palette): ChartOption {
  const { strategies, best, effect } = result;
  // Where less of the criterion is better, the effect is its total with the sign turned.
  const isTurned = strategies.some((own) => own.effect !== own.totals[effect]);
  const effectName = `${isTurned ? "− " : ""}${criterionName(effect, diagram)}`;
  return {
    grid: { top: 24 },
    tooltip: {
      formatter: (hovered) => {
        const own = strategies[[hovered].flat()[0]?.dataIndex ?? 0];
        if (!own) return "";
        const figures = `Cost ${formatNumber(own.cost)}\n${effectName} ${formatNumber(own.effect)}`;
        return `${setTitle(diagram, own.sensors, 4)}\n${figures}`;
      },
    },
    xAxis: { type: "value", name: effectName, scale: true, splitLine: { show: false } },
    yAxis: { type: "value", name: inMoney("Cost", diagram), scale: true },
    series: {
      type: "line",
      symbol: "circle",
      showAllSymbol: true,
      lineStyle: { color: palette.arc },
      label: { show: true, color: palette.text, formatter: ({ dataIndex }) => `${dataIndex + 1}` },
      labelLayout: { hideOverlap: true },
      data: strategies.map((own, place) => ({
        value: [own.effect, own.cost],
        symbolSize: place === best ? 14 : 9,
        itemStyle: { color: palette.series[place % palette.series.length] },
      })),
    },
  };
}

function Acceptability({
  result,
  curve,
}: {
  result: Result;
  curve: Schemas["AcceptabilityCurve"];
}) {
  const draw = useCallback(
    (palette: Palette): ChartOption => ({
      legend: {},
      grid: { top: 44 },
      tooltip: { trigger: "axis", valueFormatter: (chance) => formatPercent(Number(chance), 0) },
      xAxis: {
        type: "value",
        name: withUnit("Willingness to pay", rateUnit(result)),
        max: "dataMax",
        splitLine: { show: false },
      },
      yAxis: {
        type: "value",
        name: "Chance of being best",
        max: 1,
        interval: 0.25,
        axisLabel: { formatter: (chance: number) => formatPercent(chance, 0) },
      },
      series: curve.chances.map((chances, place) => ({
        name: curve.chances.length > 4 ? `${place + 1}` : `Strategy ${place + 1}`,
        type: "line",
        symbol: "none",
        data: curve.rates.map((rate, at) => [rate, chances[at] ?? 0]),
        markLine: {
          silent: true,
          symbol: "none",
          lineStyle: { color: palette.arc, type: "dashed" },
          label: { color: palette.dimmed, formatter: "Your rate" },
          data: place === result.best && result.rate !== null ? [{ xAxis: result.rate }] : [],
        },
      })),
    }),
    [result, curve],
  );
  return (
    <>
      <h3>Acceptability curve</h3>
      <Figure label="Each strategy's chance of being best at each rate" height={220} draw={draw} />
      <p className="quiet">
        From {plural(curve.draws, "draw")} of the parameters, so each chance is within about{" "}
        {formatNumber(100 * curve.margin, 1)} points. Only the efficient strategies compete.
      </p>
    </>
  );
}
