/** Opening a model in the workspace, and saving it for as long as it is open. */

import { create } from "zustand";
import { api, byId, ok } from "../api/client";
import { asDiagram, type Diagram, type Document } from "../document/types";
import { placeAll } from "../editor/layout/placement";
import { isCrowded, spreadOut } from "../editor/layout/spacing";
import { readOwnQuestion } from "./ownQuestion";
import { type Listener, Saver, type Server, type Stored, type Trouble } from "./Saver";
import { findDraft } from "./storage";
import { useWorkspace } from "./store";

/** A request that outlives its page may carry 64 kB, and a character takes up to three bytes. */
const MOST_KEPT_ALIVE = 20_000;

export const useSaving = create<{ trouble?: Trouble; keptInBrowser?: boolean }>(() => ({}));

let saver: Saver | undefined;
let closing: Promise<void> | undefined;
let openings = 0;

function fetchModel(id: string) {
  return ok(api.GET("/api/models/{id}/", byId(id)));
}

function serverOf(id: string): Server {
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

function startSaver(modelId: string, revision: number, saved: Diagram): Saver {
  const listener: Listener = {
    saved(receipt, unsaved) {
      if (saver !== started) return;
      useWorkspace.setState({ ...receipt, unsaved });
      useSaving.setState({}, true);
    },
    troubled(trouble, keptInBrowser) {
      if (saver === started) useSaving.setState({ trouble, keptInBrowser });
    },
  };
  const started = new Saver(modelId, revision, saved, serverOf(modelId), listener);
  return started;
}

useWorkspace.subscribe((now, before) => {
  if (!saver) return;
  if (now.document === before.document) return;
  saver.changed(now.document);
  // An undo can return to what is saved, which leaves the server nothing to confirm.
  if (saver.isSettled) useWorkspace.setState({ unsaved: false });
});

/** Fetch a model, and give the step that shows it. Its layout is no edit, and is not saved alone. */
async function prepare(modelId: string) {
  const stored = await fetchModel(modelId);
  const placed = await placeAll(asDiagram(stored.document));
  // Other programs draw smaller nodes, so a file fresh from one may need more room.
  const saved = stored.revision === 1 && isCrowded(placed.nodes) ? spreadOut(placed) : placed;
  const show = (resuming: boolean) => {
    const draft = resuming ? findDraft(modelId) : undefined;
    const document = draft?.document ?? saved;
    const { tab, modelId: shown } = useWorkspace.getState();
    saver = undefined;
    useSaving.setState({}, true);
    useWorkspace.setState({
      ...useWorkspace.getInitialState(),
      ...(shown === modelId && { tab }),
      modelId,
      document,
      revision: stored.revision,
      flaws: stored.flaws,
      unsaved: Boolean(draft),
      readOnly: stored.role === "viewer",
      ownQuestion: readOwnQuestion(modelId),
    });
    saver = startSaver(modelId, stored.revision, saved);
    if (draft) saver.resume(draft);
  };
  return { stored, show };
}

export async function openModel(modelId: string) {
  const opening = ++openings;
  await closing;
  const { show } = await prepare(modelId);
  if (opening === openings) show(true);
}

export function closeModel() {
  openings++;
  closing = saver?.close() ?? closing;
  saver = undefined;
}

/** Save every edit now, and give the revision that holds them. */
export async function flush(): Promise<number> {
  return saver ? saver.flush() : useWorkspace.getState().revision;
}

/** Show the server's latest revision if it is newer. Unsaved edits are never dropped for it. */
export async function reload() {
  const { modelId, document, revision } = useWorkspace.getState();
  const before = saver;
  const { stored, show } = await prepare(modelId);
  const now = useWorkspace.getState();
  const idle = saver === before && now.document === document && !now.unsaved;
  if (saver && idle && stored.revision > Math.max(revision, now.revision)) {
    saver.discard();
    show(false);
  }
}

/** Save what the page holds, as it is hidden or closed. False if closing would lose edits. */
export function secure(): boolean {
  // A field that is being typed in commits when it loses the focus.
  if (document.activeElement?.matches("input, textarea")) {
    (document.activeElement as HTMLElement).blur();
  }
  const kept = saver?.keepDraft() ?? true;
  void saver?.saveQuietly();
  return kept;
}

async function saveCopy(document: Document, whose: string): Promise<string> {
  const name = `${document.name || "Untitled model"} (${whose})`;
  const body = { document: { ...document, name } };
  return (await ok(api.POST("/api/models/", { body }))).id;
}

/** Put this page's version in a new model, and give its id. */
export async function setMineAside(): Promise<string> {
  const copy = await saveCopy(useWorkspace.getState().document, "my version");
  saver?.discard();
  return copy;
}

/** End a conflict. One version stays in this model; the other becomes the copy that is returned. */
export async function settle(theirs: Stored, keep: "mine" | "theirs"): Promise<string> {
  if (keep === "mine") {
    const copy = await saveCopy(theirs.document, "other version");
    await saver?.overrule(theirs.revision);
    return copy;
  }
  const { show } = await prepare(useWorkspace.getState().modelId);
  const copy = await setMineAside();
  show(false);
  return copy;
}
