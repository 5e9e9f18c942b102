/** Keeps an open model true to what happens elsewhere: a change of role, or someone's save. */

import { useWindowEvent } from "@mantine/hooks";
import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useState } from "react";
import { personName, useMe } from "../accounts/session";
import { api, ok } from "../api/client";
import { isGone } from "../api/errors";
import { LIBRARY } from "../api/library";
import { notify, notifyError } from "../ui/notify";
import { reload, useSaving } from "./autosave";
import { SET_ASIDE } from "./conflict";
import { fetchStatus } from "./modelServer";
import { Notice, NoticeButton } from "./Notice";
import { useWorkspace } from "./store";

const POLL_MS = 3000;

async function look(id: string) {
  const { revision: shown, unsaved } = useWorkspace.getState();
  const { role, revision } = await fetchStatus(id);
  const now = useWorkspace.getState();
  // While this page is saving, the newer revision may be its own.
  if (revision <= shown || unsaved || now.unsaved || now.revision !== shown) return { role };
  const query = { page_size: Math.min(revision - shown + 1, 200) };
  const { results } = await ok(
    api.GET("/api/models/{id}/revisions/", { params: { path: { id }, query } }),
  );
  const setAside = results.some(({ number, name }) => number === shown && name === SET_ASIDE);
  return { role, newer: { shown, revision, setAside, author: results[0]?.author } };
}

type Newer = NonNullable<Awaited<ReturnType<typeof look>>["newer"]>;

/** `onRoleChange` should open the model afresh, which sets aside edits that it can no longer take. */
export function Elsewhere({ onRoleChange }: { onRoleChange: () => void }) {
  const id = useWorkspace((state) => state.modelId);
  const readOnly = useWorkspace((state) => state.readOnly);
  const refused = useSaving(
    ({ trouble }) => trouble?.kind === "refused" || trouble?.kind === "gone",
  );
  const client = useQueryClient();
  const { data, error, refetch } = useQuery({
    queryKey: ["model status", id, readOnly],
    queryFn: () => look(id),
    refetchInterval: POLL_MS,
    gcTime: 0,
    retry: false,
    refetchOnWindowFocus: false,
  });
  useWindowEvent("visibilitychange", async () => {
    if (document.hidden) return;
    // The look comes first, since it compares the server with the revision that was shown.
    await refetch();
    // An open dialog holds edits of this revision; and if the server is away, it is all there is.
    if (!document.querySelector("[aria-modal=true]")) reload().catch(() => {});
  });
  useEffect(() => {
    if (refused) void refetch();
  }, [refused, refetch]);

  const gone = isGone(error);
  const changed = gone || (data !== undefined && (data.role === "viewer") !== readOnly);
  const follow = useEffectEvent(() => {
    if (!gone)
      notify(readOnly ? "You can now edit this model." : "You can now only view this model.");
    void client.invalidateQueries({ queryKey: [LIBRARY] });
    onRoleChange();
  });
  useEffect(() => {
    if (changed) follow();
  }, [changed]);

  return <NewerRevision newer={data?.newer} />;
}

function NewerRevision({ newer }: { newer?: Newer }) {
  const me = useMe();
  const revision = useWorkspace((state) => state.revision);
  // Losing a conflict stays news even once the winning version is on the screen.
  const [lost, setLost] = useState<Newer>();
  const [dismissed, setDismissed] = useState<number>();
  if (newer?.setAside && newer.shown !== lost?.shown) setLost(newer);
  const behind = newer?.shown === revision ? newer : undefined;
  const news = lost && lost.shown !== dismissed ? lost : behind;
  if (!news) return null;

  const { author, shown, setAside } = news;
  const who = author && author.id !== me?.id ? personName(author) : "Another tab";
  const text = setAside
    ? `${who} edited this model at the same time, and went on with their own version. The one from this tab is kept in History as revision ${shown}.`
    : `${who} has saved revision ${news.revision}. This tab shows revision ${shown}.`;
  return (
    <Notice color={setAside ? "yellow" : "blue"} text={text}>
      {behind && (
        <NoticeButton onClick={() => reload().catch(notifyError)}>Show the latest</NoticeButton>
      )}
      {setAside && <NoticeButton onClick={() => setDismissed(shown)}>Dismiss</NoticeButton>}
    </Notice>
  );
}
