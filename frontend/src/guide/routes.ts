import type { PageRoute } from "../ui/pageRoute";

export const routes: PageRoute[] = [{ path: "/new", load: () => import("./GuidePage") }];
