import { lazy } from "react";
import type { Panel } from "../workspace";

export const panels: Panel[] = [
  {
    id: "parameters",
    label: "Parameters",
    order: 25,
    component: lazy(() => import("./ParametersPanel")),
  },
];
