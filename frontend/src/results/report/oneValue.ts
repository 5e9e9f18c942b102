/**
 * Gives each set one value throughout a report.
 *
 * Every analysis estimates a large set with draws of its own, so two of them differ within their
 * margins. A reader should not have to wonder which is meant: the ranking's estimate stands.
 */

import type { SetValue } from "../views/types";
import { setKey } from "../views/words";
import type { ReportContent } from "./Report";

export function withOneValueForEachSet(content: ReportContent): ReportContent {
  const { ranking, explanation, frontier, tornado, plan } = content;
  const firstSeen = new Map<string, SetValue>();

  function settled<Value extends SetValue>(value: Value): Value {
    const first = firstSeen.get(setKey(value.sensors)) ?? value;
    firstSeen.set(setKey(value.sensors), first);
    const { gross, net, method, interval } = first;
    return { ...value, gross, net, method, interval };
  }

  /** A summary that quotes an estimate which has been replaced is left out. */
  function summaryOf(summary: string, ...quoted: SetValue[]): string {
    const stands = (value: SetValue) => {
      const first = settled(value);
      return first.net === value.net || (first.method === "exact" && value.method === "exact");
    };
    return quoted.every(stands) ? summary : "";
  }

  ranking.sets.forEach(settled);
  const best = settled(explanation);
  const { comparison } = explanation;
  const baseline = comparison && settled(comparison.baseline);
  const shift = settled(tornado.value).net - tornado.value.net;
  return {
    ...content,
    explanation: {
      ...best,
      summary: summaryOf(best.summary, explanation, ...(comparison ? [comparison.baseline] : [])),
      comparison: comparison &&
        baseline && {
          ...comparison,
          baseline,
          gross_change: best.gross - baseline.gross,
          net_change: best.net - baseline.net,
        },
    },
    frontier: {
      ...frontier,
      summary: summaryOf(frontier.summary, frontier.best),
      best: settled(frontier.best),
      points: frontier.points.map(settled),
      near_ties: frontier.near_ties.map(settled),
    },
    // A bar is a change from the set's value, so it moves with that value.
    tornado: {
      ...tornado,
      summary: summaryOf(tornado.summary, tornado.value),
      value: settled(tornado.value),
      bars: tornado.bars.map((bar) => ({
        ...bar,
        net_at_low: bar.net_at_low + shift,
        net_at_high: bar.net_at_high + shift,
      })),
    },
    plan: plan && { ...plan, best_fixed: settled(plan.best_fixed) },
  };
}
