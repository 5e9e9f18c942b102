import type { PageRoute } from "../ui/pageRoute";

export const routes: PageRoute[] = [{ path: "/models/:id", load: () => import("./WorkspacePage") }];
