import "@xyflow/react/dist/base.css";
import {
  MiniMap,
  type NodeOrigin,
  ReactFlow,
  SelectionMode,
  useViewportStore,
} from "@xyflow/react";
import { type MouseEvent, useMemo, useState } from "react";
import { toneOf } from "../drawing/figures";
import { openTab, select, useWorkspace } from "../workspace/store";
import { ArcInHand, Arcs } from "./Arcs";
import { place, startRenaming } from "./actions";
import classes from "./Canvas.module.css";
import { placedBy } from "./commands";
import { type FlowNode, flowNodes, followSelection } from "./flowNodes";
import { NodeView, NoteView } from "./NodeView";
import { onDiagram, useEditor, viewOf, ZOOM } from "./store";
import { useDragging } from "./useDragging";

const NODE_TYPES = { node: NodeView, note: NoteView };
const CENTRED: NodeOrigin = [0.5, 0.5];
const MIDDLE_BUTTON = [1];
const MAP_SIZE = { width: 132, height: 88 };
/** Below this zoom no text can be read, and leaving it out keeps a large model quick. */
const FAR = 0.25;

const under = ({ clientX: x, clientY: y }: MouseEvent) => onDiagram({ x, y });

function onPaneClick(event: MouseEvent) {
  const kind = placedBy(useEditor.getState().tool);
  // React Flow clears the selection after this handler, so the new node has to wait for that.
  if (kind) queueMicrotask(() => place(kind, under(event)));
  else select({});
}

function onDoubleClick(event: MouseEvent) {
  const onPane = (event.target as Element).matches(".react-flow__pane");
  if (onPane && useEditor.getState().tool === "select") place("chance", under(event));
}

function onNodeDoubleClick(event: MouseEvent, node: FlowNode) {
  if ((event.target as Element).closest("button, textarea")) return;
  if (node.type === "node") openTab("inspector");
  else if (!useWorkspace.getState().readOnly) startRenaming();
}

// While it moves, the view is a finished picture; at rest it is drawn again, sharp at its zoom.
const startMoving = () => useEditor.getState().element?.toggleAttribute("data-moving", true);
const stopMoving = () => useEditor.getState().element?.toggleAttribute("data-moving", false);

const colourOnMap = (node: FlowNode) =>
  `var(--af-${node.type === "node" ? toneOf(node.data.node) : "border"})`;

export function Canvas() {
  const document = useWorkspace((state) => state.document);
  const selection = useWorkspace((state) => state.selection);
  const readOnly = useWorkspace((state) => state.readOnly);
  const tool = useEditor((editor) => editor.tool);
  const showMap = useEditor((editor) => editor.showMap);
  const far = useViewportStore(({ transform }) => transform[2] < FAR);
  const [firstView] = useState(() => viewOf(document));
  const { shown, handlers } = useDragging(document);
  const nodes = useMemo(() => flowNodes(shown, selection), [shown, selection]);
  return (
    <ReactFlow
      className={classes.flow}
      data-tool={readOnly && tool === "select" ? "view" : tool}
      data-far={far || undefined}
      nodes={nodes}
      nodeTypes={NODE_TYPES}
      nodeOrigin={CENTRED}
      defaultViewport={firstView}
      minZoom={ZOOM.least}
      maxZoom={ZOOM.most}
      onInit={(flow) => useEditor.setState({ flow })}
      onMoveStart={startMoving}
      onMoveEnd={stopMoving}
      onNodesChange={followSelection}
      onPaneClick={onPaneClick}
      onDoubleClick={readOnly ? undefined : onDoubleClick}
      onNodeDoubleClick={onNodeDoubleClick}
      {...handlers}
      nodesDraggable={tool === "select" && !readOnly}
      nodeDragThreshold={0}
      elementsSelectable={tool !== "hand"}
      selectionOnDrag={tool === "select"}
      selectionMode={SelectionMode.Partial}
      panOnDrag={tool === "hand" || MIDDLE_BUTTON}
      panOnScroll
      panOnScrollSpeed={1}
      zoomOnDoubleClick={false}
      multiSelectionKeyCode="Shift"
      selectionKeyCode={null}
      deleteKeyCode={null}
      nodesFocusable={false}
      disableKeyboardA11y
      proOptions={{ hideAttribution: true }}
    >
      <Arcs diagram={shown} />
      <ArcInHand diagram={shown} />
      {showMap && (
        <MiniMap
          className={classes.map}
          style={MAP_SIZE}
          nodeColor={colourOnMap}
          nodeBorderRadius={16}
          ariaLabel="Map of the diagram"
          pannable
          zoomable
        />
      )}
    </ReactFlow>
  );
}
