import { Alert, Button, Group, Stack, Text } from "@mantine/core";
import { Download, History } from "lucide-react";
import type { ReactNode } from "react";
import { isUnfinished, type Job } from "../../api/jobs";
import type { Diagram } from "../../document/types";
import { type Cell, downloadCsv } from "../../ui/download";
import { formatAgo } from "../../ui/format";
import { type Asked, stampedTable, stampLine, unconfirmedCaveat } from "./stamp";
import { useOrigin } from "./useOrigin";

interface Props {
  job: Asked & Pick<Job, "state" | "created"> & { result?: unknown };
  /** Why else the result is stale, as in "The data has changed". A change of model is seen here. */
  outdated?: string | false | null;
  /** Offered as "Update" while the result is stale. */
  onUpdate?: () => void;
  /** Another answer is on its way. */
  updating?: boolean;
  /** The result as a header and rows, which are offered as a stamped CSV file. */
  table?: () => Cell[][];
  /** Draws the result. It is given the model that the job ran on, which has every node it names. */
  children: (diagram: Diagram) => ReactNode;
}

/** A result in the workspace, under its revision and question. A stale one is grey and says why. */
export function Stamped({ job, outdated, onUpdate, updating, table, children }: Props) {
  const origin = useOrigin(job);
  if (!origin) return null;
  const { diagram, modelChanged } = origin;
  const reason = modelChanged ? "The model has changed" : outdated;
  const stale = reason ? `Stale. ${reason} since.` : null;
  const provisional = isUnfinished(job);

  function save(rows: Cell[][]) {
    const stopped = provisional || Reflect.get(job.result ?? {}, "cut_short");
    const caveats = [...(stale ? [stale] : []), ...(stopped ? ["Stopped early."] : [])];
    const name = `${diagram.name} ${job.analysis} r${job.revision}${stale ? " (stale)" : ""}.csv`;
    downloadCsv(name, stampedTable(rows, job, diagram, caveats));
  }

  return (
    <Stack gap="xs" data-stamped>
      {stale && <Notice text={stale} verb="Update" onClick={updating ? undefined : onUpdate} />}
      <Group justify="space-between" align="start" wrap="nowrap" gap="xs">
        <Stamp job={job} diagram={diagram}>
          {provisional ? (
            " · Best so far"
          ) : (
            <span className="controls">
              {" · "}
              <span style={{ whiteSpace: "nowrap" }}>Solved {formatAgo(job.created)}</span>
            </span>
          )}
        </Stamp>
        {table && (
          <Button
            className="controls"
            variant="subtle"
            size="compact-xs"
            flex="none"
            leftSection={<Download size={13} />}
            onClick={() => save(table())}
          >
            CSV
          </Button>
        )}
      </Group>
      <div
        aria-busy={provisional || updating}
        style={{ filter: stale || updating ? "grayscale(1)" : undefined }}
      >
        {children(diagram)}
      </div>
    </Stack>
  );
}

export function Stamp(props: { job: Asked; diagram: Diagram; children?: ReactNode }) {
  return (
    <Text size="xs" c="dimmed" role="note" miw={0} style={{ overflowWrap: "anywhere" }}>
      {stampLine(props.job, props.diagram)}
      {props.children}
      <UnconfirmedCaveat diagram={props.diagram} />
    </Text>
  );
}

/** A line of its own within a stamp. Its style is inline, for the report has no other sheet. */
export function UnconfirmedCaveat({ diagram }: { diagram: Diagram }) {
  const caveat = unconfirmedCaveat(diagram);
  return (
    caveat && (
      <span style={{ display: "block", marginBlock: 4, color: "var(--af-warning)" }}>{caveat}</span>
    )
  );
}

/** Why what follows is not the answer that was wanted, and the way to get that. */
export function Notice(props: { text: string; verb?: string; onClick?: () => void }) {
  const { text, verb, onClick } = props;
  return (
    <Alert color="yellow" p="xs" role="status">
      <Group gap="xs" wrap="nowrap">
        <History size={16} />
        <Text size="xs" flex={1}>
          {text}
        </Text>
        {onClick && (
          <Button
            className="controls"
            variant="default"
            size="compact-xs"
            onClick={() => onClick()}
          >
            {verb}
          </Button>
        )}
      </Group>
    </Alert>
  );
}
