import type { Schemas } from "../api/types";
import { completeQuestion } from "../document/framing";
import { asDiagram } from "../document/types";
import { ANALYSIS_NAMES, analysisOfJob } from "../results/analyses";
import { formatNumber } from "../ui/format";

export function analysisTitle(name: string): string {
  // Building a model from data is a job, but no analysis of a model.
  if (name === "build") return "Model from data";
  const spelt = name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
  return analysisOfJob(name)?.title ?? spelt;
}

export function inReadingOrder<Job extends { analysis: string }>(jobs: Job[]): Job[] {
  const order = [...ANALYSIS_NAMES, "build"];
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
