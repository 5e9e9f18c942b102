import { formatPercent, plural } from "../../ui/format";
import { ResultFrame, Share, Standing } from "./parts";
import { SetRow } from "./SetTable";
import type { Choice, ViewProps } from "./types";
import { amounts, setKey } from "./words";

export function UncertaintyView({ result, diagram, ...choice }: ViewProps<"uncertainty"> & Choice) {
  const { sets, draws, margin, uncertain, parameters = [] } = result;
  const counts = Object.entries({ parameter: parameters, table: uncertain });
  const drawn = counts.flatMap(([noun, own]) => (own.length > 0 ? plural(own.length, noun) : []));
  const numbers = parameters.length > 0 ? "numbers" : "tables";
  // Only a result that release 0.1.0 stored has no list of parameters.
  const policies = result.parameters
    ? `Each set keeps the policy that is best for the ${numbers} as they stand.`
    : "Version 0.1.0 gave each draw a policy of its own, which overrates the sets. Run this again.";
  const amount = amounts(Math.max(...sets.flatMap((set) => set.net_range.map(Math.abs))));
  const like = { name: "First", sensors: sets[0]?.sensors ?? [] };
  return (
    <ResultFrame result={result} withStanding>
      <div className="row">
        <span className="badge doubt">Estimated</span>
        <Standing
          of={{ ...result, optimality: result.optimality === "unproven" ? "unproven" : undefined }}
        />
      </div>
      <table aria-label="Each set's chance of being best">
        <thead>
          <tr>
            <th>Sensors</th>
            <th className="number narrow">Chance best</th>
            <th className="number narrow">Expected regret</th>
            <th className="number narrow">Mean value (90% range)</th>
          </tr>
        </thead>
        <tbody>
          {sets.map(({ sensors, chance_best, expected_regret, mean_net, net_range }) => (
            <SetRow
              key={setKey(sensors)}
              diagram={diagram}
              sensors={sensors}
              like={like}
              {...choice}
            >
              <td className="number strong">
                <Share share={chance_best} />
              </td>
              <td className="number">{amount(expected_regret)}</td>
              <td className="number">
                {amount(mean_net)}
                <div className="quiet">{net_range.map(amount).join(" to ")}</div>
              </td>
            </SetRow>
          ))}
        </tbody>
      </table>
      <p className="quiet">
        Estimated from {plural(draws, "draw")} of {drawn.join(" and ") || "0 tables"}; chances are
        good to ± {formatPercent(margin, 0)}. Regret is the value given up, on average, by choosing
        a set over the best one for the true {numbers}. {policies}
      </p>
    </ResultFrame>
  );
}
