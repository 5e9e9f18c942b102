import type { HeaderItem, Panel } from "../workspace/extensions";

const modules = Object.values(
  import.meta.glob<{ panels?: Panel[]; headerItems?: HeaderItem[] }>("../*/panels.ts", {
    eager: true,
  }),
);

const inOrder = (a: HeaderItem, b: HeaderItem) => a.order - b.order;

export const panels = modules.flatMap((module) => module.panels ?? []).sort(inOrder);
export const headerItems = modules.flatMap((module) => module.headerItems ?? []).sort(inOrder);
