import { Anchor, Button, Divider, FileButton, Group, Stack, Text } from "@mantine/core";
import { Activity, Upload } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { api, multipart, ok } from "../../api/client";
import { useJob } from "../../api/useJob";
import { hasDecision } from "../../document/lookup";
import { JobProgress } from "../../ui/JobProgress";
import { Row, Rows } from "../../ui/Rows";
import { ErrorNotice } from "../../ui/states";
import { flush, questionOf, useWorkspace } from "../../workspace";
import { FramingFields } from "../../workspace/FramingFields";
import { LimitFields, type Limits } from "../LimitFields";
import { runLine, useRuns, useStartRun } from "../live/queries";
import { PersistFields, usePersist } from "../PersistFields";
import { TrackView } from "../views/TrackView";

export default function TimePanel() {
  const modelId = useWorkspace((state) => state.modelId);
  return <OverTime key={modelId} model={modelId} />;
}

function OverTime({ model }: { model: string }) {
  const document = useWorkspace((state) => state.document);
  const [limits, setLimits] = useState<Limits>({});
  const persist = usePersist(document);
  const runs = useRuns({ model, page_size: 5 }).data?.results ?? [];
  const replay = useJob("track");

  const start = useStartRun(async () => {
    const { target, stakes, objective } = questionOf(useWorkspace.getState());
    const options = { target, stakes, objective, ...limits, persist: persist.value };
    return { model, revision: await flush(), options };
  });
  const upload = (file: File | null) =>
    file &&
    replay.start(async () => {
      const revision = String(await flush());
      const form = multipart({ file, model, revision, persist: JSON.stringify(persist.value) });
      return ok(api.POST("/api/runs/replay/", form));
    });

  return (
    <Stack gap="sm">
      <PersistFields {...persist} />
      <Heading title="Live run">
        Get advice on what to read next, enter readings as they come, and act, step after step.
      </Heading>
      {!hasDecision(document) && <FramingFields />}
      <Group
        component="form"
        gap="xs"
        align="end"
        wrap="nowrap"
        onSubmit={(event) => {
          event.preventDefault();
          start.mutate();
        }}
      >
        <LimitFields limits={limits} onChange={setLimits} per=" a step" />
        <Button
          size="xs"
          flex="none"
          leftSection={<Activity size={14} />}
          loading={start.isPending}
          type="submit"
        >
          Start a run
        </Button>
      </Group>
      <ErrorNotice error={start.error} />
      {runs.length > 0 && (
        <Rows>
          {runs.map((run) => (
            <Row
              key={run.id}
              icon={Activity}
              title={
                <Anchor component={Link} href={`/runs/${run.id}`} inherit>
                  {run.name}
                </Anchor>
              }
              detail={runLine(run)}
            />
          ))}
        </Rows>
      )}
      <Divider />
      <Group gap="xs" wrap="nowrap" align="end">
        <Heading title="Replay a log">
          A spreadsheet with a row a step, and a column for each node read or action taken.
        </Heading>
        {/* A new key forgets the last file, so that the same one can be chosen once it is mended. */}
        <FileButton
          key={String(replay.running)}
          onChange={upload}
          accept=".csv,.tsv,.txt,.xlsx,.gz"
        >
          {(props) => (
            <Button
              {...props}
              size="xs"
              variant="default"
              flex="none"
              leftSection={<Upload size={14} />}
            >
              Choose a log
            </Button>
          )}
        </FileButton>
      </Group>
      <JobProgress run={replay} label="Replaying" />
      <ErrorNotice error={replay.error} />
      {replay.result && <TrackView result={replay.result} diagram={document} />}
    </Stack>
  );
}

function Heading({ title, children }: { title: string; children: string }) {
  return (
    <div style={{ flex: 1 }}>
      <Text size="sm" fw={600}>
        {title}
      </Text>
      <Text size="xs" c="dimmed">
        {children}
      </Text>
    </div>
  );
}
