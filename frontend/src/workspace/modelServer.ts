/** The requests by which a model is loaded and saved. */

import { api, byId, ok } from "../api/client";
import type { Document } from "../document/types";
import type { Server } from "./Saver";

/** A request that outlives its page may carry 64 kB, and a character takes up to three bytes. */
const MOST_KEPT_ALIVE = 20_000;

export const UNTITLED = "Untitled model";

export const fetchModel = (id: string) => ok(api.GET("/api/models/{id}/", byId(id)));

/** The model's latest revision number and the user's role, without its document. */
export const fetchStatus = (id: string) => ok(api.GET("/api/models/{id}/status/", byId(id)));

export function fetchRevision(id: string, number: number) {
  return ok(api.GET("/api/models/{id}/revisions/{number}/", { params: { path: { id, number } } }));
}

export function serverOf(id: string): Server {
  return {
    load: () => fetchModel(id),
    save(document, revision) {
      const body = { document, revision, autosave: true };
      const text = JSON.stringify(body);
      const request = { ...byId(id), body, bodySerializer: () => text };
      return ok(
        api.PUT("/api/models/{id}/", { ...request, keepalive: text.length < MOST_KEPT_ALIVE }),
      );
    },
  };
}

/** Store a version as a new model of the user's, and give its id. */
export async function saveCopy(document: Document, whose: string): Promise<string> {
  const name = `${document.name || UNTITLED} (${whose})`;
  const body = { document: { ...document, name } };
  return (await ok(api.POST("/api/models/", { body }))).id;
}
