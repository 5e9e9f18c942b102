import type { Panel } from "../workspace";
import { Inspector } from "./Inspector";

export const panels: Panel[] = [
  {
    id: "inspector",
    label: "Details",
    order: 10,
    suits: ({ table }) => !table,
    component: Inspector,
  },
];
