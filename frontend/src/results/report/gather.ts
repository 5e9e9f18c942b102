import { ApiError } from "../../api/errors";
import { runJob } from "../../api/jobs";
import type { OptionsOf, ResultOf } from "../../api/types";
import { flush, questionOf, useWorkspace } from "../../workspace";
import { compute } from "../../workspace/computed";
import { offers, REPORTED, type Reported, reportPartOf, type Tabulated } from "../analyses";
import { commitOptions } from "../panel/OptionField";
import { includesOptions, sharedOptions } from "../panel/options";
import { savedResultsOf } from "../panel/saved";
import type { Analyses } from "../panel/useAnalyses";
import type { KeptAnalysis } from "../panel/useKeptAnalysis";
import { withBestFound } from "./bestFound";
import { withOneValueForEachSet } from "./oneValue";
import type { ReportContent } from "./Report";

/**
 * Answers the question for the model as it stands, reusing what is already up to date. The report
 * is about the best set, whichever set the analyst happens to be looking at.
 */
export async function gather(analyses: Analyses): Promise<ReportContent> {
  commitOptions();
  const workspace = useWorkspace.getState();
  const { modelId: model, document: diagram } = workspace;
  const question = questionOf(workspace);
  const saved = savedResultsOf(model).getState();
  const revision = await flush();

  function current<A extends Tabulated>({ analysis, answer, running }: KeptAnalysis<A>) {
    if (!answer || answer.stale || running) return undefined;
    const wanted = sharedOptions(analysis, question, saved);
    return includesOptions(answer.job.options, wanted) ? answer : undefined;
  }

  async function run<A extends Tabulated>(analysis: A, details?: Partial<OptionsOf<A>>) {
    const options = { ...sharedOptions(analysis, question, saved), ...details };
    const job = await runJob(analysis, { model, revision, options });
    if (!job.result) throw new Error("One of the report's jobs was cancelled.");
    return { job, result: job.result as ResultOf<A> };
  }

  const refusals: ReportContent["refusals"] = {};

  async function reuseOrTry<A extends Reported>(
    kept: KeptAnalysis<A>,
    details: Partial<OptionsOf<A>>,
  ) {
    const answer = current(kept);
    if (answer && includesOptions(answer.job.options, details)) return answer;
    return run(kept.analysis, details).catch((failure) => {
      if (!(failure instanceof ApiError && failure.status === 400)) throw failure;
      refusals[kept.analysis] = failure.message;
      return undefined;
    });
  }

  const [selection, frontier] = await Promise.all([
    current(analyses.select) ?? run("select"),
    current(analyses.frontier) ?? run("frontier"),
  ]);
  const ranking = withBestFound(selection.result, frontier.result);
  const sensors = ranking.sets[0]?.sensors ?? [];

  async function part<A extends Reported>(analysis: A) {
    const kept: KeptAnalysis<A> = analyses[analysis];
    const { suits, options: optionsFor, ifWanted } = reportPartOf(analysis);
    const isAboutDecisions = question.objective === "decision" && question.target === null;
    const applies = offers(diagram, analysis) && (!suits || (isAboutDecisions && suits(diagram)));
    if (ifWanted) {
      // What the model itself asks for is tried even where it cannot apply: the solver says why.
      const wanted = ifWanted(question, applies && Boolean(kept.asked));
      return [analysis, wanted && (await reuseOrTry(kept, wanted))?.result] as const;
    }
    if (!applies) return [analysis, undefined] as const;
    const options = optionsFor?.(sensors, kept.answer?.job.options);
    const answer = options ? await run(analysis, options) : current(kept);
    return [analysis, answer?.result] as const;
  }

  const [explanation, ...parts] = await Promise.all([
    run("explain", { sensors }),
    ...REPORTED.map(part),
  ]);
  return withOneValueForEachSet({
    diagram,
    computed: await compute(diagram),
    revision,
    written: new Date().toISOString(),
    question,
    options: selection.job.options,
    solver: selection.job.solver,
    ranking,
    explanation: explanation.result,
    ...Object.fromEntries(parts),
    frontier: frontier.result,
    refusals,
  });
}
