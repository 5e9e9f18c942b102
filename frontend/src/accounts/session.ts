import { queryOptions, useQuery } from "@tanstack/react-query";
import { api, ok } from "../api/client";
import { ApiError } from "../api/errors";
import type { Schemas } from "../api/types";
import { queryClient } from "../ui/queryClient";

const ME = "/api/me/";

let pageUser: Schemas["Me"] | undefined;

/** Whose page this is: the first user who was logged in on it. It never passes to another. */
export const userOfPage = () => pageUser;

async function fetchMe() {
  try {
    const me = await ok(api.GET(ME));
    pageUser ??= me;
    if (me.id === pageUser.id) return me;
    // Someone else has logged in from another tab. Loading afresh leaves nothing of the first user.
    location.reload();
    return null;
  } catch (error) {
    if (error instanceof ApiError && error.status === 401) return null;
    throw error;
  }
}

/** The user who is logged in, or null. */
export const meQuery = queryOptions({ queryKey: ["me"], queryFn: fetchMe, staleTime: 60_000 });

api.use({
  onRequest({ request, schemaPath }) {
    const asksWho = schemaPath === ME && request.method === "GET";
    if (pageUser && !asksWho) request.headers.set("X-Expected-User", String(pageUser.id));
  },
  // When a session ends, the login form takes the page's place and the address stays.
  onResponse({ request, response }) {
    if (response.status === 401 && request.headers.has("X-Expected-User")) {
      void queryClient.invalidateQueries({ queryKey: meQuery.queryKey }, { cancelRefetch: false });
    }
  },
});

/** The user, for any page inside the frame. */
export function useMe(): Schemas["Me"] | undefined {
  return useQuery(meQuery).data ?? undefined;
}

export const personName = ({ name, username }: Pick<Schemas["Me"], "name" | "username">) =>
  name || username;
