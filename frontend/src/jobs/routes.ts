import { ListChecks } from "lucide-react";
import { lazy } from "react";
import type { PageRoute } from "../ui/pageRoute";

export const routes: PageRoute[] = [
  {
    path: "/jobs",
    page: lazy(() => import("./JobsPage")),
    nav: { label: "Jobs", icon: ListChecks, order: 90 },
  },
];
