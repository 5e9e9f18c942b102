import { Alert, Badge, SimpleGrid, Table, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Cpu } from "lucide-react";
import { ServerCommand } from "../accounts/ServerCommand";
import { api, ok } from "../api/client";
import type { Schemas } from "../api/types";
import { formatAgo, formatDuration, formatNumber } from "../ui/format";
import { Page } from "../ui/Page";
import { Row, Rows } from "../ui/Rows";
import { Section } from "../ui/Section";
import { Loaded } from "../ui/states";
import { JobTable, REFRESH_MS } from "./JobTable";

type Status = Schemas["QueueStatus"];

const LANES = { interactive: "Interactive", batch: "Batch" };

export default function JobsPage() {
  const status = useQuery({
    queryKey: ["jobs", "queue"],
    queryFn: () => ok(api.GET("/api/queue/")),
    refetchInterval: REFRESH_MS,
  });
  return (
    <Page title="Jobs" description="Every solve is a job. They outlive a closed tab and a restart.">
      <Loaded query={status}>
        {(found) => (
          <SimpleGrid cols={{ base: 1, md: 2 }} spacing="lg">
            <Queue {...found} />
            <Workers {...found} />
          </SimpleGrid>
        )}
      </Loaded>
      <JobTable />
    </Page>
  );
}

function Queue({ lanes, limits }: Status) {
  return (
    <Section
      title="Queue"
      description="Interactive jobs go first, and people's batches take turns."
    >
      <Table ta="right" withRowBorders={false} horizontalSpacing={0} verticalSpacing={4}>
        <Table.Thead>
          <Table.Tr c="dimmed" fz="xs">
            <Table.Th>Lane</Table.Th>
            {["Queued", "Running", "Of these, yours"].map((heading) => (
              <Table.Th key={heading} ta="right">
                {heading}
              </Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {lanes.map(({ lane, queued, running, yours }) => (
            <Table.Tr key={lane}>
              <Table.Td ta="left">{LANES[lane]}</Table.Td>
              <Table.Td>{formatNumber(queued)}</Table.Td>
              <Table.Td>{formatNumber(running)}</Table.Td>
              <Table.Td>{formatNumber(yours)}</Table.Td>
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
      <Text size="xs" c="dimmed">
        You may queue {formatNumber(limits.queued_jobs)} jobs, {formatNumber(limits.batch_jobs)} at
        a time. Each may take {formatDuration(limits.job_seconds)} and{" "}
        {formatNumber(limits.job_memory_bytes / 2 ** 30, 2)} GB.
      </Text>
    </Section>
  );
}

function Workers({ workers }: Status) {
  return (
    <Section title="Workers">
      {workers.length === 0 ? (
        <Alert color="yellow" title="No worker is running">
          Jobs wait until one starts. On the server, run <ServerCommand>worker</ServerCommand>.
        </Alert>
      ) : (
        <Rows>
          {workers.map(({ name, lane, busy, started }) => (
            <Row
              key={name}
              icon={Cpu}
              title={name}
              detail={`${LANES[lane]} · started ${formatAgo(started)}`}
            >
              <Badge color={busy ? "blue" : "gray"}>{busy ? "Busy" : "Idle"}</Badge>
            </Row>
          ))}
        </Rows>
      )}
    </Section>
  );
}
