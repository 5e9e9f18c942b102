import { FlaskConical } from "lucide-react";
import type { PageRoute } from "../ui/pageRoute";

export const routes: PageRoute[] = [
  {
    path: "/experiments",
    load: () => import("./ExperimentsPage"),
    nav: { label: "Experiments", icon: FlaskConical, order: 20 },
  },
  { path: "/experiments/new", load: () => import("./design/NewExperimentPage") },
  { path: "/experiments/:id", load: () => import("./results/ExperimentPage") },
];
