import { expect, test } from "vitest";
import { withOneValueForEachSet } from "./oneValue";
import type { ReportContent } from "./Report";

const estimate = (sensors: string[], gross: number) => ({
  sensors,
  gross,
  cost: 10,
  net: gross - 10,
  method: "sampled",
  interval: [gross - 3, gross + 3],
});

test("a set that every section estimated afresh has the ranking's value in all of them", () => {
  const today = { baseline: estimate(["A"], 62), gross_change: 39, net_change: 39 };
  const report = withOneValueForEachSet({
    ranking: { sets: [estimate(["A", "B"], 100), estimate(["A"], 60)] },
    explanation: { ...estimate(["B", "A"], 101), summary: "A gain of 91.", comparison: today },
    frontier: {
      best: estimate(["A", "B"], 100),
      summary: "Peaks at 90.",
      points: [estimate(["A"], 59)],
      near_ties: [],
    },
    tornado: {
      value: estimate(["A", "B"], 98),
      summary: "Through 88.",
      bars: [{ net_at_low: 80, net_at_high: 88 }],
    },
    plan: { best_fixed: estimate(["A", "B"], 103) },
  } as unknown as ReportContent);

  expect(report.explanation).toMatchObject({ net: 90, interval: [97, 103], summary: "" });
  expect(report.explanation.comparison).toMatchObject({ baseline: { net: 50 }, net_change: 40 });
  expect(report.frontier).toMatchObject({ summary: "Peaks at 90.", points: [{ net: 50 }] });
  expect(report.tornado).toMatchObject({
    value: { net: 90 },
    bars: [{ net_at_low: 82, net_at_high: 90 }],
  });
  expect(report.plan?.best_fixed.net).toBe(90);
});
