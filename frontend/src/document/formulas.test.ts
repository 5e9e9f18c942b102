import { describe, expect, test } from "vitest";
import { placeParameters, withParameterEntries } from "../parameters/entries";
import { draftOf, newDraft, withSensor } from "../sensors/draft";
import { placeRange } from "../tables/clipboard";
import { complete } from "../tables/completion";
import { chanceTable } from "../tables/nodeTables";
import { complemented, normalised, numberSheet, withEntries } from "../tables/numberSheet";
import { describeKeptRows } from "./arcs";
import { sameMeaning } from "./compare";
import { fullTable } from "./definitions";
import { copy, paste } from "./fragment";
import { findNode } from "./lookup";
import { formulaLoss, stateLoss } from "./losses";
import { renameNode } from "./nodes";
import { renameParameter, undefinedNames, updateParameter } from "./parameters";
import { NOTHING } from "./selection";
import { moveState, renameState } from "./states";
import { asDiagram, type ChanceNode, type Diagram, type UtilityNode } from "./types";

const model = (formula = "=0") =>
  asDiagram({
    parameters: [
      { id: "mean", value: 0.2 },
      { id: "p", distribution: "beta(mean=mean, sd=mean / 4)" },
      { id: "unused", value: 1 },
    ],
    nodes: [
      { id: "Oil", kind: "chance", states: ["wet", "dry"], values: [9, 0], table: [["=p", "#"]] },
      { id: "Pay", kind: "utility", parents: ["Oil"], formula },
    ],
  });
const chance = (diagram: Diagram, id = "Oil") => findNode(diagram, id) as ChanceNode;
const payOf = (diagram: Diagram) => (findNode(diagram, "Pay") as UtilityNode).formula;
const corner = { top: 0, bottom: 0, left: 0, right: 0 };

describe("a rename rewrites only what means it", () => {
  test("of a parameter", () => {
    const formula = "=p*pp + [p] + exp(p) + 1e5 + (Oil == 'p') + ép + p_2";
    expect(payOf(renameParameter(model(formula), "p", "a]b"))).toBe(
      "=[a]]b]*pp + [a]]b] + exp([a]]b]) + 1e5 + (Oil == 'p') + ép + p_2",
    );
    expect(renameParameter(model(), "mean", "or").parameters?.[1]?.distribution).toBe(
      "beta(mean=[or], sd=[or] / 4)",
    );
    expect(() => renameParameter(model(), "p", "Oil")).toThrow("the node’s value");
  });

  test("of a node or a state", () => {
    const diagram = model(`=Oil * if(Oil = 'wet', 1, 2) + ("wet" <> Oil) + (Gas == 'wet')`);
    const renamed = renameState(diagram, chance(diagram), 0, "it's wet");
    expect(payOf(renameNode(renamed, "Oil", "Oil field"))).toBe(
      "=[Oil field] * if([Oil field] = 'it''s wet', 1, 2) + ('it''s wet' <> [Oil field]) + (Gas == 'wet')",
    );
  });

  test("of a node that shares its name with a parameter", () => {
    const diagram = { ...model("=Oil + (Oil == 'dry')"), parameters: [{ id: "Oil", value: 1 }] };
    expect(payOf(renameNode(diagram, "Oil", "Gas"))).toBe("=Oil + (Gas == 'dry')");
  });
});

test("values follow their states, and what a formula would lose is told", () => {
  const diagram = model("=if(Oil == 'dry', 0, rate)");
  expect(chance(moveState(diagram, chance(diagram), 0, 1))).toMatchObject({
    values: [0, 9],
    table: [["#", "=p"]],
  });
  expect(stateLoss(diagram, chance(diagram), 1)).toContain("a formula of “Pay”");
  expect(formulaLoss(diagram, chance(diagram), "outcomes")).toContain("lose 1 formula");
  const arc = { parent: "Oil", child: "Pay", earlier: false };
  expect(describeKeptRows(diagram, [arc])).toContain("still uses Oil");
  expect(undefinedNames(diagram)).toEqual(["rate"]);
});

