/** Ending a conflict between two versions of a model, so that neither is lost. */

import { api, ok } from "../api/client";
import { overrule, setMineAside } from "./autosave";
import { fetchRevision, saveCopy } from "./modelServer";
import type { Stored } from "./Saver";
import { useWorkspace } from "./store";

/** The name of the losing revision. It keeps that revision for good, and tells its author. */
export const SET_ASIDE = "Set aside in a conflict";

async function markAsSetAside(id: string, number: number) {
  if ((await fetchRevision(id, number)).name) return;
  const request = { params: { path: { id, number } }, body: { name: SET_ASIDE } };
  await ok(api.PATCH("/api/models/{id}/revisions/{number}/", request));
}

/** One version stays in this model; the other becomes the copy whose id is returned. */
export async function settle(theirs: Stored, keep: "mine" | "theirs"): Promise<string> {
  if (keep === "theirs") return setMineAside();
  await markAsSetAside(useWorkspace.getState().modelId, theirs.revision);
  const copy = await saveCopy(theirs.document, "other version");
  await overrule(theirs.revision);
  return copy;
}
