/**
 * All that the page knows of each analysis, in one entry. Job lists, shared links, the Results tab,
 * CSV files and the report read it, and the compiler refuses a solver analysis that has no entry.
 *
 * Views are loaded on demand, so that a page which only lists jobs does not fetch the charts.
 */

import type { ComponentType } from "react";
import type { AnalysisName, OptionsOf, ResultOf } from "../api/types";
import { entry, type Question } from "../document/framing";
import { kindOf, type ModelKind } from "../document/kinds";
import type { Diagram } from "../document/types";
import type { Cell } from "../ui/download";
import {
  costEffectivenessTable,
  fields,
  frontierTable,
  policyTable,
  rankingTable,
  sweepTable,
} from "./csv";
import { comparisonTable, planTable } from "./fusion/csv";
import { calendarTable } from "./horizon/csv";
import { researchTable } from "./research/csv";
import { researchOptions, suitsResearch } from "./research/plan";
import type { Choice, SetValue, ViewProps } from "./views/types";
import { hasTradeOff, isRiskAverse } from "./views/units";

/** How hard an analysis works, as set on the Results tab. */
export type Setting = "method" | "tolerance" | "seed" | "time_limit" | "top" | "search";

export interface Analysis<A extends AnalysisName> {
  title: string;
  view: () => Promise<ComponentType<ViewProps<A> & Choice>>;
  /** The kinds of model that it takes; by default, all. */
  kinds?: readonly ModelKind[];
  /** The parts of the model's question that it takes as options. */
  question?: readonly (keyof Question)[];
  settings?: readonly Setting[];
  /** The rows of its CSV file. */
  table?: (result: ResultOf<A>) => Cell[][];
  /** The Results tab keeps its latest answer, for its sections and for the report. */
  kept?: true;
  /** Its section of the report, below the recommendation and the ranking. */
  report?: ReportPart<A>;
}

export interface ReportPart<A extends AnalysisName> {
  heading: string;
  /** Sections are printed in rising order of this. */
  place: number;
  /**
   * The options with which the report runs it, given the best set and the options last used.
   * Without this, it is printed only if an answer is at hand and up to date.
   */
  options?: (best: string[], last?: OptionsOf<A>) => Partial<OptionsOf<A>>;
  /**
   * For a slow section that the analyst must have shown an interest in: its options, or nothing if
   * it is not wanted. If the solver refuses, the section gives the reason.
   */
  ifWanted?: (question: Question, wasOpened: boolean) => Partial<OptionsOf<A>> | undefined;
  /** If given, it is printed only for such models, and for a question about their decisions. */
  suits?: (diagram: Diagram) => boolean;
  /** Puts the report's one value for each set in place of the result's own estimates. */
  settle?: (result: ResultOf<A>, values: ReportValues) => ResultOf<A>;
}

export interface ReportValues {
  /** `value` with the figures that the report gives for its set. */
  settled: <Value extends SetValue>(value: Value) => Value;
  /** `summary`, or nothing if it quotes an estimate that has been replaced. */
  summaryOf: (summary: string, ...quoted: SetValue[]) => string;
}

const PROBLEM = [
  "evidence",
  "objective",
  "target",
  "stakes",
  "before",
  "budget",
  "max_size",
] as const;
const STATES_ONLY = ["diagram"] as const;
const WITH_DECISIONS = ["diagram", "drawn", "scenarios"] as const;
const VALUING = ["method", "tolerance", "seed"] as const;
const SEARCHING = [...VALUING, "time_limit"] as const;

