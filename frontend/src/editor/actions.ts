/** What the user can do on the canvas, each as one undo step. */

import { addArc, hasOneDefinition } from "../document/arcs";
import { copy, type Fragment, paste } from "../document/fragment";
import {
  earlierParents,
  findNode,
  freeName,
  nodesById,
  titleOf,
  updateNode,
} from "../document/lookup";
import { addNodes, blankNode, placeNodes, renameNode } from "../document/nodes";
import { rowCount, sizesOf } from "../document/rows";
import {
  describeRemoval,
  everything,
  isEmpty,
  remove,
  type Selection,
  shift,
} from "../document/selection";
import type { Arc, DiagramNode, NodeKind, Position } from "../document/types";
import { boundsOf } from "../drawing/geometry";
import { arrange } from "../drawing/layout/placement";
import { freeSpot, spreadOut } from "../drawing/layout/spacing";
import { plural } from "../ui/format";
import { notify } from "../ui/notify";
import { edit, editOrThrow } from "../workspace/history";
import { select, useWorkspace } from "../workspace/store";
import { fitInView, middleOfView, onDiagram, releaseTool, reveal, useEditor } from "./store";

/** Nobody fills in more rows than this by hand. */
const MANY_ROWS = 200;
const COPY_OFFSET = { x: 36, y: 36 };
const NAMES = { chance: "Chance", number: "Quantity", decision: "Decision", utility: "Utility" };

const workspace = useWorkspace.getState;

/** Add a node or a note, and start on its text. Without a place, it goes where there is room. */
export function place(kind: NodeKind | "number" | "note", at?: Position) {
  const { document } = workspace();
  const position = at ?? freeSpot(document, middleOfView());
  releaseTool();
  if (kind === "note") {
    const id = freeName("Note", new Set(everything(document).notes));
    const notes = [...document.notes, { id, text: "Note", position }];
    if (!edit("Add note", (diagram) => ({ ...diagram, notes }))) return;
    select({ notes: [id] });
    useEditor.setState({ renaming: { kind: "note", id } });
    return;
  }
  const id = freeName(NAMES[kind], nodesById(document));
  if (!edit("Add node", (diagram) => addNodes(diagram, [blankNode(kind, id, position)]))) return;
  if (at) select({ nodes: [id] });
  else reveal(id);
  // The diagram stays in front on a phone, since the name is typed there.
  useWorkspace.setState({ tab: "inspector" });
  useEditor.setState({ renaming: { kind: "node", id } });
}

export function changeId(node: DiagramNode, id: string) {
  editOrThrow("Rename node", (diagram) => renameNode(diagram, node.id, id));
}

/** Change what the diagram shows: the node's label if it has one, and otherwise its id. */
export function retitle(node: DiagramNode, title: string) {
  if (!node.label) return changeId(node, title);
  editOrThrow("Rename node", (diagram) => updateNode(diagram, node, { label: title || undefined }));
}

export function rewriteNote(id: string, text: string) {
  editOrThrow("Edit note", (diagram) => ({
    ...diagram,
    notes: diagram.notes.flatMap((note) => (note.id !== id ? note : text ? { ...note, text } : [])),
  }));
}

export function startRenaming() {
  const { nodes, notes } = workspace().selection;
  const id = nodes[0] ?? notes[0];
  if (id === undefined || nodes.length + notes.length > 1) return;
  useEditor.setState({ renaming: { kind: nodes.length ? "node" : "note", id } });
}

export function connect(arc: Arc) {
  if (!edit(arc.earlier ? "Add time arc" : "Add arc", (diagram) => addArc(diagram, arc))) return;
  const { document } = workspace();
  const child = findNode(document, arc.child);
  if (!child || child.kind === "decision" || (child.kind === "chance" && child.noisy_max)) return;
  if (hasOneDefinition(child)) return;
  const rows = rowCount(sizesOf(document, [...child.parents, ...earlierParents(child)]));
  if (rows > MANY_ROWS) {
    const way = child.kind === "chance" ? "a noisy-MAX node needs" : "several utilities need";
    notify(`“${titleOf(child)}” now has ${plural(rows, "row")} to fill in; ${way} far fewer.`);
  }
}

export function erase(selection: Selection = workspace().selection) {
  if (isEmpty(selection)) return;
  const kept = describeRemoval(workspace().document, selection);
  if (edit("Delete", (diagram) => remove(diagram, selection)) && kept) notify(kept);
}

export function nudge(by: Position) {
  const { selection } = workspace();
  if (selection.nodes.length + selection.notes.length === 0) return;
  edit("Nudge", (diagram) => shift(diagram, selection, by), { burst: true });
}

function insert(label: string, fragment: Fragment, by: Position) {
  if (fragment.nodes.length + fragment.notes.length === 0) return;
  const { diagram, selection, remarks } = paste(workspace().document, fragment, by);
  if (!edit(label, () => diagram)) return;
  select(selection);
  if (remarks.length > 0) notify(remarks.join(" "));
}

export function duplicate(selection = workspace().selection, by: Position = COPY_OFFSET) {
  insert("Duplicate", copy(workspace().document, selection), by);
}

/** Paste under the pointer, or where there is room if the pointer is elsewhere. */
export function pasteFragment(fragment: Fragment) {
  const pointer = useEditor.getState().pointer.current;
  const to = pointer ? onDiagram(pointer) : freeSpot(workspace().document, middleOfView());
  const { x, y, width, height } = boundsOf(fragment);
  const by = { x: Math.round(to.x - x - width / 2), y: Math.round(to.y - y - height / 2) };
  insert("Paste", fragment, by);
}

export async function layOut() {
  const { modelId, document } = workspace();
  if (document.nodes.length === 0) return;
  const positions = await arrange(document.nodes);
  if (workspace().modelId !== modelId) return;
  if (edit("Lay out", (diagram) => placeNodes(diagram, positions))) fitInView();
}

export function makeRoom() {
  if (edit("Make room", spreadOut)) fitInView();
}

/** Select the node `steps` places on from the selected one, in the order they were added. */
export function selectNext(steps: number) {
  const { document, selection } = workspace();
  const current = document.nodes.findIndex(({ id }) => id === selection.nodes[0]);
  const next = document.nodes.at(
    (current < 0 ? Math.min(steps, 0) : current + steps) % document.nodes.length,
  );
  if (next) reveal(next.id);
}
