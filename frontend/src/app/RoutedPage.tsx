import { type ComponentType, useEffect, useState } from "react";
import type { PageRoute } from "../ui/pageRoute";
import { Loading } from "../ui/states";

const loaded = new Map<PageRoute, ComponentType>();

export async function loadPage(route: PageRoute) {
  loaded.set(route, (await route.load()).default);
}

/** A page, as soon as its code is there. `lazy` would keep the spinner up for 300 ms at least. */
export function RoutedPage({ route }: { route: PageRoute }) {
  const [outcome, setOutcome] = useState<Error | "loaded">();
  const Page = loaded.get(route);
  useEffect(() => {
    if (!Page) loadPage(route).then(() => setOutcome("loaded"), setOutcome);
  }, [route, Page]);
  if (outcome instanceof Error) throw outcome;
  return Page ? <Page /> : <Loading />;
}
