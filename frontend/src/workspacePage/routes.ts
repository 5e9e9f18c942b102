import { lazy } from "react";
import type { PageRoute } from "../ui/pageRoute";

export const routes: PageRoute[] = [
  { path: "/models/:id", page: lazy(() => import("./WorkspacePage")) },
];
