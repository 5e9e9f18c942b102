import { MantineProvider } from "@mantine/core";
import { Notifications } from "@mantine/notifications";
import { QueryClientProvider } from "@tanstack/react-query";
import { Route, Switch } from "wouter";
import { LoginGate } from "../accounts/LoginGate";
import { ConfirmDialog } from "../ui/confirm";
import { PageBoundary } from "../ui/PageBoundary";
import type { PageRoute } from "../ui/pageRoute";
import { queryClient } from "../ui/queryClient";
import { cssVariables, theme } from "../ui/theme";
import { Frame } from "./Frame";
import { NotFound } from "./NotFound";
import { pages } from "./pages";

const toRoute = ({ path, page: Page }: PageRoute) => (
  <Route key={path} path={path}>
    <PageBoundary key={path}>
      <Page />
    </PageBoundary>
  </Route>
);

export function App() {
  return (
    <MantineProvider theme={theme} cssVariablesResolver={cssVariables} defaultColorScheme="auto">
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
