import { Sheet } from "lucide-react";
import type { PageRoute } from "../ui/pageRoute";

export const routes: PageRoute[] = [
  {
    path: "/data",
    load: () => import("./DatasetsPage"),
    nav: { label: "Data", icon: Sheet, order: 40 },
  },
  { path: "/data/:id", load: () => import("./DatasetPage") },
];
