/** The options that the Results and Plan tabs send with each analysis. */

import { hashKey } from "@tanstack/react-query";
import type { AnalysisName, OptionsOf } from "../../api/types";
import type { Question } from "../../document/framing";
import { ANALYSES, questionFor, type Setting } from "../analyses";
import type { SavedResults } from "./saved";

/**
 * The question, and how to solve it. Blank parts of the question are sent too: left out, they
 * would be taken from the model's question, which a viewer's own may differ from.
 */
export function sharedOptions<A extends AnalysisName>(
  analysis: A,
  question: Question,
  { limits, ranking }: SavedResults,
): OptionsOf<A> {
  const chosen: Partial<Record<Setting, unknown>> = { ...limits, ...ranking };
  const settings = (ANALYSES[analysis].settings ?? []).map((name) => [name, chosen[name]]);
  return { ...questionFor(analysis, question), ...Object.fromEntries(settings) } as OptionsOf<A>;
}

/** Whether a job that was given `asked` had every option in `wanted`. Absent and null are alike. */
export function includesOptions(asked: object, wanted: object): boolean {
  return Object.entries(wanted).every(
    ([name, value]) => hashKey([value ?? null]) === hashKey([Reflect.get(asked, name) ?? null]),
  );
}
