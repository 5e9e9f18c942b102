/** Copying part of a diagram, and pasting it into the same or another one. */

import { earlierParents, findNode, freeName, nodesById, statesOf } from "./lookup";
import { addNodes, mapSensorLists, removeNodes, renameNodes } from "./nodes";
import { everything, type Selection, shift } from "./selection";
import { asDiagram, type Diagram, type DiagramNode, type Position } from "./types";

const FORMAT = "activefusion-fragment/1";

export interface Fragment extends Pick<Diagram, "nodes" | "notes" | "setups" | "exclusive"> {
  format: typeof FORMAT;
  /** Parents that were not copied. Their arcs return wherever the same node is found. */
  outside: { id: string; states: string[] }[];
}

export function copy(diagram: Diagram, selection: Selection): Fragment {
  const chosen = new Set(selection.nodes);
  const nodes = diagram.nodes.filter(({ id }) => chosen.has(id));
  const parents = new Set(nodes.flatMap((node) => [...node.parents, ...earlierParents(node)]));
  const { setups, exclusive } = mapSensorLists(diagram, (ids) =>
    ids.filter((id) => chosen.has(id)),
  );
  return {
    format: FORMAT,
    nodes,
    notes: diagram.notes.filter(({ id }) => selection.notes.includes(id)),
    setups: setups.filter(({ sensors }) => sensors.length > 0),
    exclusive,
    outside: [...parents]
      .filter((id) => !chosen.has(id))
      .map((id) => ({ id, states: statesOf(findNode(diagram, id)) })),
  };
}

/** The fragment in clipboard text; null if the text is something else. */
export function readFragment(text: string): Fragment | null {
  try {
    const data = JSON.parse(text);
    const lists = [data.nodes, data.notes, data.setups, data.exclusive, data.outside];
    return data.format === FORMAT && lists.every(Array.isArray) ? data : null;
  } catch {
    return null;
  }
}

/** Free names for `items`, the ones they have if possible. */
function freeNames(items: { id: string }[], taken: Iterable<string>): Map<string, string> {
  const used = new Set(taken);
  return new Map(
    items.map(({ id }) => {
      const name = freeName(id, used);
      used.add(name);
      return [id, name];
    }),
  );
}

export interface Pasted {
  diagram: Diagram;
  selection: Selection;
  /** Parents that the model lacks; their children keep the rows of their first state. */
  lostParents: string[];
}

export function paste(diagram: Diagram, fragment: Fragment, by: Position): Pasted {
  const present = nodesById(diagram);
  const lostParents = fragment.outside
    .filter(
      ({ id, states }) => JSON.stringify(statesOf(present.get(id))) !== JSON.stringify(states),
    )
    .map(({ id }) => id);
  const standIns = fragment.outside.map(
    (parent): DiagramNode => ({ ...parent, kind: "decision", parents: [] }),
  );
  const { nodes, notes, setups, exclusive } = fragment;
  const whole = asDiagram({ nodes: [...nodes, ...standIns], notes, setups, exclusive });
  const copied = new Set(nodes.map(({ id }) => id));
  const trimmed = mapSensorLists(removeNodes(whole, new Set(lostParents)), (ids) =>
    ids.filter((id) => copied.has(id) || present.get(id)?.kind === "chance"),
  );
  const noteNames = freeNames(notes, everything(diagram).notes);
  const named = renameNodes(
    {
      ...trimmed,
      nodes: trimmed.nodes.filter(({ id }) => copied.has(id)),
      notes: notes.map((note) => ({ ...note, id: noteNames.get(note.id) ?? note.id })),
    },
    freeNames(nodes, present.keys()),
  );
  const part = shift(named, everything(named), by);

  // A set-up of the same name is the same set-up: the pasted sensors join it.
  const merged = new Map(diagram.setups.map((setup) => [setup.id, setup]));
  for (const setup of part.setups) {
    const known = merged.get(setup.id);
    merged.set(
      setup.id,
      known ? { ...known, sensors: [...known.sensors, ...setup.sensors] } : setup,
    );
  }
  return {
    diagram: {
      ...addNodes(diagram, part.nodes),
      notes: [...diagram.notes, ...part.notes],
      setups: [...merged.values()],
      exclusive: [...diagram.exclusive, ...part.exclusive],
    },
    selection: everything(part),
    lostParents,
  };
}
