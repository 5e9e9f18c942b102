import { describe, expect, test } from "vitest";
import { addArc, arcProblem, removeArc, setParents } from "./arcs";
import { sameDocument, sameMeaning } from "./compare";
import { fullTable, plainTable, setDefinition } from "./definitions";
import { copy, paste, readFragment } from "./fragment";
import { earlierParents, findNode, updateNode } from "./lookup";
import { removeNodes, renameNode } from "./nodes";
import { describeRemoval, everything, NOTHING } from "./selection";
import { addState, moveState, type NodeWithStates, removeState, renameState } from "./states";
import { plainNumbersOf as numbersOf, randomDiagram, seeded } from "./testing";
import { asDiagram, type ChanceNode, type Diagram, type DiagramNode, EditError } from "./types";

const SEEDS = Array.from({ length: 60 }, (_, seed) => seed);
const chance = (diagram: Diagram, id: string) => findNode(diagram, id) as ChanceNode;

function forRandomNodes(check: (diagram: Diagram, node: NodeWithStates, seed: number) => void) {
  for (const seed of SEEDS) {
    const diagram = randomDiagram(seed);
    check(diagram, seeded(seed + 999).pick(diagram.nodes.slice(0, -1)) as NodeWithStates, seed);
  }
}

const where = (numbers: Map<string, number>, keep: (key: string) => boolean) =>
  new Map([...numbers].filter(([key]) => keep(key)));
const rekeyed = (numbers: Map<string, number>, change: (key: string) => string) =>
  new Map([...numbers].map(([key, value]) => [change(key), value]));

describe("every number that still has a meaning is kept", () => {
  test("when states are reordered", () => {
    forRandomNodes((diagram, node) => {
      const after = moveState(diagram, node, 0, node.states.length - 1);
      expect(numbersOf(after)).toEqual(numbersOf(diagram));
      if (node.kind !== "chance" || !node.noisy_max) return;
      expect(chance(after, node.id).noisy_max?.ranking).toEqual(
        node.noisy_max.ranking ?? node.states,
      );
    });
  });

  test("when a state is renamed", () => {
    forRandomNodes((diagram, node) => {
      const old = node.states[1] as string;
      const expected = rekeyed(numbersOf(diagram), (key) => key.replaceAll(old, `${old}!`));
      expect(numbersOf(renameState(diagram, node, 1, `${old}!`))).toEqual(expected);
    });
  });

  test("when a state is added, which leaves every row a distribution", () => {
    forRandomNodes((diagram, node) => {
      const after = addState(diagram, node);
      expect(where(numbersOf(after), (key) => !/(state|option) \d/.test(key))).toEqual(
        numbersOf(diagram),
      );
      for (const other of after.nodes.filter((each) => each.kind === "chance")) {
        for (const row of plainTable(after, other))
          expect(row.reduce((a, b) => a + b)).toBeCloseTo(1, 9);
      }
    });
  });

  test("when a state is removed, and nothing is rescaled", () => {
    forRandomNodes((diagram, node) => {
      const expected = where(numbersOf(diagram), (key) => !key.includes(node.states[0] as string));
      expect(numbersOf(removeState(diagram, node, 0))).toEqual(expected);
    });
  });

  test("when parents are reordered", () => {
    forRandomNodes((diagram, node) => {
      const after = setParents(
        diagram,
        node,
        node.parents.toReversed(),
        earlierParents(node).toReversed(),
      );
      expect(numbersOf(after)).toEqual(numbersOf(diagram));
    });
  });

  test("when a parent is added: it changes no chance, and its removal undoes it", () => {
    forRandomNodes((diagram, node) => {
      const arc = { parent: "A", child: node.id, earlier: false };
      if (node.kind !== "chance" || arcProblem(diagram, arc)) return;
      const after = addArc(diagram, arc);
      const repeated = plainTable(diagram, node).flatMap((row) =>
        chance(diagram, "A").states.flatMap(() => row),
      );
      const table = fullTable(after, chance(after, node.id)).flat();
      expect(table).toEqual(repeated.map((value) => expect.closeTo(value, 12)));
      expect(numbersOf(removeArc(after, arc))).toEqual(numbersOf(diagram));
    });
  });

  test("when a node is removed: its children keep the rows of its first state", () => {
    forRandomNodes((diagram, { id, states }) => {
      const mention = new RegExp(`(?<=[|,])${id}'?=`);
      const firstState = new RegExp(`(?<=[|,])${id}'?=${states[0]},?`, "g");
      const own = (key: string) => key.startsWith(`${id}|`) || key.includes(`|link|${id}=`);
      const left = rekeyed(
        where(numbersOf(diagram), (key) => !own(key)),
        (key) => key.replace(firstState, "").replace(",|", "|"),
      );
      expect(numbersOf(removeNodes(diagram, new Set([id])))).toEqual(
        where(left, (key) => !mention.test(key)),
      );
    });
  });

  test("when everything is copied into another model", () => {
    forRandomNodes((diagram) => {
      const fragment = readFragment(JSON.stringify(copy(diagram, everything(diagram))));
      const pasted = fragment && paste(asDiagram({ nodes: [] }), fragment, { x: 0, y: 0 });
      expect(pasted && sameMeaning(pasted.diagram, diagram)).toBe(true);
    });
  });
});

const yesNo = (id: string, parents: string[], more = {}): DiagramNode => ({
  id,
  kind: "chance",
  states: ["yes", "no"],
  parents,
  table: parents.length
    ? [
        [0.9, 0.1],
        [0.2, 0.8],
      ]
    : [[0.1, 0.9]],
  ...more,
});

