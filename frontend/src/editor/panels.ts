import type { HeaderItem } from "../workspace";
import { ExportItem } from "./ExportItem";

export const headerItems: HeaderItem[] = [{ id: "export", order: 50, component: ExportItem }];
