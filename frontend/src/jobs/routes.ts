import { ListChecks } from "lucide-react";
import type { PageRoute } from "../ui/pageRoute";

export const routes: PageRoute[] = [
  {
    path: "/jobs",
    load: () => import("./JobsPage"),
    nav: { label: "Jobs", icon: ListChecks, order: 90 },
  },
];
