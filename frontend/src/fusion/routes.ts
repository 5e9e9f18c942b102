import { Activity } from "lucide-react";
import { lazy } from "react";
import type { PageRoute } from "../ui/pageRoute";

export const routes: PageRoute[] = [
  {
    path: "/runs",
    page: lazy(() => import("./live/RunsPage")),
    nav: { label: "Live", icon: Activity, order: 30 },
  },
  { path: "/runs/:id", page: lazy(() => import("./live/RunPage")) },
];
