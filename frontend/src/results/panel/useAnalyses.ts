import { KEPT, type Kept } from "../analyses";
import { type KeptAnalysis, useKeptAnalysis } from "./useKeptAnalysis";

export type Analyses = { [A in Kept]: KeptAnalysis<A> };

/** The analyses of the Results tab. They live above its views, so that work goes on behind them. */
export function useAnalyses(): Analyses {
  return Object.fromEntries(
    // biome-ignore lint/correctness/useHookAtTopLevel: the list is constant, and so is their order.
    KEPT.map((name) => [name, useKeptAnalysis(name)]),
  ) as unknown as Analyses;
}
