import { useKeptAnalysis } from "./useKeptAnalysis";

/** The analyses of the Results tab. They live above its views, so that work goes on behind them. */
export function useAnalyses() {
  return {
    select: useKeptAnalysis("select"),
    frontier: useKeptAnalysis("frontier"),
    explain: useKeptAnalysis("explain"),
    tornado: useKeptAnalysis("tornado"),
    sweep: useKeptAnalysis("sweep"),
    uncertainty: useKeptAnalysis("uncertainty"),
    solve: useKeptAnalysis("solve"),
    /** The Plan tab asks for it; here it is only picked up for the report. */
    plan: useKeptAnalysis("plan"),
  };
}

export type Analyses = ReturnType<typeof useAnalyses>;
