import { House } from "lucide-react";
import type { PageRoute } from "../ui/pageRoute";

export const routes: PageRoute[] = [
  {
    path: "/",
    load: () => import("./HomePage"),
    nav: { label: "Home", icon: House, order: 0 },
  },
];
