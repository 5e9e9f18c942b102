import { lazy } from "react";
import type { PageRoute } from "../ui/pageRoute";

export const routes: PageRoute[] = [{ path: "/new", page: lazy(() => import("./GuidePage")) }];
