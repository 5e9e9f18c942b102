import type { Schemas } from "../api/types";
import { completeQuestion } from "../document/framing";
import { asDiagram } from "../document/types";
import { formatNumber } from "../ui/format";

/** In the order that a reader wants them: the recommendation, then its reasons. */
const TITLES: Record<string, string> = {
  select: "Ranked sensor sets",
  explain: "Explanation",
  voi: "Value of a set",
  plan: "Sequential plan",
  frontier: "Cost–value frontier",
  sweep: "Sweep",
  tornado: "Sensitivity",
  uncertainty: "Uncertainty",
  track: "Readings over time",
  compare: "Comparison of strategies",
  solve: "Best policy",
  infer: "Probabilities",
  learn: "Learning",
  build: "Model from data",
};

export const analysisTitle = (name: string) =>
  TITLES[name] ?? name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

export function inReadingOrder<Job extends { analysis: string }>(jobs: Job[]): Job[] {
  const order = Object.keys(TITLES);
  return jobs.toSorted((a, b) => order.indexOf(a.analysis) - order.indexOf(b.analysis));
}

const OPTION_NAMES: Record<string, string> = {
  max_size: "most sensors",
  baseline: "current practice",
  evidence: "findings",
};

const SHOWN_ITEMS = 8;

function spell(value: unknown): string {
  if (typeof value === "number") return formatNumber(value, 6);
  if (typeof value !== "object" || value === null) return String(value ?? "");
  const items = Array.isArray(value)
    ? value.map(spell)
    : Object.entries(value).flatMap(([key, inner]) =>
        spell(inner) ? `${key} = ${spell(inner)}` : [],
      );
  const more = items.length > SHOWN_ITEMS ? ` and ${items.length - SHOWN_ITEMS} more` : "";
  return items.slice(0, SHOWN_ITEMS).join(", ") + more;
}

/** The options that a result's stamp does not show, on one line; empty if there are none. */
export function otherOptionsLine(options: Schemas["Job"]["options"]): string {
  const blank = completeQuestion(asDiagram({ nodes: [] }));
  return spelledOut(Object.entries(options).filter(([name]) => !(name in blank)));
}

/** The options that a job was given, on one line. */
export function optionsLine(options: Schemas["Job"]["options"]): string {
  return spelledOut(Object.entries(options)) || "Default options";
}

function spelledOut(options: [string, unknown][]): string {
  const given = options
    .filter(([name, value]) => spell(value) && !(name === "objective" && value === "decision"))
    .map(([name, value]) => `${OPTION_NAMES[name] ?? name.replaceAll("_", " ")}: ${spell(value)}`);
  return given.join(" · ");
}
