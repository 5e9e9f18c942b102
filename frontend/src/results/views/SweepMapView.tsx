import { useCallback } from "react";
import type { Schemas } from "../../api/types";
import type { ChartOption } from "../../charts/Chart";
import type { Diagram } from "../../document/types";
import { formatNumber, formatPercent } from "../../ui/format";
import type { Palette } from "../../ui/palette";
import { Figure } from "./Figure";
import { SetRow } from "./SetTable";
import type { Choice } from "./types";
import { setKey, setTitle } from "./words";

const MOST_LABELS = 6;

interface Props {
  map: Schemas["SweepMap"];
  /** The swept number, which runs across. */
  across: { label: string; current: number };
  diagram: Diagram;
}

/** The best set at each pair of values of two numbers. Regions go by numbers, and lines by letters. */
export function SweepMapView({ map, across, diagram, ...choice }: Props & Choice) {
  const { label, current } = across;
  const draw = useCallback(
    (palette: Palette) => mapChart({ map, across: { label, current }, diagram }, palette),
    [map, label, current, diagram],
  );
  const cells = map.best.flat();
  return (
    <>
      <Figure label={`The best set by ${label} and ${map.label}`} height={300} draw={draw} />
      <table aria-label="The regions of the map">
        <thead>
          <tr>
            <th className="narrow">Region</th>
            <th>Best set</th>
            <th className="number narrow">Area</th>
          </tr>
        </thead>
        <tbody>
          {map.sets.map((sensors, place) => (
            <SetRow
              key={setKey(sensors)}
              diagram={diagram}
              sensors={sensors}
              before={<td className="strong">{place + 1}</td>}
              {...choice}
            >
              <td className="number">
                {formatPercent(cells.filter((best) => best === place).length / cells.length, 0)}
              </td>
            </SetRow>
          ))}
        </tbody>
      </table>
      <p className="quiet">
        {cells.includes(null) && "The blank parts have no answer. "}
        In the chart below, the second number stays at {formatNumber(map.current)}.
      </p>
    </>
  );
}

/** The place of the value that is nearest to `wanted`; undefined if it lies outside them. */
function nearest(values: number[], wanted: number): number | undefined {
  if (wanted < Math.min(...values) || wanted > Math.max(...values)) return undefined;
  const gaps = values.map((value) => Math.abs(value - wanted));
  return gaps.indexOf(Math.min(...gaps));
}

/** The cell of a region that is nearest to its centre of gravity, which may lie outside it. */
function middleOf(cells: number[][]): number[] {
  const mean = (axis: number) =>
    cells.reduce((total, cell) => total + (cell[axis] ?? 0), 0) / cells.length;
  const [across, up] = [mean(0), mean(1)];
  const gaps = cells.map(([x = 0, y = 0]) => Math.hypot(x - across, y - up));
  return cells[gaps.indexOf(Math.min(...gaps))] ?? [];
}

function mapChart({ map, across, diagram }: Props, palette: Palette): ChartOption {
  const { x, y, sets, best } = map;
  const cells = best.flatMap((row, up) =>
    row.flatMap((place, along) => (place === null ? [] : [[along, up, place]])),
  );
  const axis = (name: string, values: number[]) => ({
    type: "category" as const,
    name,
    nameTruncate: { maxWidth: 380 },
    axisLabel: { interval: Math.ceil(values.length / MOST_LABELS) - 1 },
    data: values.map((value) => formatNumber(value, 3)),
  });
  const regions = sets.map((_, place) => ({
    name: String(place + 1),
    coord: middleOf(cells.filter((cell) => cell[2] === place)).slice(0, 2),
  }));
  const now = [nearest(x, across.current), nearest(y, map.current)].filter(
    (at) => at !== undefined,
  );
  const today = {
    name: "now",
    coord: now,
    symbolSize: 7,
    itemStyle: { color: palette.text },
    label: { position: "right" as const, fontWeight: 400 as const },
  };
  return {
    grid: { top: 22 },
    tooltip: {
      formatter: (hovered) => {
        const [along = 0, up = 0, place = 0] = cells[[hovered].flat()[0]?.dataIndex ?? 0] ?? [];
        const where = `${formatNumber(x[along])} and ${formatNumber(y[up])}`;
        return `At ${where}: ${setTitle(diagram, sets[place] ?? [], 4)}`;
      },
    },
    xAxis: axis(across.label, x),
    yAxis: axis(map.label, y),
    visualMap: {
      type: "piecewise",
      show: false,
      pieces: sets.map((_, value) => ({
        value,
        color: palette.series[value % palette.series.length],
        opacity: 0.55,
      })),
    },
    series: [
      {
        type: "heatmap",
        data: cells,
        progressive: 0,
        markPoint: {
          silent: true,
          symbol: "circle",
          symbolSize: 20,
          itemStyle: { color: palette.surface },
          label: { color: palette.text, fontWeight: 600, formatter: "{b}" },
          data: now.length === 2 ? [...regions, today] : regions,
        },
      },
    ],
  };
}
