import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import type { ResultOf } from "../../api/types";
import { asDiagram } from "../../document/types";
import { RankingView } from "./RankingView";

test("a ranking stored without a verdict still says how sure it is, and what could be left", () => {
  const best = { sensors: ["A"], gross: 50, cost: 10, net: 40, method: "exact", idle: [] };
  const stored = {
    sets: [{ ...best, interval: [50, 50], tied_with_best: false }],
    optimality: "unproven",
    upper_bound: 72.5,
    perfect_information: 80,
    unit: "utility",
    search: "greedy",
    sets_valued: 12,
    notes: [],
    cut_short: false,
  } as unknown as ResultOf<"select">;
  const page = renderToStaticMarkup(
    <RankingView result={stored} diagram={asDiagram({ nodes: [] })} />,
  );
  expect(page).toContain("Not proven");
  expect(page).toContain("The upper bound on net value is 72.5 (greedy, 12 sets valued).");
});
