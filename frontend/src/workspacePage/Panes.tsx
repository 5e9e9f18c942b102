import { SegmentedControl, Splitter } from "@mantine/core";
import { useLocalStorage, useMediaQuery } from "@mantine/hooks";
import { lazy, Suspense, useEffect, useState } from "react";
import { Editor } from "../editor/Editor";
import { useWorkspace } from "../workspace/store";
import { SidePanel } from "./SidePanel";
import classes from "./Workspace.module.css";

const TablePane = lazy(() => import("../tableModel/TablePane"));

/** The diagram or the table beside the side panel; on a phone, one at a time. */
export function Panes() {
  const [panelShare, setPanelShare] = useLocalStorage({
    key: "activefusion.panel-share",
    defaultValue: 39,
    getInitialValueInEffect: false,
  });
  const narrow = useMediaQuery("(max-width: 48em)", false, { getInitialValueInEffect: false });
  const hasTable = useWorkspace(({ document }) => Boolean(document.table));
  const linkedToTab = useWorkspace.getState().tab !== useWorkspace.getInitialState().tab;
  const [front, setFront] = useState(linkedToTab ? "panel" : "diagram");
  useEffect(
    () =>
      useWorkspace.subscribe((now, before) => {
        if (now.tabRequests > before.tabRequests) setFront("panel");
      }),
    [],
  );
  // The other pane stays laid out behind, so that it keeps its state and the diagram its view.
  const behind = (pane: string) => narrow && pane !== front;
  return (
    <>
      {narrow && (
        <SegmentedControl
          aria-label="Pane"
          size="xs"
          radius={0}
          flex="none"
          data={[
            { value: "diagram", label: hasTable ? "Table" : "Diagram" },
            { value: "panel", label: "Details and results" },
          ]}
          value={front}
          onChange={setFront}
        />
      )}
      <Splitter
        className={classes.panes}
        data-stacked={narrow || undefined}
        lineSize={1}
        handleColor="var(--af-border)"
        onResizeEnd={(_, sizes) => setPanelShare(Number(sizes[1]))}
        getHandleProps={() => ({ "aria-label": "Width of the side panel" })}
      >
        <Splitter.Pane defaultSize={100 - panelShare} min={25} inert={behind("diagram")}>
          <Suspense>{hasTable ? <TablePane /> : <Editor />}</Suspense>
        </Splitter.Pane>
        <Splitter.Pane defaultSize={panelShare} min={20} inert={behind("panel")}>
          <SidePanel />
        </Splitter.Pane>
      </Splitter>
    </>
  );
}
