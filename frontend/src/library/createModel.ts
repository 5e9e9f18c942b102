import { api, ok } from "../api/client";
import { LIBRARY } from "../api/library";
import type { ModelDocument } from "../api/types";
import { useChange } from "../api/useChange";

/** A mutation that stores a document as a new model, and answers with the model. */
export function useCreateModel(settings?: { inline?: boolean }) {
  return useChange(
    LIBRARY,
    (document: ModelDocument) => ok(api.POST("/api/models/", { body: { document } })),
    settings,
  );
}
