import type { PageRoute } from "../ui/pageRoute";

const modules = import.meta.glob<{ routes: PageRoute[] }>("../*/routes.ts", { eager: true });

export const pages = Object.values(modules).flatMap((module) => module.routes);
