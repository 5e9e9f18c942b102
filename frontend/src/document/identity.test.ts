import { describe, expect, test } from "vitest";
import { withSensors } from "../sensors/sheet";
import { addArc, setParents } from "./arcs";
import { sameDocument } from "./compare";
import { setDefinition } from "./definitions";
import { copy, paste } from "./fragment";
import { findByIdentity, followNode, followState, identityOf } from "./identity";
import { asOptions, findNode, type SensorNode, stateTitles, titleOfId } from "./lookup";
import { definitionLoss, laterTableLoss, sensorLoss, stateLoss } from "./losses";
import { addNodes, blankNode, removeNodes, renameNode } from "./nodes";
import { NOTHING } from "./selection";
import { addState, moveState, removeState, renameState } from "./states";
import { asDiagram, type ChanceNode, type Diagram, type DiagramNode } from "./types";

const HERE = { x: 0, y: 0 };
const node = (diagram: Diagram, id: string) => findNode(diagram, id) as ChanceNode;
const rows = (...chances: number[]) => chances.map((p) => [p, Number((1 - p).toFixed(9))]);
const yesNo = (id: string, parents: string[], table: number[][], more = {}): DiagramNode => ({
  id,
  kind: "chance",
  states: ["yes", "no"],
  parents,
  table,
  ...more,
});

const PUMP = asDiagram({
  nodes: [
    yesNo("Fault", [], rows(0.1)),
    yesNo("Noise", ["Fault"], rows(0.9, 0.2), { sensor: { cost: 5 } }),
    { id: "Act", kind: "decision", states: ["repair", "wait"], parents: [] },
    { id: "Loss", kind: "utility", parents: ["Fault", "Act"], table: [-100, -800, -100, 0] },
  ],
  question: { evidence: { Noise: "yes" }, target: "Fault", before: "Act", baseline: ["Noise"] },
});

describe("an identity", () => {
  test("survives renames, and renaming back leaves the document as it was", () => {
    let after = renameNode(PUMP, "Noise", "Sound");
    after = renameState(after, node(after, "Sound"), 0, "loud");
    expect(findByIdentity(after, "Noise")?.id).toBe("Sound");
    expect(followState(PUMP, after, "Noise", "yes")).toBe("loud");
    after = renameState(after, node(after, "Sound"), 0, "yes");
    expect(sameDocument(renameNode(after, "Sound", "Noise"), PUMP)).toBe(true);
  });

  test("does not pass to a copy, nor to a new node or state of the same name", () => {
    const fragment = copy(PUMP, { ...NOTHING, nodes: ["Noise"] });
    const without = removeNodes(PUMP, new Set(["Noise"]));
    expect(followNode(PUMP, paste(without, fragment, HERE).diagram, "Noise")).toBeUndefined();
    const again = addNodes(without, [blankNode("chance", "Noise", HERE)]);
    expect(followNode(PUMP, again, "Noise")).toBeUndefined();
    const fewer = removeState(PUMP, node(PUMP, "Noise"), 0);
    const more = addState(fewer, node(fewer, "Noise"), "yes");
    expect(followState(PUMP, more, "Noise", "yes")).toBeUndefined();
  });

  test("stays with its first holder when a program copies a node or reuses a name", () => {
    const sound = node(renameNode(PUMP, "Noise", "Sound"), "Sound");
    const diagram = asDiagram({ nodes: [node(PUMP, "Noise"), sound, { ...sound, id: "Copy" }] });
    const identities = diagram.nodes.map(({ id }) => identityOf(diagram, id));
    expect(identities).toEqual(["Noise+", "Noise", "Copy"]);
  });
});

test("the question follows renames, and forgets what is removed", () => {
  let after = renameState(PUMP, node(PUMP, "Noise"), 0, "loud");
  for (const id of ["Noise", "Fault", "Act"]) after = renameNode(after, id, `${id}!`);
  expect(after.question).toEqual({
    evidence: { "Noise!": "loud" },
    target: "Fault!",
    before: "Act!",
    baseline: ["Noise!"],
  });
  const gone = removeNodes(PUMP, new Set(["Noise", "Fault", "Act"]));
  expect(gone.question).toEqual({ evidence: {}, baseline: [] });
  expect(removeState(PUMP, node(PUMP, "Noise"), 0).question?.evidence).toEqual({});
  expect(withSensors(PUMP, new Map([["Noise", undefined]])).question?.baseline).toEqual([]);
});

