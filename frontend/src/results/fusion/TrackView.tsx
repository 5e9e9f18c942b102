import { useMemo } from "react";
import { titleOfId } from "../../document/lookup";
import { formatNumber, plural } from "../../ui/format";
import { ResultFrame, WideTable } from "../views/parts";
import type { ViewProps } from "../views/types";
import { stateTitle } from "../views/words";
import { BeliefChart } from "./BeliefChart";

const MOST_CHARTS = 8;
const MOST_CHANGES = 50;

export function TrackView({ result, diagram }: ViewProps<"track">) {
  const { steps, watched } = result;
  // A result that release 0.1.0 stored has no times.
  const times = result.times?.length ? result.times : undefined;
  const histories = useMemo(() => {
    const reported = Object.entries(steps[0]?.posteriors ?? {});
    const wanted = reported.filter(([id]) => watched.includes(id));
    return (wanted.length ? wanted : reported).slice(0, MOST_CHARTS).map(([id, belief]) => ({
      id,
      title: titleOfId(diagram, id),
      first: 1,
      times,
      // Of two states, the second line would only mirror the first.
      states: Object.keys(belief)
        .filter((_, place, all) => all.length !== 2 || place === 0)
        .map((state) => ({
          title: stateTitle(diagram, id, state),
          chances: steps.map(({ posteriors }) => posteriors[id]?.[state] ?? 0),
        })),
    }));
  }, [steps, times, watched, diagram]);
  const changes = useMemo(
    () =>
      steps.flatMap(({ actions, margin }, index) => {
        const all = Object.entries(actions);
        const changed = all.filter(([id, option]) => option !== steps[index - 1]?.actions[id]);
        const lines = changed.map(
          ([id, option]) =>
            (all.length > 1 ? `${titleOfId(diagram, id)}: ` : "") + stateTitle(diagram, id, option),
        );
        return lines.length ? { number: index + 1, margin, lines } : [];
      }),
    [steps, diagram],
  );
  // A step's margin is that of its first decision, which need not be the one that changed.
  const single = Object.keys(steps[0]?.actions ?? {}).length === 1;
  const span = times && times.length > 1 ? `, from ${times[0]} to ${times.at(-1)}` : "";
  return (
    <ResultFrame
      result={{ ...result, summary: `${plural(steps.length, "step")} replayed${span}.` }}
    >
      {histories.map((history) => (
        <div key={history.id}>
          <p className="strong">{history.title}</p>
          <BeliefChart history={history} height={190} />
        </div>
      ))}
      {changes.length > 0 && (
        <WideTable label="Changes of the best action">
          <thead>
            <tr>
              <th>{times ? "From" : "From step"}</th>
              <th>Best action</th>
              {single && <th className="number">Margin then</th>}
            </tr>
          </thead>
          <tbody>
            {changes.slice(0, MOST_CHANGES).map(({ number, lines, margin }) => (
              <tr key={number}>
                <td>{times?.[number - 1] || `${times ? "Step " : ""}${formatNumber(number)}`}</td>
                <td>
                  {lines.map((line) => (
                    <div key={line}>{line}</div>
                  ))}
                </td>
                {single && <td className="number">{formatNumber(margin)}</td>}
              </tr>
            ))}
          </tbody>
        </WideTable>
      )}
      {changes.length > MOST_CHANGES && (
        <p className="quiet">And {plural(changes.length - MOST_CHANGES, "more change")}.</p>
      )}
    </ResultFrame>
  );
}
