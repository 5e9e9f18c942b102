import { LibraryBig } from "lucide-react";
import { lazy } from "react";
import type { PageRoute } from "../ui/pageRoute";

export const routes: PageRoute[] = [
  {
    path: "/library",
    page: lazy(() => import("./LibraryPage")),
    nav: { label: "Library", icon: LibraryBig, order: 10 },
  },
  { path: "/shared/:secret", page: lazy(() => import("./SharedPage")), public: true },
];