describe("a pasted table follows its parent's states", () => {
  const fragment = copy(PUMP, { ...NOTHING, nodes: ["Noise"] });
  const into = (states: string[]) =>
    paste(asDiagram({ nodes: [yesNo("Fault", [], [], { states })] }), fragment, HERE);

  test("in another order", () => {
    const { diagram, remarks } = into(["no", "yes"]);
    expect([node(diagram, "Noise").table, remarks]).toEqual([rows(0.2, 0.9), []]);
  });

  test("as far as they are shared, and marks the other rows", () => {
    const { diagram, remarks } = into(["maybe", "no"]);
    expect(node(diagram, "Noise")).toMatchObject({ table: rows(0.5, 0.2), unconfirmed: [0] });
    expect(remarks.join(" ")).toMatch(/lacks “yes”.*“maybe”/);
  });

  test("through renames made since it was copied", () => {
    let after = renameState(PUMP, node(PUMP, "Fault"), 0, "broken");
    after = renameNode(moveState(after, node(after, "Fault"), 0, 1), "Fault", "Wear");
    expect(node(paste(after, fragment, HERE).diagram, "Noise 2")).toMatchObject({
      parents: ["Wear"],
      table: rows(0.2, 0.9),
    });
  });
});

test("rows filled in for a new state are marked, and the marks move with their rows", () => {
  const marks = (diagram: Diagram) => ["Noise", "Loss"].map((id) => node(diagram, id).unconfirmed);
  const timed = addArc(PUMP, { parent: "Noise", child: "Noise", earlier: true });
  const added = addState(timed, node(timed, "Fault"));
  expect(marks(added)).toEqual([[2], [4, 5]]);
  expect(node(added, "Noise").previous).toMatchObject({ unconfirmed: [4, 5] });
  expect(marks(moveState(added, node(added, "Fault"), 2, 0))).toEqual([[0], [0, 1]]);
  expect(marks(setParents(added, node(added, "Loss"), ["Act", "Fault"]))).toEqual([[2], [2, 5]]);
  expect(marks(removeState(added, node(added, "Fault"), 2))).toEqual([undefined, undefined]);

  const wide = addArc(added, { parent: "Act", child: "Noise", earlier: false });
  const gated = setDefinition(wide, node(wide, "Noise"), "noisy_max");
  expect([marks(wide)[0], marks(gated)[0]]).toEqual([[4, 5], [2]]);
  expect(marks(addState(gated, node(gated, "Act")))[0]).toEqual([2, 5]);
  expect(marks(setDefinition(gated, node(gated, "Noise"), "table"))[0]).toEqual([4, 5]);
});

test("nodes and states with one label are told apart by their names", () => {
  const twin = (id: string) => yesNo(id, [], [], { label: "CRP", state_labels: ["ok", "ok"] });
  const diagram = asDiagram({ nodes: [twin("a"), twin("b"), yesNo("c", [], [], { label: "X" })] });
  const titles = ["CRP (a)", "CRP (b)", "X"];
  expect(diagram.nodes.map(({ id }) => titleOfId(diagram, id))).toEqual(titles);
  expect(asOptions(diagram.nodes).map(({ label }) => label)).toEqual(titles);
  expect(stateTitles(node(diagram, "a"))).toEqual(["ok (yes)", "ok (no)"]);
});

describe("the true effect of a lossy change", () => {
  const effect = (...chances: number[]) => {
    const causes = ["X", "Y"].map((id) => yesNo(id, [], rows(0.5)));
    return asDiagram({ nodes: [...causes, yesNo("E", ["X", "Y"], rows(...chances))] });
  };

  test("of definition", () => {
    // Independent causes would give 1 − 0.9 × 0.2 × 0.5 = 0.91 in the first row.
    const [exact, other] = [effect(0.91, 0.82, 0.55, 0.1), effect(0.99, 0.82, 0.55, 0.1)];
    expect(definitionLoss(exact, node(exact, "E"), "noisy_max")).toBeNull();
    expect(definitionLoss(other, node(other, "E"), "noisy_max")).toMatch(
      /1 of 4 rows.*“yes” when X is “yes” and Y is “yes”, from 0.99 to 0.91\./,
    );
    expect(definitionLoss(exact, node(exact, "E"), "outcomes")).toMatch(/4 of 4.*0.55 to 1\./);
    const certain = effect(1, 1, 0, 0);
    expect(definitionLoss(certain, node(certain, "E"), "outcomes")).toBeNull();
  });

  test("over time", () => {
    const timed = addArc(PUMP, { parent: "Fault", child: "Fault", earlier: true });
    expect(laterTableLoss(timed, node(timed, "Fault"))).toBeNull();
    const typed = {
      ...node(timed, "Fault"),
      previous: { parents: ["Fault"], table: rows(1, 0.1) },
    };
    expect(laterTableLoss(timed, typed)).toContain("1 of 2 rows differs");
  });

  test("of states and sensors", () => {
    expect(stateLoss(PUMP, node(PUMP, "Fault"), 0)).toBe(
      "With it would go its chance in 1 row of “Fault”, 1 row of “Noise” and 2 payoffs of “Loss”.",
    );
    expect(stateLoss(PUMP, node(PUMP, "Noise"), 0)).toContain("and the finding");
    const added = addState(PUMP, node(PUMP, "Fault"));
    expect(stateLoss(added, node(added, "Fault"), 2)).toBeNull();
    expect(sensorLoss(PUMP, node(PUMP, "Noise") as SensorNode)).toMatch(/cost of 5.*in use today/);
  });
});
