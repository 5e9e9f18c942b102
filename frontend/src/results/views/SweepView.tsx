import { useCallback } from "react";
import type { ChartOption } from "../../charts/Chart";
import { formatNumber } from "../../ui/format";
import type { Palette } from "../../ui/palette";
import { Figure } from "./Figure";
import { ProofBadge, ResultFrame } from "./parts";
import { SetRow } from "./SetTable";
import { SweepMapView } from "./SweepMapView";
import type { Choice, ViewProps } from "./types";
import { valueName } from "./units";
import { sameSet, setTitle } from "./words";

type Props = ViewProps<"sweep">;

/** Sets go by letters in the chart, where their members' names would not fit. */
const letter = (place: number) =>
  String.fromCharCode(65 + (place % 26)) + (Math.floor(place / 26) || "");

export function SweepView({ result, diagram, ...choice }: Props & Choice) {
  const { ranges, curves, current, label } = result;
  const draw = useCallback(
    (palette: Palette) => sweepChart({ result, diagram }, palette),
    [result, diagram],
  );
  const lineOf = (sensors: string[]) =>
    letter(curves.findIndex((curve) => sameSet(curve.sensors, sensors)));
  return (
    <ResultFrame result={result}>
      {result.map && (
        <SweepMapView map={result.map} across={result} diagram={diagram} {...choice} />
      )}
      <Figure label={`The value of the leading sets against ${label}`} height={230} draw={draw} />
      <table aria-label="Where each set is best">
        <thead>
          <tr>
            <th className="narrow">Line</th>
            <th>Best set</th>
            <th className="number narrow">From</th>
            <th className="number narrow">To</th>
          </tr>
        </thead>
        <tbody>
          {ranges.map(({ low, high, sensors }, place) => {
            const previous = ranges[place - 1]?.sensors;
            const now = low <= current && current <= high;
            const figure = now ? "number strong" : "number";
            return (
              <SetRow
                key={`${low} ${high}`}
                diagram={diagram}
                sensors={sensors}
                like={previous && !now ? { name: lineOf(previous), sensors: previous } : undefined}
                before={<td className="strong">{lineOf(sensors)}</td>}
                {...choice}
              >
                <td className={figure}>{formatNumber(low)}</td>
                <td className={figure}>{formatNumber(high)}</td>
              </SetRow>
            );
          })}
        </tbody>
      </table>
      <div className="row">
        <span className={result.estimated ? "badge doubt" : "badge good"}>
          {result.estimated ? "Estimated" : "Exact"}
        </span>
        <ProofBadge optimality={result.optimality} />
      </div>
    </ResultFrame>
  );
}

function sweepChart({ result, diagram }: Props, palette: Palette): ChartOption {
  const { values, curves, ranges, current, label, unit } = result;
  const leading = curves.map(({ sensors, net }) =>
    values.map((value, at) => {
      const leads = ranges.some(
        (range) => sameSet(range.sensors, sensors) && range.low <= value && value <= range.high,
      );
      return leads ? (net[at] ?? null) : null;
    }),
  );
  // Sets fall far behind outside their ranges; the lead is what the scale should show.
  const leads = leading.flat().filter((net) => net !== null);
  const [least, most] = [Math.min(...leads), Math.max(...leads)];
  const room = 0.15 * (most - least || Math.abs(most) || 1);
  const line = (place: number, nets: (number | null)[]) => ({
    type: "line" as const,
    showSymbol: false,
    color: palette.series[place % palette.series.length],
    data: values.map((value, at) => [value, nets[at] ?? null]),
  });
  const now = {
    silent: true,
    symbol: "none",
    lineStyle: { color: palette.text, type: "dashed" as const },
    label: { color: palette.text, formatter: "now" },
    data: [{ xAxis: current }],
  };
  return {
    grid: { top: 22 },
    tooltip: {
      trigger: "axis",
      formatter: (hovered) => {
        const at = [hovered].flat()[0]?.dataIndex ?? 0;
        const place = leading.findIndex((nets) => nets[at] !== null);
        const best = setTitle(diagram, curves[place]?.sensors ?? [], 4);
        const value = `${valueName(unit, diagram)} ${formatNumber(leading[place]?.[at])}`;
        return `At ${formatNumber(values[at])}: ${best}\n${value}`;
      },
    },
    xAxis: {
      type: "value",
      name: label,
      nameTruncate: { maxWidth: 380 },
      min: "dataMin",
      max: "dataMax",
      splitLine: { show: false },
    },
    yAxis: {
      type: "value",
      name: valueName(unit, diagram),
      min: least - room,
      max: most + room,
      axisLabel: { showMinLabel: false, showMaxLabel: false },
    },
    series: curves.flatMap(({ net }, place) => {
      const own = leading[place] ?? [];
      const held = own.flatMap((value, at) => (value === null ? [] : [[values[at] ?? 0, value]]));
      const middle = held[Math.floor((held.length - 1) / 2)] ?? [];
      const name = { color: palette.text, position: "top" as const, formatter: letter(place) };
      return [
        { ...line(place, net), lineStyle: { width: 1, opacity: 0.35 } },
        {
          ...line(place, own),
          lineStyle: { width: 3 },
          markPoint: {
            silent: true,
            symbolSize: 0,
            label: name,
            data: [{ name: "", coord: middle }],
          },
          markLine: place === 0 ? now : undefined,
        },
      ];
    }),
  };
}