/** In the order that a reader wants them: the recommendation, then its reasons. */
const ENTRIES = {
  select: {
    title: "Ranked sensor sets",
    view: async () => (await import("./views/RankingView")).RankingView,
    question: PROBLEM,
    settings: [...SEARCHING, "top", "search"],
    table: rankingTable,
    kept: true,
  },
  explain: {
    title: "Explanation",
    view: async () => (await import("./views/ExplanationView")).ExplanationView,
    question: [...PROBLEM, "baseline"],
    settings: SEARCHING,
    table: ({ members }) =>
      fields(members, ["sensor", "cost", "alone", "loss_if_dropped", "break_even_price", "method"]),
    kept: true,
  },
  voi: {
    title: "Value of a set",
    view: async () => (await import("./views/RankingView")).ValueView,
    question: PROBLEM,
    settings: VALUING,
  },
  plan: {
    title: "Sequential plan",
    kinds: STATES_ONLY,
    view: async () => (await import("./fusion/PlanView")).PlanView,
    question: PROBLEM,
    table: planTable,
    kept: true,
    report: {
      heading: "Reading one sensor at a time",
      place: 10,
      settle: (plan, { settled }) => ({ ...plan, best_fixed: settled(plan.best_fixed) }),
    },
  },
  frontier: {
    title: "Cost–value frontier",
    view: async () => (await import("./views/FrontierView")).FrontierView,
    question: PROBLEM,
    settings: SEARCHING,
    table: frontierTable,
    kept: true,
    report: {
      heading: "What each budget buys",
      place: 20,
      settle: (frontier, { settled, summaryOf }) => ({
        ...frontier,
        summary: summaryOf(frontier.summary, frontier.best),
        best: settled(frontier.best),
        points: frontier.points.map(settled),
        near_ties: frontier.near_ties.map(settled),
      }),
    },
  },
  cost_effectiveness: {
    title: "Cost-effectiveness",
    kinds: STATES_ONLY,
    view: async () => (await import("./views/CostEffectivenessView")).CostEffectivenessView,
    question: PROBLEM,
    settings: SEARCHING,
    table: costEffectivenessTable,
    kept: true,
    report: {
      heading: "Cost-effectiveness",
      place: 15,
      options: () => ({}),
      suits: (diagram) => hasTradeOff(diagram) && !isRiskAverse(diagram),
    },
  },
  sweep: {
    title: "Sweep",
    view: async () => (await import("./views/SweepView")).SweepView,
    question: PROBLEM,
    settings: SEARCHING,
    table: sweepTable,
    kept: true,
    report: { heading: "Where the choice would change", place: 40 },
  },
  tornado: {
    title: "Sensitivity",
    view: async () => (await import("./views/TornadoView")).TornadoView,
    question: PROBLEM,
    settings: SEARCHING,
    table: ({ bars }) =>
      fields(bars, ["label", "current", "low", "high", "net_at_low", "net_at_high"]),
    kept: true,
    report: {
      heading: "Which numbers matter most",
      place: 30,
      options: (sensors, last) => ({ sensors, spread: last?.spread }),
      settle: (result, { settled, summaryOf }) => {
        // A bar is a change from the set's value, so it moves with that value.
        const value = settled(result.value);
        const shift = value.net - result.value.net;
        const bars = result.bars.map((bar) => ({
          ...bar,
          net_at_low: bar.net_at_low + shift,
          net_at_high: bar.net_at_high + shift,
        }));
        return { ...result, summary: summaryOf(result.summary, result.value), value, bars };
      },
    },
  },
  uncertainty: {
    title: "Uncertainty",
    kinds: STATES_ONLY,
    view: async () => (await import("./views/UncertaintyView")).UncertaintyView,
    question: PROBLEM,
    settings: SEARCHING,
    table: ({ sets }) =>
      fields(sets, ["sensors", "chance_best", "expected_regret", "mean_net", "net"]),
    kept: true,
    report: { heading: "If the tables are uncertain", place: 50 },
  },
  research: {
    title: "Value of research",
    kinds: ["diagram", "scenarios"],
    view: async () => (await import("./research/ResearchView")).ResearchView,
    question: PROBLEM,
    settings: ["seed", "time_limit"],
    table: researchTable,
    kept: true,
    report: {
      heading: "What research would be worth",
      place: 60,
      ifWanted: (question, wasOpened) =>
        wasOpened || question.research ? researchOptions(question) : undefined,
      suits: suitsResearch,
    },
  },
  plan_over_time: {
    title: "Plan over time",
    kinds: STATES_ONLY,
    view: async () => (await import("./horizon/PlanOverTimeView")).PlanOverTimeView,
    question: PROBLEM,
    table: calendarTable,
    kept: true,
    report: { heading: "Reading and acting over time", place: 12 },
  },
  track: {
    title: "Readings over time",
    kinds: STATES_ONLY,
    view: async () => (await import("./fusion/TrackView")).TrackView,
  },
  compare: {
    title: "Comparison of strategies",
    kinds: STATES_ONLY,
    view: async () => (await import("./fusion/ComparisonView")).ComparisonView,
    question: PROBLEM,
    table: comparisonTable,
  },
  solve: {
    title: "Best policy",
    kinds: WITH_DECISIONS,
    view: async () => (await import("./views/PolicyView")).PolicyView,
    question: ["evidence"],
    table: policyTable,
    kept: true,
  },
  infer: {
    title: "Probabilities",
    kinds: WITH_DECISIONS,
    view: async () => (await import("./views/PolicyView")).PosteriorsView,
    question: ["evidence"],
  },
  learn: {
    title: "Learning",
    kinds: STATES_ONLY,
    view: async () => (await import("./learning/LearningResult")).LearningResult,
  },
} satisfies { [A in AnalysisName]: Analysis<A> };

export const ANALYSES: { [A in AnalysisName]: Analysis<A> } = ENTRIES;
export const ANALYSIS_NAMES = Object.keys(ANALYSES) as AnalysisName[];

export function offers(diagram: Diagram, analysis: AnalysisName): boolean {
  return ANALYSES[analysis].kinds?.includes(kindOf(diagram)) ?? true;
}

/** The analyses whose entries have `Field`. */
type Having<Field extends string> = {
  [A in AnalysisName]: Field extends keyof (typeof ENTRIES)[A] ? A : never;
}[AnalysisName];

export type Tabulated = Having<"table">;
export type Kept = Having<"kept">;
export type Reported = Having<"report">;

export const KEPT = ANALYSIS_NAMES.filter((name): name is Kept => "kept" in ENTRIES[name]);

/** The analyses with a section in the report, in its order. */
export const REPORTED = ANALYSIS_NAMES.filter(
  (name): name is Reported => "report" in ENTRIES[name],
).toSorted((a, b) => ENTRIES[a].report.place - ENTRIES[b].report.place);

export function reportPartOf<A extends Reported>(analysis: A): ReportPart<A> {
  const entries: { [Name in Reported]: { report: ReportPart<Name> } } = ENTRIES;
  return entries[analysis].report;
}

export function tabulate<A extends Tabulated>(analysis: A, result: ResultOf<A>): Cell[][] {
  const entries: { [Name in Tabulated]: { table: (result: ResultOf<Name>) => Cell[][] } } = ENTRIES;
  return entries[analysis].table(result);
}

/** The entry for the kind of a stored job, which need not be an analysis. */
export function analysisOfJob(kind: string) {
  return entry<(typeof ANALYSES)[AnalysisName]>(ANALYSES, kind);
}

/** The parts of a question that an analysis takes as options. Learning and replays take none. */
export function questionFor(analysis: string, question: Question): Partial<Question> {
  const parts = analysisOfJob(analysis)?.question ?? [];
  return Object.fromEntries(parts.map((part) => [part, question[part]]));
}
