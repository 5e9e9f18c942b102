import { Anchor, Button, Divider, Group, Stack, Text } from "@mantine/core";
import { Activity } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { newIdentity } from "../../document/identity";
import { hasDecision } from "../../document/lookup";
import { SheetButton } from "../../matching/SheetButton";
import { FramingFields } from "../../results/panel/FramingFields";
import { Row, Rows } from "../../ui/Rows";
import { ErrorNotice } from "../../ui/states";
import { flush, questionOf, useWorkspace } from "../../workspace";
import { LimitFields, type Limits } from "../LimitFields";
import { runLine, useRuns, useStartRun } from "../live/queries";
import { PersistFields, usePersist } from "../PersistFields";
import { LogReplay } from "../replay/LogReplay";

export default function TimePanel() {
  const modelId = useWorkspace((state) => state.modelId);
  return <OverTime key={modelId} model={modelId} />;
}

function OverTime({ model }: { model: string }) {
  const document = useWorkspace((state) => state.document);
  const [limits, setLimits] = useState<Limits>({});
  const persist = usePersist(document);
  const runs = useRuns({ model, page_size: 5 }).data?.results ?? [];
  const [log, setLog] = useState<{ id: string; file: File }>();

  const start = useStartRun(async () => {
    const { target, stakes, objective } = questionOf(useWorkspace.getState());
    // A blank field is no limit, whatever the question of the model says.
    const { budget = null, max_size = null } = limits;
    const options = { target, stakes, objective, budget, max_size, persist: persist.value };
    return { model, revision: await flush(), options };
  });

  async function choose([chosen]: File[]) {
    if (!chosen) return;
    // A browser refuses to send a file that has changed on disk, so a copy is kept.
    setLog({ id: newIdentity(), file: new File([await chosen.arrayBuffer()], chosen.name) });
  }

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
          A spreadsheet of times, with a column or a tag for each node read or action taken.
        </Heading>
        <SheetButton
          label="A log of readings"
          size="xs"
          variant="default"
          flex="none"
          onChosen={choose}
        >
          Choose a log
        </SheetButton>
      </Group>
      {log && <LogReplay key={log.id} {...log} persist={persist.value} />}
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
