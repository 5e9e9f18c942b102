/** The diagram that the guide fills in: a hypothesis, a decision, their payoff, and then sensors. */

import { at, isSensor, updateNode } from "../document/lookup";
import { placeNodes } from "../document/nodes";
import { uniform } from "../document/rows";
import {
  asDiagram,
  type ChanceNode,
  type DecisionNode,
  type Diagram,
  EditError,
  type UtilityNode,
} from "../document/types";
import { isOff } from "../tables/numberSheet";

const STEP = { across: 180, down: 150 };
const SENSORS_IN_A_ROW = 5;
/** How far above the hypothesis a row must be for its arcs to clear the payoff. */
const ABOVE = 270;

export const OUTLINE: Diagram = asDiagram({
  name: "",
  nodes: [
    {
      id: "Fault",
      kind: "chance",
      states: ["present", "absent"],
      table: [[0.5, 0.5]],
      position: { x: 0, y: 0 },
    },
    { id: "Action", kind: "decision", states: ["repair", "wait"], position: { x: 440, y: 0 } },
    {
      id: "Payoff",
      kind: "utility",
      parents: ["Fault", "Action"],
      table: [0, 0, 0, 0],
      position: { x: 220, y: -90 },
    },
  ],
});

export function partsOf({ nodes }: Diagram) {
  return {
    hypothesis: at(nodes, 0) as ChanceNode,
    decision: at(nodes, 1) as DecisionNode,
    payoff: at(nodes, 2) as UtilityNode,
    sensors: nodes.filter(isSensor),
  };
}

/** `changed` after an edit of the states in `diagram`, with what was never typed still blank. */
export function withBlanksKept(diagram: Diagram, changed: Diagram): Diagram {
  const [before, after] = [partsOf(diagram), partsOf(changed)];
  let next = changed;
  if (new Set(before.hypothesis.table?.[0]).size <= 1) {
    next = updateNode(next, after.hypothesis, { table: [uniform(after.hypothesis.states.length)] });
  }
  // While no payoff has been typed, the new ones are no more in doubt than the others.
  const blank = before.payoff.table.every((payoff) => payoff === 0);
  return blank ? updateNode(next, after.payoff, { unconfirmed: undefined }) : next;
}

/** The model to save. It has no past, so the outline's own names need not live on as identities. */
export function finished(diagram: Diagram): Diagram {
  const nodes = diagram.nodes.map((node) => ({
    ...node,
    identity: undefined,
    state_identities: undefined,
  }));
  return { ...diagram, nodes, name: diagram.name.trim() || partsOf(diagram).hypothesis.id };
}

/**
 * Sensors in tidy rows of even length. The second row goes above the hypothesis, since an arc that
 * passed behind a sensor of the first would seem to come from it.
 */
export function withSensorsInRows(diagram: Diagram): Diagram {
  const { sensors, hypothesis } = partsOf(diagram);
  const below = 20 + STEP.down + 17 * Math.max(0, hypothesis.states.length - 2);
  const length = Math.ceil(sensors.length / Math.ceil(sensors.length / SENSORS_IN_A_ROW));
  const places = sensors.map(({ id }, index) => {
    const row = Math.floor(index / length);
    const inRow = Math.min(length, sensors.length - row * length);
    const x = ((index % length) - (inRow - 1) / 2) * STEP.across;
    const further = Math.floor(row / 2) * STEP.down;
    return [id, { x, y: row % 2 ? -ABOVE - further : below + further }] as const;
  });
  return placeNodes(diagram, new Map(places));
}

/** Refuse to go past `step` while its answer is incomplete. */
export function checkStep(diagram: Diagram, step: number): void {
  const { hypothesis, decision, payoff } = partsOf(diagram);
  const faults = [
    (hypothesis.states.length < 2 && "Name at least two states.") ||
      (hypothesis.table?.some(isOff) && "Make the chances total 1."),
    decision.states.length < 2 && "Name at least two actions.",
    new Set(payoff.table).size < 2 &&
      "Enter the payoffs: while they are all equal, no sensor is worth anything.",
  ];
  const fault = faults[step];
  if (fault) throw new EditError(fault);
}
