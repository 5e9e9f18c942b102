import { lazy, Suspense, useState } from "react";
import { useLocation } from "wouter";
import { LIBRARY } from "../api/library";
import { useChange } from "../api/useChange";
import { shelfAddress } from "../ui/shelf";
import { asModels } from "./files";
import type { Entry } from "./ImportReport";
import { importFiles, type Stored } from "./importing";

const ImportReport = lazy(() => import("./ImportReport"));

export interface ImportProps {
  /** Called with the id of the new model that is to be opened. */
  onImported: (modelId: string) => void;
}

/** Stores each file as a new model or collection. `report` is the dialog of what became of them. */
export function useImport({ onImported }: ImportProps) {
  const [, navigate] = useLocation();
  const [entries, setEntries] = useState<Entry[]>([]);

  function open({ kind, id }: Stored) {
    setEntries([]);
    if (kind === "model") onImported(id);
    else navigate(shelfAddress({ collection: id }));
  }

  /** One model or collection is opened at once, because the workspace shows import notes too. */
  function show(next: Entry[]) {
    const [only, ...others] = next;
    if (only && others.length === 0 && "id" in only.outcome) open(only.outcome);
    else setEntries(next);
  }

  const run = useChange(
    LIBRARY,
    async (chosen: File[]) => {
      const next: Entry[] = [];
      for (const files of asModels(chosen)) next.push({ files, outcome: await importFiles(files) });
      return next;
    },
    { onSuccess: show },
  );

  const report = entries.length > 0 && (
    <Suspense>
      <ImportReport
        entries={entries}
        onChange={show}
        onOpen={open}
        onClose={() => setEntries([])}
      />
    </Suspense>
  );
  return { start: run.mutate, busy: run.isPending, report };
}
