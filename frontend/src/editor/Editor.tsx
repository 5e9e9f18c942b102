import { Button, Stack, VisuallyHidden } from "@mantine/core";
import { ReactFlowProvider } from "@xyflow/react";
import { PenTool } from "lucide-react";
import { type PointerEvent, type ReactNode, useCallback, useState } from "react";
import { Link } from "wouter";
import { BeliefSummary } from "../beliefs/BeliefSummary";
import { LiveBeliefs, useBeliefs } from "../beliefs/store";
import { titleOfId } from "../document/lookup";
import { isCrowded } from "../drawing/layout/spacing";
import { Empty } from "../ui/states";
import { readView } from "../workspace/storage";
import { useWorkspace } from "../workspace/store";
import { Canvas } from "./Canvas";
import classes from "./Canvas.module.css";
import { CanvasMenu } from "./CanvasMenu";
import { Problems, ToConfirm } from "./Problems";
import { focusCanvas, useEditor } from "./store";
import { Hint, Toolbar, ViewControls } from "./Toolbar";
import { useShortcuts } from "./useShortcuts";

/** A larger model opens without bars: all of it in view, they would be too small to read. */
const MOST_NODES_WITH_BARS = 120;

/** A smaller one opens without the map. */
const FEWEST_MAPPED = 16;

function attach(element: HTMLElement) {
  const { modelId, document } = useWorkspace.getState();
  const roomy = () => document.nodes.length <= MOST_NODES_WITH_BARS && !isCrowded(document.nodes);
  const showBeliefs = readView(modelId).showBeliefs ?? roomy();
  useEditor.setState({ element, showBeliefs, showMap: document.nodes.length >= FEWEST_MAPPED });
  focusCanvas();
  return () => useEditor.setState(useEditor.getInitialState());
}

function Surface({ children }: { children: ReactNode }) {
  const outdated = useBeliefs((beliefs) => beliefs.outdated);
  const pointer = useEditor((editor) => editor.pointer);
  // The canvas has the focus most of the time, so it shows that only to those who tab to it.
  const [tabbed, setTabbed] = useState(false);
  const takeFocus = useCallback(({ target }: PointerEvent) => {
    if (!(target instanceof HTMLTextAreaElement)) focusCanvas();
  }, []);
  return (
    <section
      ref={attach}
      className={classes.canvas}
      aria-label="Diagram"
      aria-description="Press N to go from node to node, and ? for all shortcuts."
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the canvas takes keyboard commands
      tabIndex={0}
      data-outdated={outdated || undefined}
      data-tabbed={tabbed || undefined}
      onKeyUp={({ key }) => key === "Tab" && setTabbed(true)}
      onBlur={() => setTabbed(false)}
      onPointerDownCapture={takeFocus}
      // A clicked bar would take the focus, and the shortcuts with it.
      onFocus={({ target }) => target instanceof HTMLButtonElement && focusCanvas()}
      onPointerMove={({ clientX: x, clientY: y }) => {
        pointer.current = { x, y };
      }}
      onPointerLeave={() => {
        pointer.current = null;
      }}
    >
      {children}
    </section>
  );
}

function SelectionAnnouncer() {
  const text = useWorkspace(({ document, selection: { nodes } }) =>
    nodes.length > 1 ? `${nodes.length} nodes` : nodes.map((id) => titleOfId(document, id)).join(),
  );
  return <VisuallyHidden aria-live="polite">{text && `Selected: ${text}`}</VisuallyHidden>;
}

function BlankPage() {
  const blank = useWorkspace(
    ({ document, readOnly }) => !readOnly && document.nodes.length + document.notes.length === 0,
  );
  if (!blank) return null;
  const hint =
    "Double-click to add what you are unsure about. Then add the decision (R), its payoffs (U) and the sensors (S).";
  return (
    <div className={classes.start}>
      <Empty icon={PenTool} title="Draw your model" hint={hint}>
        <Button component={Link} href="/new" variant="default" size="xs">
          Answer four questions instead
        </Button>
      </Empty>
    </div>
  );
}

/** The canvas and the controls that float over it. */
export function Editor() {
  const attached = useEditor((editor) => editor.element !== null);
  const showBeliefs = useEditor((editor) => editor.showBeliefs);
  useShortcuts();
  return (
    <ReactFlowProvider>
      <div className={classes.editor}>
        <Surface>
          {attached && (
            <CanvasMenu>
              <Canvas />
            </CanvasMenu>
          )}
        </Surface>
        <BlankPage />
        <div className={classes.top}>
          <Toolbar />
          <Hint />
        </div>
        <div className={classes.bottom}>
          <Stack gap={6} align="flex-start" miw={0} maw={460}>
            <Problems />
            <ToConfirm />
            <BeliefSummary />
          </Stack>
          <ViewControls />
        </div>
      </div>
      {showBeliefs && <LiveBeliefs />}
      <SelectionAnnouncer />
    </ReactFlowProvider>
  );
}
