import { LibraryBig } from "lucide-react";
import type { PageRoute } from "../ui/pageRoute";

export const routes: PageRoute[] = [
  {
    path: "/library",
    load: () => import("./LibraryPage"),
    nav: { label: "Library", icon: LibraryBig, order: 10 },
  },
  { path: "/shared/:secret", load: () => import("./SharedPage"), public: true },
];
