import type { PageRoute } from "../ui/pageRoute";

export const routes: PageRoute[] = [
  { path: "/login", load: () => import("./LoginPage"), public: true },
  { path: "/join/:secret", load: () => import("./JoinPage"), public: true },
  { path: "/account", load: () => import("./AccountPage") },
  { path: "/people", load: () => import("./PeoplePage") },
];
