import { FlaskConical } from "lucide-react";
import { lazy } from "react";
import type { PageRoute } from "../ui/pageRoute";

export const routes: PageRoute[] = [
  {
    path: "/experiments",
    page: lazy(() => import("./ExperimentsPage")),
    nav: { label: "Experiments", icon: FlaskConical, order: 20 },
  },
  { path: "/experiments/new", page: lazy(() => import("./design/NewExperimentPage")) },
  { path: "/experiments/:id", page: lazy(() => import("./results/ExperimentPage")) },
];
