import { Activity } from "lucide-react";
import type { PageRoute } from "../ui/pageRoute";

export const routes: PageRoute[] = [
  {
    path: "/runs",
    load: () => import("./live/RunsPage"),
    nav: { label: "Live", icon: Activity, order: 30 },
  },
  { path: "/runs/:id", load: () => import("./live/RunPage") },
];
