import { carriesOver } from "../document/lookup";
import type { Diagram } from "../document/types";

/** For each node that carries over, its chance of keeping its state for a step. */
export type Persist = Record<string, number>;

/** What a one-step model is offered: its hypotheses stay as they are. Nothing for any other model. */
export function suggestedPersist(diagram: Diagram): Persist {
  if (carriesOver(diagram)) return {};
  return Object.fromEntries(hypotheses(diagram).map((id) => [id, 1]));
}

/**
 * The chance nodes that the payoff of a decision rests on; failing that, the targets or the roots.
 *
 * This is the solver's rule, repeated because the suggestion follows each edit of a draft that the
 * solver may not accept yet. Both are held to the cases in `tests/twins/hypotheses.json`.
 */
export function hypotheses({ nodes, targets }: Diagram): string[] {
  const effects = new Map<string, string[]>(nodes.map(({ id }) => [id, []]));
  for (const { id, parents } of nodes) {
    for (const parent of parents) effects.get(parent)?.push(id);
  }
  // A set's loop also visits what is added to it, so this reaches every descendant of a decision.
  const influenced = new Set(nodes.filter(({ kind }) => kind === "decision").map(({ id }) => id));
  for (const id of influenced) {
    for (const effect of effects.get(id) ?? []) influenced.add(effect);
  }
  const consequences = nodes.filter(({ id, kind }) => kind !== "decision" && influenced.has(id));
  const causes = new Set(consequences.flatMap(({ parents }) => parents));
  const chance = nodes.filter(({ id, kind }) => kind === "chance" && !influenced.has(id));
  const nearest = chance.filter(({ id }) => causes.has(id));
  if (nearest.length > 0) return nearest.map(({ id }) => id);
  if (targets.length > 0) return targets;
  return chance.filter(({ parents }) => parents.length === 0).map(({ id }) => id);
}