const PUMP = asDiagram({
  nodes: [
    yesNo("Fault", []),
    yesNo("Noise", ["Fault"], { sensor: { cost: 1 } }),
    yesNo("Heat", ["Fault"], { sensor: { cost: 2, requires: ["Noise"] } }),
    { id: "Loss", kind: "utility", parents: ["Heat"], table: [1, 2] },
  ],
  setups: [{ id: "Visit", cost: 3, sensors: ["Noise", "Heat"] }],
  exclusive: [["Noise", "Heat"]],
  targets: ["Noise"],
});

describe("what refers to a node", () => {
  test("follows its new name", () => {
    const after = renameNode(PUMP, "Noise", "Sound");
    const expected = JSON.parse(JSON.stringify(PUMP).replaceAll("Noise", "Sound"));
    expected.nodes[1].identity = "Noise";
    expect(after).toEqual(expected);
    expect(() => renameNode(PUMP, "Noise", "Heat")).toThrow(/already a node called “Heat”/);
  });

  test("goes with it", () => {
    const after = removeNodes(PUMP, new Set(["Noise"]));
    expect(JSON.stringify(after)).not.toContain("Noise");
    expect(after.exclusive).toEqual([]);
    expect(describeRemoval(PUMP, { ...NOTHING, nodes: ["Heat"] })).toBe(
      "“Loss” keeps the rows where Heat was “yes”.",
    );
  });
});

test.each([
  ["Heat", "Fault", "That would make a cycle: Fault → Heat → Fault."],
  ["Fault", "Heat", "“Fault” already leads to “Heat”."],
  ["Loss", "Noise", "No arc leaves a utility"],
  ["Heat", "Heat", "its own parent"],
])("an arc from %s to %s is refused with its reason", (parent, child, reason) => {
  expect(arcProblem(PUMP, { parent, child, earlier: false })).toContain(reason);
  expect(() => addArc(PUMP, { parent, child, earlier: false })).toThrow(EditError);
});

test("a time arc may run against the others, and starts from the first step's table", () => {
  const after = addArc(PUMP, { parent: "Heat", child: "Fault", earlier: true });
  expect(chance(after, "Fault").previous).toEqual({
    parents: ["Heat"],
    table: [
      [0.1, 0.9],
      [0.1, 0.9],
    ],
  });
});

test("a duplicate keeps its parent and set-up; elsewhere it keeps the first state's row", () => {
  const fragment = copy(PUMP, { ...NOTHING, nodes: ["Heat"] });
  const here = paste(PUMP, fragment, { x: 0, y: 0 }).diagram;
  expect(chance(here, "Heat 2")).toMatchObject({
    parents: ["Fault"],
    sensor: { requires: ["Noise"] },
  });
  expect(here.setups[0]?.sensors).toEqual(["Noise", "Heat", "Heat 2"]);
  const { diagram, remarks } = paste(asDiagram({ nodes: [] }), fragment, { x: 0, y: 0 });
  expect(remarks).toEqual([expect.stringContaining("This model has no “Fault”")]);
  expect(diagram.nodes).toMatchObject([
    { parents: [], table: [[0.9, 0.1]], sensor: { requires: [] } },
  ]);
  expect(["", "null", "[1]", '{"nodes": []}'].map(readFragment)).toEqual([null, null, null, null]);
});

test("a noisy-OR expands to the textbook table, and the table gives the gate back", () => {
  const noisy_max = {
    links: [
      [
        [0.8, 0.2],
        [0, 1],
      ],
      [
        [0.5, 0.5],
        [0, 1],
      ],
    ],
    leak: [0.1, 0.9],
  };
  const effect = yesNo("E", ["X", "Y"], { table: undefined, noisy_max }) as ChanceNode;
  const gated = asDiagram({ nodes: [yesNo("X", []), yesNo("Y", []), effect] });
  const tabled = setDefinition(gated, effect, "table");
  // 1 − 0.9 × 0.2 × 0.5, and so on.
  expect(chance(tabled, "E").table?.map(([yes]) => yes)).toEqual([0.91, 0.82, 0.55, 0.1]);
  expect(chance(setDefinition(tabled, chance(tabled, "E"), "noisy_max"), "E").noisy_max).toEqual(
    noisy_max,
  );
});

test("a table whose absent state is listed first becomes a gate that loses nothing", () => {
  const table = [
    [0.09, 0.91],
    [0.18, 0.82],
    [0.45, 0.55],
    [0.9, 0.1],
  ];
  const effect = yesNo("E", ["X", "Y"], { states: ["normal", "high"], table }) as ChanceNode;
  const gated = setDefinition(
    asDiagram({ nodes: [yesNo("X", []), yesNo("Y", []), effect] }),
    effect,
    "noisy_max",
  );
  expect(chance(gated, "E").noisy_max?.ranking).toEqual(["high", "normal"]);
  expect(fullTable(gated, chance(gated, "E"))).toEqual(table);
});

test("moving and labelling change no meaning, but a number does", () => {
  const fault = chance(PUMP, "Fault");
  const moved = updateNode(PUMP, fault, { position: { x: 1, y: 2 }, label: "Broken" });
  expect([sameMeaning(PUMP, moved), sameDocument(PUMP, moved)]).toEqual([true, false]);
  expect(sameMeaning(PUMP, updateNode(PUMP, fault, { table: [[0.2, 0.8]] }))).toBe(false);
});
