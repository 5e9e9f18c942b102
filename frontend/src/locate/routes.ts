import { Crosshair } from "lucide-react";
import type { PageRoute } from "../ui/pageRoute";

export const routes: PageRoute[] = [
  {
    path: "/locate",
    load: () => import("./SearchesPage"),
    nav: { label: "Locate", icon: Crosshair, order: 50 },
  },
  { path: "/locate/:id", load: () => import("./SearchPage") },
];
