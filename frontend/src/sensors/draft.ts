/** A sensor as its dialog holds it, and its way out of and into a diagram. */

import { fullTable } from "../document/definitions";
import { at, findNode, freeName, nodesById, statesOf, updateNode } from "../document/lookup";
import { addNodes, checkFreeName, renameNode } from "../document/nodes";
import { readField, writeNumber } from "../document/numbers";
import { setStates } from "../document/states";
import { type ChanceNode, type Diagram, EditError, refusalOf } from "../document/types";
import { ORIGIN } from "../editor/drawing/geometry";
import { spotBelow } from "../editor/layout/spacing";
import {
  alignedTo,
  asForm,
  bandNames,
  blankForm,
  numbersOf,
  readThresholds,
  readWith,
  type SensorForm,
  tableOf,
} from "./forms";

const YES_NO = ["positive", "negative"];

export interface SensorDraft {
  name: string;
  measured: string;
  cost: string;
  readings: string[];
  form: SensorForm;
}

export function newDraft(diagram: Diagram, measured: string): SensorDraft {
  const name = freeName("Sensor", nodesById(diagram));
  const form = blankForm("accuracy", statesOf(findNode(diagram, measured)));
  return { name, measured, cost: "", readings: YES_NO, form };
}

/** Only a sensor of exactly one node can be described by a form. */
export function hasForm(diagram: Diagram, node: ChanceNode): boolean {
  return node.parents.length === 1 && statesOf(findNode(diagram, at(node.parents, 0))).length > 0;
}

/** The sensor with the form that was typed for it; with its table, if that has changed since. */
export function draftOf(diagram: Diagram, node: ChanceNode): SensorDraft {
  const measured = at(node.parents, 0);
  const states = statesOf(findNode(diagram, measured));
  const table = fullTable(diagram, node);
  let form: SensorForm = {
    ...blankForm("matrix", states),
    cells: table.map((row) => row.map(String)),
  };
  const stored = asForm(node.sensor?.form);
  // A form that no longer fits the measured node's states is as stale as one that disagrees.
  // Of a doubtful number such as 1.250, the table tells which reading was taken.
  for (const typed of stored ? [readWith(stored, ","), readWith(stored, "."), stored] : []) {
    refusalOf(() => {
      const meant = tableOf(typed, states, node.states.length);
      if (String(meant) === String(table)) form = alignedTo(typed, states);
    });
  }
  const cost = writeNumber(node.sensor?.cost ?? 0);
  return { name: node.id, measured, cost, readings: node.states, form };
}

/** The readings and the table that `draft` describes. */
export function described(
  diagram: Diagram,
  { measured, readings, form }: SensorDraft,
  old?: ChanceNode,
) {
  const table = tableOf(form, statesOf(findNode(diagram, measured)), readings.length);
  if (form.kind !== "normal") {
    if (readings.length >= 2 && readings.length === table[0]?.length) return { readings, table };
    throw new EditError(`Name ${form.kind === "matrix" ? "at least" : "exactly"} two readings.`);
  }
  const before = asForm(old?.sensor?.form);
  const bands = bandNames(readThresholds(form.thresholds, form.cells.flat()));
  // The user may have renamed the bands since; their names hold while the thresholds do.
  const kept = before?.kind === "normal" && before.thresholds === form.thresholds;
  return { readings: kept && old?.states.length === bands.length ? old.states : bands, table };
}

/** `diagram` with the sensor added, or in place of `old`. */
export function withSensor(diagram: Diagram, draft: SensorDraft, old?: ChanceNode): Diagram {
  const id = draft.name.trim();
  if (id !== old?.id) checkFreeName(diagram, id);
  const { readings, table } = described(diagram, draft, old);
  const sensor = {
    ...old?.sensor,
    cost: readField("The cost", draft.cost, 0, Infinity, numbersOf(draft.form)),
    form: draft.form,
  };
  if (!old) {
    const position = spotBelow(diagram, findNode(diagram, draft.measured)?.position ?? ORIGIN);
    const parents = [draft.measured];
    return addNodes(diagram, [
      { id, kind: "chance", position, parents, states: readings, table, sensor },
    ]);
  }
  // A reading keeps its place in children's tables by its name, or by its position if renamed.
  const sources = readings.map((name, index) => {
    const renamed =
      readings.length === old.states.length && !readings.includes(at(old.states, index));
    return {
      name,
      from: old.states.includes(name) ? old.states.indexOf(name) : renamed ? index : null,
    };
  });
  const numbers = { table, noisy_max: undefined, outcomes: undefined, sensor };
  return renameNode(updateNode(setStates(diagram, old, sources), old, numbers), old.id, id);
}
