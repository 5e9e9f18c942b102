import { lazy } from "react";
import type { PageRoute } from "../ui/pageRoute";

export const routes: PageRoute[] = [
  { path: "/login", page: lazy(() => import("./LoginPage")), public: true },
  { path: "/join/:secret", page: lazy(() => import("./JoinPage")), public: true },
  { path: "/account", page: lazy(() => import("./AccountPage")) },
  { path: "/people", page: lazy(() => import("./PeoplePage")) },
];
