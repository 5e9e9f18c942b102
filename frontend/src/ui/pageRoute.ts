import type { LucideIcon } from "lucide-react";
import type { ComponentType } from "react";

/** A folder adds pages by exporting `routes: PageRoute[]` from its own `routes.ts`. */
export interface PageRoute {
  /** A wouter pattern such as `/models/:id`; the page reads it with `useParams`. */
  path: string;
  /** Fetches the page's code, when it is first opened. */
  load: () => Promise<{ default: ComponentType }>;
  /** The page's entry in the navigation rail; lower orders come first. */
  nav?: { label: string; icon: LucideIcon; order: number };
  /** Opens without a login, and outside the frame. */
  public?: boolean;
}
