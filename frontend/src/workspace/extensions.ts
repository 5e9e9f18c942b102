/** What other folders add to the workspace, by exporting it from their own `panels.ts`. */

import type { ComponentType } from "react";
import type { Diagram } from "../document/types";

/** A tab of the side panel. Once opened it stays mounted, so that it keeps its state. */
export interface Panel {
  id: string;
  label: string;
  /** Lower orders come first. */
  order: number;
  /** Made with `lazy`, unless the first view shows it, so that its code loads when it is opened. */
  component: ComponentType;
  /** If given, only these models have the tab. Tabs that suit different ones may share an id. */
  suits?: (diagram: Diagram) => boolean;
}

/** A control in the workspace's header. */
export type HeaderItem = Omit<Panel, "label" | "suits">;
