import { Crosshair } from "lucide-react";
import { lazy } from "react";
import type { PageRoute } from "../ui/pageRoute";

export const routes: PageRoute[] = [
  {
    path: "/locate",
    page: lazy(() => import("./SearchesPage")),
    nav: { label: "Locate", icon: Crosshair, order: 50 },
  },
  { path: "/locate/:id", page: lazy(() => import("./SearchPage")) },
];
