import { MantineProvider } from "@mantine/core";
import { Notifications } from "@mantine/notifications";
import { QueryClientProvider } from "@tanstack/react-query";
import { useEffect } from "react";
import { matchRoute, Route, Switch, useRouter } from "wouter";
import { LoginGate } from "../accounts/LoginGate";
import { ConfirmDialog } from "../ui/confirm";
import { PageBoundary } from "../ui/PageBoundary";
import type { PageRoute } from "../ui/pageRoute";
import { queryClient } from "../ui/queryClient";
import { cssVariables, theme } from "../ui/theme";
import { Frame } from "./Frame";
import { NotFound } from "./NotFound";
import { pages } from "./pages";
import { loadPage, RoutedPage } from "./RoutedPage";

const toRoute = (route: PageRoute) => (
  <Route key={route.path} path={route.path}>
    <PageBoundary key={route.path}>
      <RoutedPage route={route} />
    </PageBoundary>
  </Route>
);

export function App() {
  const { parser } = useRouter();
  // The first page's code comes while the server is asked who is logged in.
  useEffect(() => {
    const first = pages.find(({ path }) => matchRoute(parser, path, location.pathname)[0]);
    // If it fails to load, the page says so when it is shown.
    if (first) loadPage(first).catch(() => {});
  }, [parser]);
  return (
    <MantineProvider
      theme={theme}
      cssVariablesResolver={cssVariables}
      deduplicateCssVariables={false}
      defaultColorScheme="auto"
    >
      <QueryClientProvider client={queryClient}>
        <Notifications position="bottom-center" />
        <ConfirmDialog />
        <Switch>
          {pages.filter((route) => route.public).map(toRoute)}
          <Route>
            <LoginGate>
              <Frame>
                <Switch>
                  {pages.filter((route) => !route.public).map(toRoute)}
                  <Route component={NotFound} />
                </Switch>
              </Frame>
            </LoginGate>
          </Route>
        </Switch>
      </QueryClientProvider>
    </MantineProvider>
  );
}
