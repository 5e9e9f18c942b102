import { keepPreviousData, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { useLocation } from "wouter";
import { api, byId, multipart, ok } from "../api/client";
import type { Schemas } from "../api/types";
import { useChange } from "../api/useChange";
import { downloadCsv } from "../ui/download";

export type Search = Schemas["Search"];
export type Cluster = Schemas["ClusterView"];
export type Move = number[] | "simulate" | "undo";
export type NewSearch = Omit<Schemas["NewSearchRequest"], "file"> & { file?: File };

// A device or a colleague may be answering too.
const REFRESH_MS = 2000;

export function useSearch(id: string) {
  return useQuery({
    queryKey: ["search", id],
    // The client's types widen tuples to arrays; the casts here give back the schema's own.
    queryFn: () => ok(api.GET("/api/searches/{id}/", byId(id))) as Promise<Search>,
    refetchInterval: (query) => !query.state.error && REFRESH_MS,
  });
}

/** Answers the open query with the indexes of some clusters, simulates that, or undoes. */
export function useMove({ id, state: { query } }: Search) {
  const client = useQueryClient();
  const queryKey = ["search", id];
  return useMutation({
    mutationFn: (move: Move) =>
      ok(
        Array.isArray(move)
          ? api.POST("/api/searches/{id}/answer/", { ...byId(id), body: { query, answer: move } })
          : api.POST(`/api/searches/{id}/${move}/`, { ...byId(id), body: { query } }),
      ),
    async onSuccess(search) {
      await client.cancelQueries({ queryKey });
      client.setQueryData(queryKey, search);
    },
    onSettled: (_search, error) => error && client.invalidateQueries({ queryKey }),
  });
}

/** Starts a search and opens it. */
export function useStart(inline = false) {
  const [, navigate] = useLocation();
  return useChange(
    "searches",
    ({ file, encoding, ...body }: NewSearch) => {
      const form = file && {
        file,
        encoding,
        name: body.name,
        options: JSON.stringify(body.options),
      };
      return ok(api.POST("/api/searches/", form ? multipart(form) : { body }));
    },
    { inline, onSuccess: ({ id }) => navigate(`/locate/${id}`) },
  );
}

// A picture never changes while its query is open, and the last one stays up until the next comes.
const PICTURE = { placeholderData: keepPreviousData, staleTime: Infinity, gcTime: 10_000 };

export function useBeliefMap({ id, state }: Search) {
  return useQuery({
    ...PICTURE,
    queryKey: ["belief map", id, state.query],
    queryFn: () =>
      ok(api.GET("/api/searches/{id}/map/", byId(id))) as Promise<Schemas["BeliefMap"]>,
  });
}

export function useBeliefTreemap({ id, state }: Search, node: number | undefined) {
  return useQuery({
    ...PICTURE,
    queryKey: ["belief treemap", id, state.query, node],
    queryFn: () =>
      ok(api.GET("/api/searches/{id}/treemap/", { params: { path: { id }, query: { node } } })),
  });
}

/** Saves which cluster of the open query each item is in. */
export async function downloadQuery({ id, name, state }: Search) {
  const { ids } = await ok(api.GET("/api/searches/{id}/members/", byId(id)));
  const rows = state.clusters.flatMap(({ first, size }, index) =>
    ids.slice(first, first + size).map((item) => [index + 1, item]),
  );
  downloadCsv(`${name} query ${state.summary.queries + 1}.csv`, [["cluster", "id"], ...rows]);
}
