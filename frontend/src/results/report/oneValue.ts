/**
 * Gives each set one value throughout a report.
 *
 * Every analysis estimates a large set with draws of its own, so two of them differ within their
 * margins. A reader should not have to wonder which is meant: the ranking's estimate stands.
 */

import type { ResultOf } from "../../api/types";
import { REPORTED, type Reported, reportPartOf } from "../analyses";
import type { SetValue } from "../views/types";
import { setKey } from "../views/words";
import type { ReportContent } from "./Report";

export function withOneValueForEachSet(content: ReportContent): ReportContent {
  const { ranking, explanation } = content;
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

  function settledPart<A extends Reported>(analysis: A, result?: ResultOf<A>) {
    return result && (reportPartOf(analysis).settle?.(result, { settled, summaryOf }) ?? result);
  }

  ranking.sets.forEach(settled);
  const best = settled(explanation);
  const { comparison } = explanation;
  const baseline = comparison && settled(comparison.baseline);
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
    ...Object.fromEntries(REPORTED.map((name) => [name, settledPart(name, content[name])])),
  };
}
