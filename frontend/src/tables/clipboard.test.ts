import { expect, test } from "vitest";
import { findNode } from "../document/lookup";
import { randomDiagram } from "../document/testing";
import { asDiagram, type ChanceNode } from "../document/types";
import { formatRange, parseRange, placeRange } from "./clipboard";
import { chanceTable, gateTable, payoffTable } from "./nodeTables";
import {
  complemented,
  type NumberTable,
  normalised,
  numberSheet,
  withEntries,
} from "./numberSheet";

function blankTable(states: string[], parentStates = ["yes", "no"]): NumberTable {
  const diagram = asDiagram({
    nodes: [
      { id: "Fault", kind: "chance", states: parentStates },
      { id: "Test", kind: "chance", states, parents: ["Fault"], table: [] },
    ],
  });
  return chanceTable(diagram, findNode(diagram, "Test") as ChanceNode);
}

function pasted(table: NumberTable, text: string, top = 0, left = table.labels.titles.length) {
  return withEntries(
    table,
    placeRange(numberSheet(table), { top, left, bottom: top, right: left }, text),
  );
}

const TABLE = blankTable(["high", "low"]);
const RIGHT = [
  [0.9, 0.1],
  [0.2, 0.8],
];

test.each(
  Object.entries({
    plain: "0.9\t0.1\n0.2\t0.8",
    "Windows line ends and blank rows": "\r\n0.9\t0.1\r\n\t\r\n0.2\t0.8\r\n",
    "decimal commas and percentages": "0,9\t10%\n20 %\t0,80",
    "a header": "high\tlow\n0.9\t0.1\n0.2\t0.8",
    "a header in another order and case": "LOW\tHigh\n0.1\t0.9\n0.8\t0.2",
    "row labels in another order": "No\t0.2\t0.8\nyes\t0.9\t0.1",
    "a title, a header and labels": "Vibration\n\n\thigh\tlow\nyes\t0.9\t0.1\nno\t0.2\t0.8",
    "a label column headed otherwise": "Truth\thigh\tlow\tTotal\nno\t0.2\t0.8\t1\nyes\t0.9\t0.1\t1",
  }),
)("a range with %s lands in the right cells", (_, text) => {
  expect(pasted(TABLE, text)).toEqual(RIGHT);
});

test("states that are called 0 and 1 are not taken for a header, nor a header for numbers", () => {
  const table = blankTable(["0", "1"]);
  expect(pasted(table, "0\t1\n1\t0")).toEqual([
    [0, 1],
    [1, 0],
  ]);
  expect(pasted(table, "1\t0\n0.1\t0.9\n0.8\t0.2")).toEqual(RIGHT);
});

test.each([
  ["10\n\n\n50\n", ["10", "", "", "50"]],
  ["\r\n20\r\n\r\n50\r\n", ["", "20", "", "50"]],
  ["10\n\n\n", ["10", "", ""]],
  ["high\n\n20\n\n50\n\n\n", ["", "20", "", "50"]],
  ["10\n\n20\n\n30\n\n40", ["10", "20", "30", "40"]],
])("the empty cells of the column %j keep their rows", (text, cells) => {
  const sheet = numberSheet(blankTable(["high", "low"], ["a", "b", "c", "d"]));
  const entries = placeRange(sheet, { top: 0, bottom: 3, left: 1, right: 1 }, text);
  expect(entries).toEqual(cells.map((cell, row) => ({ row, column: 1, text: cell })));
});

test("a column that is too long with its empty cells is refused, not closed up", () => {
  expect(() => pasted(blankTable(["high", "low"], ["a", "b", "c"]), "1\n\n\n1")).toThrow("4 rows");
});

test("one cell fills the selection", () => {
  const entries = placeRange(numberSheet(TABLE), { top: 0, bottom: 1, left: 0, right: 3 }, "50%");
  expect(withEntries(TABLE, entries)).toEqual([
    [0.5, 0.5],
    [0.5, 0.5],
  ]);
});

test.each([
  [
    "0.1\t0.9\n0.2\t0.8\n0.3\t0.7",
    "holds 3 rows of 2 cells, but from here there is room for 2 rows of 2 cells",
  ],
  ["0.1\t0.2\t0.7\n0.1\t0.2\t0.7", "holds 2 rows of 3 cells"],
  ["0.9\t0.1\n0.2\tmuch", "Row 2, low: “much” is not a number"],
  ["high\tmiddling\n0.9\t0.1", "no column “middling”"],
  ["maybe\t0.9\t0.1", "no row “maybe”"],
])("%j is refused whole, with the reason", (text, reason) => {
  expect(() => pasted(TABLE, text)).toThrow(reason);
});

test("any table that is copied whole pastes back exactly", () => {
  for (let seed = 0; seed < 30; seed++) {
    const diagram = randomDiagram(seed);
    for (const node of diagram.nodes) {
      if (node.kind === "decision" || (node.kind === "chance" && node.outcomes)) continue;
      const table =
        node.kind === "utility"
          ? payoffTable(diagram, node)
          : node.noisy_max
            ? gateTable(diagram, node, node.noisy_max)
            : chanceTable(diagram, node);
      const sheet = numberSheet(table);
      const whole = {
        top: 0,
        left: 0,
        bottom: sheet.rowCount - 1,
        right: sheet.columns.length - 1,
      };
      const rows = pasted({ ...table, rows: [] }, formatRange(sheet, whole));
      expect({ ...node, ...table.store({ rows }) }).toEqual(node);
    }
  }
});

test("a name like a formula is copied as text, and still finds its row", () => {
  const table = { ...blankTable(["high", "low"], ["=1+1", 'a "b"\tc']), rows: RIGHT };
  const text = formatRange(numberSheet(table), { top: 0, left: 0, bottom: 1, right: 2 });
  expect(parseRange(text).map(([label]) => label)).toEqual(["'=1+1", 'a "b"\tc']);
  expect(pasted({ ...table, rows: [] }, text)).toEqual(RIGHT);
});

test("normalising and complementing touch only the rows that miss 1", () => {
  const rows = [
    [3, 1],
    [0.2, 0.8],
  ];
  expect(normalised(rows)).toEqual([
    [0.75, 0.25],
    [0.2, 0.8],
  ]);
  expect(
    complemented(
      [
        [0.9, 0.5],
        [0.2, 0.8],
      ],
      1,
    ),
  ).toEqual(RIGHT);
  expect(() => complemented(rows, 1)).toThrow("row 1 the other cells already total 3");
  expect(() => normalised([[0, 0]])).toThrow("Row 1 is all 0");
});
