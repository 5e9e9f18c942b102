import { Box, Button } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { SearchX } from "lucide-react";
import { Suspense, useEffect, useState } from "react";
import { Link, useParams } from "wouter";
import { isGone } from "../api/errors";
import { useEditor } from "../editor/store";
import { Empty, ErrorNotice, Loading } from "../ui/states";
import { closeModel, openModel, secure } from "../workspace/autosave";
import { Elsewhere } from "../workspace/Elsewhere";
import { SaveTrouble } from "../workspace/SaveTrouble";
import { closeSensorDialog, useSensorDialog } from "../workspace/sensorDialogs";
import { openTab, requestSolve } from "../workspace/store";
import { CanvasDialog, preloadParts, SensorDialog } from "./deferred";
import { Header } from "./Header";
import { Panes } from "./Panes";
import { panels } from "./registry";
import classes from "./Workspace.module.css";

/** `?tab=learn` opens that tab and `?solve` presses Solve, once. A reload keeps the open tab. */
function followLink() {
  const query = new URLSearchParams(location.search);
  const tab = query.get("tab") ?? history.state?.tab;
  if (panels.some(({ id }) => id === tab)) openTab(tab);
  if (query.has("solve")) requestSolve();
  if (query.has("tab") || query.has("solve"))
    history.replaceState(history.state, "", location.pathname);
}

function Dialogs() {
  const { open } = useSensorDialog();
  const dialog = useEditor((editor) => editor.dialog);
  useEffect(() => closeSensorDialog, []);
  return (
    <Suspense>
      {open && <SensorDialog open={open} />}
      {dialog && <CanvasDialog dialog={dialog} />}
    </Suspense>
  );
}

function Workspace({ onReopen }: { onReopen: () => void }) {
  useEffect(preloadParts, []);
  useWindowEvent("beforeunload", (event) => secure() || event.preventDefault());
  useWindowEvent("pagehide", secure);
  useWindowEvent("visibilitychange", () => document.hidden && secure());
  return (
    <div className={classes.workspace}>
      <Header />
      <SaveTrouble onReopen={onReopen} />
      <Elsewhere onRoleChange={onReopen} />
      <Panes />
      <Dialogs />
    </div>
  );
}

function Opening({ id, onReopen }: { id: string; onReopen: () => void }) {
  const [outcome, setOutcome] = useState<Error | "open">();
  useEffect(() => {
    let wanted = true;
    openModel(id).then(
      () => {
        if (!wanted) return;
        followLink();
        setOutcome("open");
      },
      (error) => wanted && setOutcome(error),
    );
    return () => {
      wanted = false;
      closeModel();
    };
  }, [id]);

  if (outcome === "open") return <Workspace onReopen={onReopen} />;
  if (isGone(outcome)) {
    const hint =
      "It may have been deleted, or it is not shared with you. Ask its owner for access.";
    return (
      <Empty icon={SearchX} title="This model is not here" hint={hint}>
        <Button component={Link} href="/" variant="default">
          Go to the start page
        </Button>
      </Empty>
    );
  }
  if (!outcome) return <Loading />;
  return (
    <Box p="xl">
      <ErrorNotice error={outcome} title="The model could not be opened" onRetry={onReopen} />
    </Box>
  );
}

export default function WorkspacePage() {
  const { id } = useParams<{ id: string }>();
  const [attempt, setAttempt] = useState(0);
  return <Opening key={`${id} ${attempt}`} id={id} onReopen={() => setAttempt(attempt + 1)} />;
}
