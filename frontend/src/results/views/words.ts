import { findNode, statesOf, stateTitles, titleOfId } from "../../document/lookup";
import type { Diagram } from "../../document/types";
import { formatFixed, formatNumber } from "../../ui/format";
import type { SetValue, Unit } from "./types";

export const VALUE_NAMES: Record<Unit, string> = {
  utility: "Net value",
  probability: "Gain in accuracy",
  bits: "Bits",
  effect: "Effect",
};

/** What the figures of a set are called in decision analysis. */
export const FIGURE_HELP: Record<string, string> = {
  "Gross value": "The expected value of sample information (EVSI)",
  "Net value": "The expected value of sample information (EVSI), less the cost",
  "Of perfect information": "As a share of the expected value of perfect information (EVPI)",
};

export const setKey = (sensors: string[]) => JSON.stringify(sensors.toSorted());

export const sameSet = (a?: string[] | null, b?: string[] | null) =>
  Boolean(a && b && setKey(a) === setKey(b));

export function setTitle(diagram: Diagram, sensors: string[], most = Infinity): string {
  const titles = sensors.slice(0, most).map((id) => titleOfId(diagram, id));
  const more = sensors.length > most ? ` and ${sensors.length - most} more` : "";
  return titles.join(", ") + more || "No sensors";
}

export function stateTitle(diagram: Diagram, id: string, state: string | null): string {
  const node = findNode(diagram, id);
  return state === null
    ? "no reading"
    : (stateTitles(node)[statesOf(node).indexOf(state)] ?? state);
}

/** One state of each of `ids`; the nodes are named only where there are several. */
export function jointTitle(diagram: Diagram, ids: string[], states: string[]): string {
  return ids
    .map((id, place) => {
      const state = stateTitle(diagram, id, states[place] ?? null);
      return ids.length > 1 ? `${titleOfId(diagram, id)}: ${state}` : state;
    })
    .join(", ");
}

/** Writes amounts to the decimals that suit `scale`, so that a column of them lines up. */
export function amounts(scale: number): (value: number) => string {
  const decimals = scale > 0 ? Math.max(0, 3 - Math.floor(Math.log10(scale))) : 0;
  if (decimals > 6 || scale >= 1e15) return (value) => formatNumber(value);
  return (value) => formatFixed(value, decimals);
}

export const signed = (text: string) => (/^−|^[0.]*$/.test(text) ? text : `+${text}`);

export const shareOf = ({ gross }: SetValue, perfect: number) =>
  perfect > 0 ? gross / perfect : 0;
