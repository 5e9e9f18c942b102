import { Tabs } from "@mantine/core";
import { useEffect, useState } from "react";
import { useShallow } from "zustand/react/shallow";
import { PageBoundary } from "../ui/PageBoundary";
import { openTab, useWorkspace } from "../workspace/store";
import { panels as allPanels } from "./registry";
import classes from "./Workspace.module.css";

export function SidePanel() {
  const panels = useWorkspace(
    useShallow(({ document }) => allPanels.filter(({ suits }) => suits?.(document) ?? true)),
  );
  const tab = useWorkspace((state) =>
    panels.some(({ id }) => id === state.tab) ? state.tab : "inspector",
  );
  const [visited, setVisited] = useState([tab]);
  if (!visited.includes(tab)) setVisited([...visited, tab]);
  // The browser's history keeps the tab, for a reload or a step back.
  useEffect(() => history.replaceState({ ...history.state, tab }, ""), [tab]);
  return (
    <Tabs
      value={tab}
      onChange={(id) => id && openTab(id)}
      keepMountedMode="display-none"
      classNames={{ root: classes.side, tab: classes.tab, panel: classes.panel }}
    >
      <Tabs.List px={6} aria-label="Side panel">
        {panels.map(({ id, label }) => (
          <Tabs.Tab key={id} value={id}>
            {label}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      {panels.map(({ id, component: Content }) => (
        <Tabs.Panel key={id} value={id} tabIndex={0}>
          <PageBoundary>{visited.includes(id) && <Content />}</PageBoundary>
        </Tabs.Panel>
      ))}
    </Tabs>
  );
}
