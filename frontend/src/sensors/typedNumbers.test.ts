import { expect, test } from "vitest";
import { findNode } from "../document/lookup";
import { asDiagram, type ChanceNode } from "../document/types";
import { draftOf, newDraft, withSensor } from "./draft";
import { blankForm, type FormKind, tableOf } from "./forms";

const STATES = ["ill", "well"];
const MODEL = asDiagram({
  nodes: [{ id: "H", kind: "chance", states: STATES, table: [[0.1, 0.9]] }],
});
const form = (kind: FormKind, cells: string[][], thresholds = "") => ({
  ...blankForm(kind, STATES),
  cells,
  thresholds,
});

test("counts are whole, so their separators group thousands", () => {
  const counts = form("counts", [
    ["1.250", "750"],
    ["1,000", "3,000"],
  ]);
  expect(tableOf(counts, STATES, 2)).toEqual([
    [0.625, 0.375],
    [0.25, 0.75],
  ]);
});

test("a sensor's cost is settled by its accuracy, or else asked about", () => {
  const priced = (sensitivity: string) => {
    const draft = { ...newDraft(MODEL, "H"), name: "T", cost: "1.250 €" };
    const added = withSensor(MODEL, { ...draft, form: form("accuracy", [[sensitivity, "90%"]]) });
    return (findNode(added, "T") as ChanceNode).sensor?.cost;
  };
  expect([priced("73,5%"), priced("73.5%")]).toEqual([1250, 1.25]);
  expect(() => priced("73%")).toThrow("could mean 1250 or 1.25");
});

test("a stored form with a doubtful number reopens as its table read it", () => {
  const meant = form(
    "normal",
    [
      ["1.25", "1"],
      ["3", "1"],
    ],
    "2.1250",
  );
  const added = withSensor(MODEL, { ...newDraft(MODEL, "H"), name: "T", cost: "1", form: meant });
  const stored = form(
    "normal",
    [
      ["1.250", "1"],
      ["3", "1"],
    ],
    "2.125",
  );
  const node = { ...(findNode(added, "T") as ChanceNode), sensor: { form: stored } };
  expect(draftOf(added, node).form).toEqual(meant);
});
