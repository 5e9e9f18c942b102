import { Tabs } from "@mantine/core";
import { useState } from "react";
import { PageBoundary } from "../ui/PageBoundary";
import { openTab, useWorkspace } from "../workspace/store";
import { panels } from "./registry";
import classes from "./Workspace.module.css";

export function SidePanel() {
  const tab = useWorkspace((state) => state.tab);
  const [visited, setVisited] = useState([tab]);
  if (!visited.includes(tab)) setVisited([...visited, tab]);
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
