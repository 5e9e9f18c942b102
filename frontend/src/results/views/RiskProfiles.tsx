/** The distribution of the total payoff, with and without a set. */

import { useCallback } from "react";
import type { Schemas } from "../../api/types";
import type { ChartOption } from "../../charts/Chart";
import type { Diagram } from "../../document/types";
import { formatNumber, formatPercent } from "../../ui/format";
import { Figure } from "./Figure";
import { WideTable } from "./parts";
import { inMoney } from "./units";
import { amounts } from "./words";

type Profile = Schemas["RiskProfile"];

interface Props {
  risk: Schemas["RiskProfiles"];
  diagram: Diagram;
  /** The payoffs are money, and the sensors' cost has been taken off them. */
  priced: boolean;
}

const named = (risk: Props["risk"]) =>
  Object.entries({ "With the set": risk.with_set, "Without it": risk.without });

export function RiskProfiles({ risk, diagram, priced }: Props) {
  const profiles = named(risk);
  const axis = priced ? inMoney("Total payoff after costs", diagram) : "Total payoff";
  const draw = useCallback(() => cumulativeChart(risk, axis), [risk, axis]);
  const amount = amounts(Math.max(...profiles.flatMap(([, own]) => [own.best, -own.worst])));
  return (
    <>
      <h3>Risk profile{profiles.some(([, own]) => own.estimated) && " (estimated)"}</h3>
      <Figure label="The chance of each total payoff or less" height={190} draw={draw} />
      <WideTable label="Risk with and without the set">
        <thead>
          <tr>
            <td />
            <th className="number">Mean</th>
            <th className="number">Worst</th>
            <th className="number">Best</th>
            <th className="number" title="The chance that the total payoff is below 0">
              Chance of a loss
            </th>
          </tr>
        </thead>
        <tbody>
          {profiles.map(([name, own]) => (
            <tr key={name}>
              <th scope="row">{name}</th>
              <td className="number">{amount(own.mean)}</td>
              <td className="number">{amount(own.worst)}</td>
              <td className="number">{amount(own.best)}</td>
              <td className="number strong">{formatPercent(own.chance_of_loss)}</td>
            </tr>
          ))}
        </tbody>
      </WideTable>
    </>
  );
}

/** The corners of the cumulative distribution, drawn from `low` to `high`. */
function staircase({ payoffs, chances }: Profile, low: number, high: number): number[][] {
  let below = 0;
  const steps = payoffs.map((payoff, place) => {
    below += chances[place] ?? 0;
    return [payoff, Math.min(below, 1)];
  });
  return [[low, 0], ...steps, [high, 1]];
}

function cumulativeChart(risk: Props["risk"], axis: string): ChartOption {
  const profiles = named(risk);
  const payoffs = profiles.flatMap(([, own]) => own.payoffs);
  const [least, most] = [Math.min(...payoffs), Math.max(...payoffs)];
  const margin = 0.04 * (most - least) || 1;
  const [min, max] = [least - margin, most + margin];
  return {
    legend: {},
    tooltip: { trigger: "axis", valueFormatter: (chance) => formatPercent(Number(chance)) },
    xAxis: {
      type: "value",
      name: axis,
      min,
      max,
      axisLabel: {
        formatter: (x: number) => formatNumber(x),
        showMinLabel: false,
        showMaxLabel: false,
      },
      splitLine: { show: false },
    },
    yAxis: {
      type: "value",
      name: "Chance of this or less",
      nameGap: 40,
      max: 1,
      interval: 0.25,
      axisLine: { onZero: false },
      axisLabel: { formatter: (chance: number) => formatPercent(chance, 0) },
    },
    series: profiles.map(([name, own], place) => ({
      name,
      type: "line",
      step: "end",
      symbol: "none",
      lineStyle: { type: place ? "dashed" : "solid" },
      data: staircase(own, min, max),
    })),
  };
}
