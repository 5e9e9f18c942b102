/** The units that a model's criteria give to figures and axes. A model without criteria has none. */

import type { Diagram } from "../../document/types";
import type { Unit } from "./types";
import { VALUE_NAMES } from "./words";

export const withUnit = (name: string, unit?: string | null) =>
  unit && unit !== name ? `${name} (${unit})` : name;

/** Names an amount of money, which is what the first criterion counts. */
export const inMoney = (name: string, { criteria }: Diagram) => withUnit(name, criteria?.[0]?.unit);

/** The criterion that is valued by itself, because it has payoffs but no exchange rate. */
function unpricedEffect({ criteria = [], nodes }: Diagram) {
  const isUsed = (id: string) =>
    nodes.some((node) => node.kind === "utility" && node.criterion === id);
  return criteria.slice(1).find(({ id, weight }) => (weight ?? null) === null && isUsed(id));
}

/** What a set's net value is called, with its unit. */
export function valueName(unit: Unit, diagram: Diagram): string {
  const effect = unit === "effect" && unpricedEffect(diagram);
  if (effect) return withUnit(`Gain in ${effect.id}`, effect.unit === effect.id ? "" : effect.unit);
  return unit === "utility" ? inMoney(VALUE_NAMES.utility, diagram) : VALUE_NAMES[unit];
}

export const criterionName = (id: string, { criteria }: Diagram) =>
  withUnit(id, criteria?.find((criterion) => criterion.id === id)?.unit);

/** Whether the model has money and an effect to set against each other. */
export const hasTradeOff = ({ criteria = [] }: Diagram) => criteria.length > 1;

export const isRiskAverse = ({ risk_tolerance }: Diagram) => (risk_tolerance ?? null) !== null;
