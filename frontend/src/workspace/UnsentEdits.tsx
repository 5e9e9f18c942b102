import { useInterval, useWindowEvent } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { useLocation } from "wouter";
import { LIBRARY } from "../api/library";
import { useChange } from "../api/useChange";
import { confirm } from "../ui/confirm";
import { formatDate } from "../ui/format";
import { type Draft, isInMemoryOnly } from "./drafts";
import { saveCopy, UNTITLED } from "./modelServer";
import { Notice, NoticeButton } from "./Notice";
import type { Trouble } from "./Saver";
import { forgetUnsent, sendUnsent, type Unsent, useUnsent } from "./unsent";
import { claim, disown, unsignedDrafts } from "./unsignedDrafts";

const ROUND_MS = 2000;

const titleOf = ({ document }: Draft) => `“${document.name || UNTITLED}”`;

function explain(trouble: Trouble): string {
  switch (trouble.kind) {
    case "offline":
      return "They are sent as soon as the server answers.";
    case "conflict":
      return "Another version was saved meanwhile.";
    case "gone":
      return "The model was deleted, or is no longer shared with you.";
    case "refused":
      return trouble.message;
  }
}

function UnsentNotice({ draft }: { draft: Unsent }) {
  const { key, modelId, document, trouble } = draft;
  const [location, navigate] = useLocation();
  const copy = useChange(LIBRARY, async () => {
    const id = await saveCopy(document, "my version");
    forgetUnsent(key);
    navigate(`/models/${id}`);
  });
  async function discard() {
    const message = `Your unsent edits to ${titleOf(draft)} exist nowhere else.`;
    const question = { title: "Discard your edits?", message, action: "Discard", danger: true };
    if (await confirm(question)) forgetUnsent(key);
  }
  const address = `/models/${modelId}`;
  const atRisk = isInMemoryOnly(key);
  const risk = atRisk ? " They are too large for this browser to keep: leave this tab open." : "";
  return (
    <Notice
      color={atRisk ? "red" : "yellow"}
      text={`Your edits to ${titleOf(draft)} are not saved. ${explain(trouble)}${risk}`}
    >
      {trouble.kind === "conflict" && location !== address && (
        <NoticeButton onClick={() => navigate(address)}>Choose a version</NoticeButton>
      )}
      {trouble.kind !== "offline" && (
        <>
          <NoticeButton loading={copy.isPending} onClick={() => copy.mutate()}>
            Save as a new model
          </NoticeButton>
          <NoticeButton onClick={discard}>Discard my edits</NoticeButton>
        </>
      )}
    </Notice>
  );
}

function UnsignedNotices() {
  const { data, refetch } = useQuery({ queryKey: ["unsigned drafts"], queryFn: unsignedDrafts });
  const answer = (draft: Draft, decide: (draft: Draft) => void) => () => {
    decide(draft);
    void refetch();
    void sendUnsent();
  };
  return data?.map((draft) => {
    const when = formatDate(new Date(draft.written).toISOString());
    return (
      <Notice
        key={draft.key}
        text={`This browser holds unsent edits to ${titleOf(draft)}, made on ${when}. Are they yours?`}
      >
        <NoticeButton onClick={answer(draft, claim)}>Yes, save them</NoticeButton>
        <NoticeButton onClick={answer(draft, disown)}>Not mine</NoticeButton>
      </Notice>
    );
  });
}

/** On every page: keeps sending the user's unsent edits, and says which have not arrived. */
export function UnsentEdits() {
  const { drafts } = useUnsent();
  useEffect(() => void sendUnsent({ insist: true }), []);
  useInterval(() => sendUnsent(), ROUND_MS, { autoInvoke: true });
  useWindowEvent("focus", () => sendUnsent({ insist: true }));
  useWindowEvent("beforeunload", (event) => {
    if (drafts.some(({ key }) => isInMemoryOnly(key))) event.preventDefault();
  });
  return (
    <>
      {drafts.map((draft) => (
        <UnsentNotice key={draft.key} draft={draft} />
      ))}
      <UnsignedNotices />
    </>
  );
}