test("a noisy-OR with formulas becomes a table of formulas", () => {
  const noisy_max = {
    links: [
      [
        ["=p", "#"],
        [0, 1],
      ],
    ],
    leak: [0.1, 0.9],
  };
  const node: ChanceNode = {
    id: "S",
    kind: "chance",
    states: ["y", "n"],
    parents: ["Oil"],
    noisy_max,
  };
  expect(fullTable(model(), node)).toEqual([
    ["=1 - (0.9 * (1 - p))", "=0.9 * (1 - p)"],
    [0.1, 0.9],
  ]);
});

test("a row with a formula is completed with #, and never rescaled", () => {
  const [rows, numbers] = [[["=p", 0.5]], [[0.2, 0.5]]];
  expect(complemented(rows, 1, numbers)).toEqual([["=p", "#"]]);
  expect(() => complemented(rows, 0, numbers)).toThrow("replace a formula");
  expect(() => normalised(rows, numbers)).toThrow("holds a formula");
});

test("copied formulas paste back, and copied nodes bring their parameters", () => {
  const diagram = model();
  const table = chanceTable(diagram, chance(diagram));
  expect(withEntries(table, placeRange(numberSheet(table), corner, "#\t'=mean"))).toEqual([
    ["#", "=mean"],
  ]);
  const fragment = copy(diagram, { ...NOTHING, nodes: ["Oil"] });
  const other = asDiagram({ nodes: [], parameters: [{ id: "mean", value: 0.5 }] });
  const pasted = paste(other, fragment, { x: 0, y: 0 });
  expect(pasted.diagram.parameters?.map(({ id }) => id)).toEqual(["mean", "p"]);
  expect(pasted.remarks).toEqual(["The pasted formulas use this model’s own “mean”."]);
});

test("a sensor's form keeps its formulas through a rename", () => {
  const blank = newDraft(model(), "Oil");
  const draft = { ...blank, cost: "=p", form: { ...blank.form, cells: [["=p", "80%"]] } };
  const diagram = renameParameter(withSensor(model(), draft), "p", "q");
  const sensor = chance(diagram, "Sensor");
  expect(sensor.table).toEqual([
    ["=q", "#"],
    [0.2, 0.8],
  ]);
  expect(draftOf(diagram, sensor)).toMatchObject({ cost: "=q", form: { cells: [["=q", "80%"]] } });
});

test("a pasted sheet changes the parameters that it names, and adds the others", () => {
  const pasted = (text: string) =>
    withParameterEntries(model(), placeParameters(model(), corner, text)).parameters;
  expect(pasted("Inputs\nUNIT\tValue\tName\n€\t1.250,5\tprice\n\n\t12%\tmean\n")).toMatchObject([
    { id: "mean", value: 0.12 },
    { id: "p" },
    { id: "unused" },
    { id: "price", value: 1250.5, unit: "€" },
  ]);
  expect(() => pasted("Name\tValue\tSE\na\t1\t2")).toThrow("column “SE”");
  expect(() => pasted("a\t1\na\t2")).toThrow("pasted twice");
  expect(() => pasted("Mean\t0.5")).toThrow("only in its capitals");
  expect(pasted("p\t0.5\nP\t2")?.at(-1)).toMatchObject({ id: "P", value: 2 });
});

test("a value changes the meaning of a model, and a unit does not", () => {
  expect(sameMeaning(model(), updateParameter(model(), "mean", { value: 0.3 }))).toBe(false);
  expect(sameMeaning(model(), updateParameter(model(), "mean", { unit: "%" }))).toBe(true);
});

test.each([
  ["=2*me", ["mean"]],
  ["=mean", []],
  ["=o", ["Oil"]],
  ["=Oil == ", ["'wet'", "'dry'"]],
  ["=(Oil == 'dry') * u", ["unused"]],
  ["=Oil == 'dry'", []],
  ["me", []],
])("%s is completed with %j", (typed, expected) => {
  const { suggestions } = complete(typed, model(), undefined, { parents: ["Oil"] });
  expect(suggestions.map(({ text }) => text)).toEqual(expected);
});
