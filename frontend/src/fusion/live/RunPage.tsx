import { Anchor, Button, Grid, Stack } from "@mantine/core";
import { useQueryClient } from "@tanstack/react-query";
import { Download, Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link, useLocation, useParams } from "wouter";
import { api, byId, ok } from "../../api/client";
import { useChange } from "../../api/useChange";
import { ShareButton } from "../../library/ShareDialog";
import { confirm } from "../../ui/confirm";
import type { Typed } from "../../ui/Form";
import { formatNumber } from "../../ui/format";
import { IconButton } from "../../ui/IconButton";
import { Page } from "../../ui/Page";
import { RenameDialog } from "../../ui/RenameDialog";
import { ErrorNotice, Loaded } from "../../ui/states";
import { ActionCard } from "./ActionCard";
import { History } from "./History";
import { Outlook } from "./Outlook";
import {
  labelOf,
  nodeOf,
  RUNS,
  type Run,
  stateLabel,
  useAdviceWhenReady,
  useRun,
  useRunChanges,
} from "./queries";
import { ReadingsCard } from "./ReadingsCard";

const BACK = { label: "Live runs", href: "/runs" };

export default function RunPage() {
  const { id } = useParams<{ id: string }>();
  const query = useRun(id);
  if (query.data) return <LiveRun key={id} stored={query.data} trouble={query.error} />;
  return (
    <Page title="Live run" back={BACK}>
      <Loaded query={query}>{() => null}</Loaded>
    </Page>
  );
}

function LiveRun({ stored, trouble }: { stored: Run; trouble: Error | null }) {
  const changes = useRunChanges(stored);
  useAdviceWhenReady(stored);
  // Advice is for the state that the server last showed, which a change under way leaves behind.
  const run = changes.busy
    ? { ...stored, advice: null, advice_error: null, advice_pending: true }
    : stored;
  const { budget, evidence = {} } = run.options;
  const given = Object.entries(evidence).map(
    ([id, state]) => `${labelOf(run, id)}: ${stateLabel(nodeOf(run, id), state)}`,
  );
  const source = `${run.model_name}, revision ${run.revision}`;
  return (
    <Page
      title={run.name}
      back={BACK}
      description={
        <>
          {run.model ? (
            <Anchor component={Link} href={`/models/${run.model}`} inherit underline="always">
              {source}
            </Anchor>
          ) : (
            source
          )}
          {budget != null && ` · budget ${formatNumber(budget)} a step`}
          {given.length > 0 && ` · known at every step: ${given.join(", ")}`}
          {` · ${formatNumber(run.spent)} spent in all`}
        </>
      }
      actions={<RunActions run={run} />}
    >
      <ErrorNotice
        title="What is shown may be out of date"
        error={changes.error ? null : trouble}
      />
      <Outlook run={stored} />
      <Grid>
        <Grid.Col span={{ base: 12, md: 6 }}>
          <ReadingsCard run={run} changes={changes} />
        </Grid.Col>
        <Grid.Col span={{ base: 12, md: 6 }}>
          <Stack>
            <ActionCard run={run} changes={changes} />
            <History run={run} />
          </Stack>
        </Grid.Col>
      </Grid>
    </Page>
  );
}

function RunActions({ run: { id, name, role } }: { run: Run }) {
  const [, navigate] = useLocation();
  const client = useQueryClient();
  const [renaming, setRenaming] = useState(false);
  const rename = useChange(
    "run",
    (typed: Typed) =>
      ok(api.PATCH("/api/runs/{id}/", { ...byId(id), body: { name: typed("name") } })),
    { inline: true, onSuccess: () => setRenaming(false) },
  );
  const remove = useChange(RUNS, () => ok(api.DELETE("/api/runs/{id}/", byId(id))), {
    onSuccess() {
      navigate("/runs");
      client.removeQueries({ queryKey: ["run", id] });
    },
  });
  const askToRemove = async () => {
    const message = "Its readings and beliefs cannot be brought back. The model stays.";
    if (await confirm({ title: `Delete “${name}”?`, message, action: "Delete", danger: true })) {
      remove.mutate();
    }
  };
  return (
    <>
      {role !== "viewer" && (
        <IconButton label="Rename" icon={Pencil} onClick={() => setRenaming(true)} />
      )}
      {role === "owner" && (
        <IconButton label="Delete the run" icon={Trash2} onClick={askToRemove} />
      )}
      <Button
        component="a"
        href={`/api/runs/${id}/log/`}
        variant="default"
        leftSection={<Download size={15} />}
      >
        Log
      </Button>
      {role === "owner" && <ShareButton kind="runs" id={id} name={name} />}
      {renaming && (
        <RenameDialog noun="run" name={name} change={rename} onCancel={() => setRenaming(false)} />
      )}
    </>
  );
}
