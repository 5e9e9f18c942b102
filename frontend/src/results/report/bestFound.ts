import type { ResultOf } from "../../api/types";
import { mayBeBeaten } from "../views/parts";
import type { SetValue } from "../views/types";
import { sameSet } from "../views/words";

/** How far the net value may be from its estimate, downwards and upwards. */
function netRange({ net, gross, interval }: SetValue): [number, number] {
  const [low, high] = interval ?? [gross, gross];
  return [net + low - gross, net + high - gross];
}

/**
 * An unproven ranking can miss a set that the frontier's own search comes upon. A report must not
 * recommend one set and show a clearly better one further down, so that set is put first.
 */
export function withBestFound(ranking: ResultOf<"select">, { best }: ResultOf<"frontier">) {
  const [first] = ranking.sets;
  const ranked = ranking.sets.some(({ sensors }) => sameSet(sensors, best.sensors));
  if (!first || ranked || !mayBeBeaten(ranking)) return ranking;
  if (netRange(best)[0] <= netRange(first)[1]) return ranking;
  const sets = [{ ...best, idle: [], totals: {}, totals_estimated: false }, ...ranking.sets];
  return {
    ...ranking,
    sets: sets.map((set) => ({ ...set, tied_with_best: false })),
    notes: [...ranking.notes, "The first set was found while the frontier was traced."],
  };
}
