import { Button, Stack, Table, Text } from "@mantine/core";
import { useState } from "react";
import type { ResultOf, Schemas } from "../../api/types";
import { formatNumber, formatPercent } from "../../ui/format";

const FIRST_SHOWN = 8;
const MOST_STATES_SHOWN = 6;

interface Props {
  result: ResultOf<"learn">;
  onPoint?: (nodes: string[]) => void;
}

/** The states of a row that move most, in their own order. Of two, one says it all. */
function movers({ before, after }: Schemas["RowChange"]): number[] {
  if (before.length === 2) return [0];
  const size = (state: number) => Math.abs((after[state] ?? 0) - (before[state] ?? 0));
  const largest = [...before.keys()].sort((a, b) => size(b) - size(a));
  return largest.slice(0, MOST_STATES_SHOWN).sort((a, b) => a - b);
}

export function ChangeTable({ result: { changes, changed_rows, model }, onPoint }: Props) {
  const [all, setAll] = useState(false);
  if (changes.length === 0) return null;
  // Results that release 0.1.0 stored have no counts.
  const counted = changes.some(({ cases }) => cases !== undefined);
  const statesOf = new Map(
    model.nodes.map((node) => [node.id, "states" in node ? node.states : []]),
  );
  return (
    <Stack gap={4}>
      <Text size="sm" fw={600}>
        Largest changes
      </Text>
      <Table
        aria-label="Changed probabilities"
        fz="xs"
        verticalSpacing={3}
        horizontalSpacing={6}
        tabularNums
      >
        <Table.Thead>
          <Table.Tr>
            <Table.Th>Node</Table.Th>
            <Table.Th>State</Table.Th>
            <Table.Th ta="right">Before</Table.Th>
            <Table.Th ta="right">After</Table.Th>
            {counted && <Table.Th ta="right">Cases</Table.Th>}
          </Table.Tr>
        </Table.Thead>
        {changes.slice(0, all ? undefined : FIRST_SHOWN).map((change) => {
          const { node, given, before, after } = change;
          const condition = Object.entries(given).map(([parent, state]) => `${parent} is ${state}`);
          return (
            <Table.Tbody
              key={JSON.stringify([node, given])}
              onMouseEnter={() => onPoint?.([node])}
              onMouseLeave={() => onPoint?.([])}
              style={{ borderBottom: "1px solid var(--af-grid)" }}
            >
              {movers(change).map((state, line, lines) => (
                <Table.Tr key={state} bd={0} style={{ verticalAlign: "top" }}>
                  {line === 0 && (
                    <Table.Td rowSpan={lines.length} style={{ overflowWrap: "anywhere" }}>
                      {node}{" "}
                      <Text span inherit c="dimmed">
                        {condition.length > 0 && `when ${condition.join(" and ")}`}
                      </Text>
                    </Table.Td>
                  )}
                  <Table.Td>{statesOf.get(node)?.[state]}</Table.Td>
                  <Table.Td ta="right" c="dimmed">
                    {formatPercent(before[state])}
                  </Table.Td>
                  <Table.Td ta="right" fw={600}>
                    {formatPercent(after[state])}
                  </Table.Td>
                  {counted && line === 0 && (
                    <Table.Td rowSpan={lines.length} ta="right">
                      {formatNumber(change.cases)}
                      {change.inferred_cases > 0 && (
                        <Text inherit c="dimmed" style={{ whiteSpace: "nowrap" }}>
                          + {formatNumber(change.inferred_cases, 2)}
                        </Text>
                      )}
                    </Table.Td>
                  )}
                </Table.Tr>
              ))}
            </Table.Tbody>
          );
        })}
      </Table>
      {changes.some(({ inferred_cases }) => inferred_cases > 0) && (
        <Text size="xs" c="dimmed">
          Cases are complete rows, plus those inferred from incomplete rows at their weights.
        </Text>
      )}
      {changes.length > FIRST_SHOWN && (
        <Button variant="subtle" size="compact-xs" onClick={() => setAll(!all)}>
          {all
            ? "Show fewer"
            : `Show ${changes.length < changed_rows ? "the largest" : "all"} ${formatNumber(changes.length)}`}
        </Button>
      )}
    </Stack>
  );
}
