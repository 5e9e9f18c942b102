import type { HeaderItem } from "../workspace";
import { WorkspaceActions } from "./WorkspaceActions";

export const headerItems: HeaderItem[] = [
  { id: "library", order: 50, component: WorkspaceActions },
];
