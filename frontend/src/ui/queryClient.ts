import { MutationCache, QueryClient } from "@tanstack/react-query";
import { ApiError, isPassing } from "../api/errors";
import { notifyError } from "./notify";

export const queryClient: QueryClient = new QueryClient({
  defaultOptions: {
    // The server is often on this very machine, so being offline is no reason to pause.
    queries: {
      networkMode: "always",
      retry: (failures, error) => failures < 2 && isPassing(error),
    },
    mutations: { networkMode: "always" },
  },
  mutationCache: new MutationCache({
    // No action fails in silence. A form that shows its own error sets `meta: { inline: true }`.
    onError(error, _variables, _context, mutation) {
      if (!mutation.meta?.inline && !mutation.options.onError) notifyError(error);
      // The page offered something that the user's role does not allow, so the page is out of date.
      if (error instanceof ApiError && [403, 404].includes(error.status)) {
        void queryClient.invalidateQueries({ predicate: (query) => query.isStale() });
      }
    },
  }),
});
