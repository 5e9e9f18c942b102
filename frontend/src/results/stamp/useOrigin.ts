import { useMemo } from "react";
import { useRevision } from "../../api/library";
import { sameMeaning } from "../../document/compare";
import { asDiagram, type Diagram } from "../../document/types";
import { useWorkspace } from "../../workspace/store";

export interface Origin {
  /** The model that the job ran on, to draw its result with. */
  diagram: Diagram;
  /** The open model has since come to mean something else, saved or not. Its layout is no matter. */
  modelChanged: boolean;
}

/** Where a job of the open model came from; undefined until that is known. */
export function useOrigin(job?: { revision?: number | null }): Origin | undefined {
  const revision = job?.revision;
  const modelId = useWorkspace((state) => state.modelId);
  const document = useWorkspace((state) => state.document);
  const untouched = useWorkspace((state) => state.revision === revision && !state.unsaved);
  // It is fetched before it is needed: by the time of an edit, the server may be out of reach.
  const { data, isLoading } = useRevision(modelId, revision);
  const solved = data?.document;
  return useMemo(() => {
    if (revision == null) return undefined;
    if (untouched || (solved && sameMeaning(solved, document))) {
      return { diagram: document, modelChanged: false };
    }
    if (isLoading) return undefined;
    // A revision that cannot be fetched cannot be shown to be the same.
    return { diagram: solved ? asDiagram(solved) : document, modelChanged: true };
  }, [revision, untouched, solved, isLoading, document]);
}
