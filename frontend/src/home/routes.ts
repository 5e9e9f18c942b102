import { House } from "lucide-react";
import { lazy } from "react";
import type { PageRoute } from "../ui/pageRoute";

export const routes: PageRoute[] = [
  {
    path: "/",
    page: lazy(() => import("./HomePage")),
    nav: { label: "Home", icon: House, order: 0 },
  },
];
