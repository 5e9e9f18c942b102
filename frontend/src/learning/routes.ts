import { Sheet } from "lucide-react";
import { lazy } from "react";
import type { PageRoute } from "../ui/pageRoute";

export const routes: PageRoute[] = [
  {
    path: "/data",
    page: lazy(() => import("./DatasetsPage")),
    nav: { label: "Data", icon: Sheet, order: 40 },
  },
  { path: "/data/:id", page: lazy(() => import("./DatasetPage")) },
];
