import { Alert, Badge, Group, List, Stack, Text } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import { useMemo } from "react";
import type { ResultOf, Schemas } from "../../api/types";
import { Chart } from "../../charts/Chart";
import { formatNumber, plural } from "../../ui/format";
import { usePalette } from "../../ui/palette";
import { ChangeTable } from "./ChangeTable";
import { weightChart } from "./weightChart";

interface Props {
  result: ResultOf<"learn">;
  /** Hears which nodes the pointer is over. */
  onPoint?: (nodes: string[]) => void;
}

export function LearningResult({ result, onPoint }: Props) {
  const warnings = result.warnings.map(({ message }) => message);
  return (
    <Stack gap="md">
      {result.warnings.map(({ source, columns, message }) => (
        <Alert
          key={source}
          color="yellow"
          icon={<TriangleAlert size={18} />}
          p="xs"
          onMouseEnter={() => onPoint?.(columns)}
          onMouseLeave={() => onPoint?.([])}
        >
          {message}
        </Alert>
      ))}
      {result.sources.map((source) => (
        <SourceWeight key={source.name} result={result} source={source} />
      ))}
      <ChangeTable result={result} onPoint={onPoint} />
      <List size="xs" c="dimmed" spacing={2} aria-label="Notes">
        {result.notes
          .filter((note) => !warnings.includes(note))
          .map((note) => (
            <List.Item key={note}>{note}</List.Item>
          ))}
      </List>
    </Stack>
  );
}

function SourceWeight({
  result,
  source,
}: Pick<Props, "result"> & { source: Schemas["SourceUse"] }) {
  const { name, complete_rows, incomplete_rows, weight } = source;
  const palette = usePalette();
  const traced = result.path.filter((point) => point.source === name).length > 1;
  const chart = useMemo(
    () => traced && weightChart(result, name, palette),
    [traced, result, name, palette],
  );
  const critical = result.critical_points.filter((point) => point.source === name);
  const parts = [
    complete_rows > 0 && `${plural(complete_rows, "complete row")}, counted in full`,
    incomplete_rows > 0 &&
      `${plural(incomplete_rows, "incomplete row")}, counted as ${formatNumber(weight, 3)}`,
  ];
  return (
    <Stack gap={2}>
      <Group gap="xs" wrap="nowrap">
        <Text size="sm" fw={600} truncate>
          {name}
        </Text>
        {weight > 0 && !result.validated && (
          <Badge variant="light" color="yellow" flex="none">
            Unvalidated
          </Badge>
        )}
        {traced && result.approximate && (
          <Badge variant="light" color="gray" flex="none">
            Approximate path
          </Badge>
        )}
      </Group>
      <Text size="sm">{parts.filter(Boolean).join("; ")}.</Text>
      {chart && <Chart {...chart} label={`Held-out score and stability of ${name}, by weight`} />}
      {critical.length > 0 && (
        <Text size="xs" c="dimmed">
          <Text span inherit c="var(--af-bad)" aria-hidden>
            ◆{" "}
          </Text>
          Critical points:{" "}
          {critical.map(({ kind, weight }) => `${kind} at ${formatNumber(weight, 3)}`).join(", ")}.
          The path beyond the first is dashed.
        </Text>
      )}
    </Stack>
  );
}
