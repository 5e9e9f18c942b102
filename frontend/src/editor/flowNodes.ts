/** The document's nodes and notes as React Flow's. React Flow proposes; the document decides. */

import type { Node, OnNodesChange } from "@xyflow/react";
import { nodesById } from "../document/lookup";
import type { Selection } from "../document/selection";
import type { CanvasNote, Diagram, DiagramNode } from "../document/types";
import { noteShape, ORIGIN, shapeOf } from "../drawing/geometry";
import { select, useWorkspace } from "../workspace/store";

export type NodeOnCanvas = Node<{ node: DiagramNode }, "node">;
export type NoteOnCanvas = Node<{ note: CanvasNote }, "note">;
export type FlowNode = NodeOnCanvas | NoteOnCanvas;

// Nodes and notes have separate ids, so on the canvas each carries its kind.
const NODE = "node:";
const NOTE = "note:";

/** React Flow redraws a node only if its object is new, so each is kept while it holds. */
const made = new WeakMap<DiagramNode | CanvasNote, FlowNode>();

function flowNode(item: DiagramNode | CanvasNote, selected: boolean): FlowNode {
  const known = made.get(item);
  if (known?.selected === selected) return known;
  const { width, height } = "kind" in item ? shapeOf(item) : noteShape(item);
  const position = item.position ?? ORIGIN;
  const common = { position, width, height, measured: { width, height }, handles: [], selected };
  const node: FlowNode =
    "kind" in item
      ? { ...common, id: NODE + item.id, type: "node", data: { node: item } }
      : { ...common, id: NOTE + item.id, type: "note", data: { note: item } };
  made.set(item, node);
  return node;
}

export function flowNodes(diagram: Diagram, selection: Selection): FlowNode[] {
  const [nodes, notes] = [new Set(selection.nodes), new Set(selection.notes)];
  return [
    ...diagram.notes.map((note) => flowNode(note, notes.has(note.id))),
    ...[...nodesById(diagram).values()].map((node) => flowNode(node, nodes.has(node.id))),
  ];
}

export function selectionOf(flowIds: string[]): Selection {
  const withPrefix = (prefix: string) =>
    flowIds.filter((id) => id.startsWith(prefix)).map((id) => id.slice(prefix.length));
  return { nodes: withPrefix(NODE), notes: withPrefix(NOTE), arcs: [] };
}

export const followSelection: OnNodesChange<FlowNode> = (changes) => {
  const toggles = changes.getByType("select");
  if (toggles.length === 0) return;
  const { nodes, notes } = useWorkspace.getState().selection;
  const chosen = new Set([...nodes.map((id) => NODE + id), ...notes.map((id) => NOTE + id)]);
  for (const { id, selected } of toggles) chosen[selected ? "add" : "delete"](id);
  select(selectionOf([...chosen]));
};
