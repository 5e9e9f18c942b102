import { Accordion, Badge, Box, Button, Group, Stack, Text } from "@mantine/core";
import { useState } from "react";
import type { Schemas } from "../api/types";
import { plural } from "../ui/format";
import { ColumnRow, type Correcting, hasUnsettledValues } from "./ColumnRow";
import { corrected } from "./corrections";
import { MissingField } from "./MissingField";
import { onScreen } from "./wording";

const MOST_PROBLEMS_SHOWN = 5;
const UNMATCHED = "Choose a node for each unmatched column, or leave it out.";

const unsettled = (column: Schemas["ColumnMatch"]) =>
  column.status === "unknown" || hasUnsettledValues(column);

interface Props extends Correcting {
  source: Schemas["SourceMatch"];
  /** How many problems the source has besides those of matching. */
  further?: number;
}

/** A source that has something to settle starts open, at the columns concerned. */
export function MatchPreview({ source, further = 0, ...correcting }: Props) {
  const { corrections, onChange } = correcting;
  const problems = source.problems.length + further;
  const [open, setOpen] = useState(source.problems.length > 0);
  const matched = source.columns.filter(({ status }) => status === "matched").length;
  const unknown = source.columns.filter(({ status }) => status === "unknown");
  // A column that has needed settling stays listed, so that it does not vanish under the hand.
  const [troubled, setTroubled] = useState<string[]>([]);
  const fresh = source.columns.filter((c) => unsettled(c) && !troubled.includes(c.column));
  if (fresh.length > 0) setTroubled([...troubled, ...fresh.map(({ column }) => column)]);
  const [all, setAll] = useState(troubled.length + fresh.length === 0);
  const listed = source.columns.filter(({ column }) => all || troubled.includes(column));
  const messages = unknown.length > 0 ? [UNMATCHED] : source.problems;
  const leaveOut = () =>
    onChange(
      unknown.reduce((so, { column }) => corrected(so, column, { node: null }), corrections),
    );
  return (
    <Accordion
      variant="contained"
      keepMounted={false}
      value={open ? "source" : null}
      onChange={(value) => setOpen(value !== null)}
    >
      <Accordion.Item value="source" bg="transparent">
        <Accordion.Control styles={{ label: { paddingBlock: 8 } }}>
          <Group justify="space-between" wrap="nowrap" pr="xs">
            <Box miw={0}>
              <Text size="sm" fw={500} truncate>
                {source.name}
              </Text>
              <Text size="xs" c="dimmed">
                {plural(source.rows, "row")} · {matched} of{" "}
                {plural(source.columns.length, "column")} matched
              </Text>
            </Box>
            <Badge variant="light" color={problems ? "red" : "teal"} flex="none">
              {problems ? `${problems} to settle` : "Ready"}
            </Badge>
          </Group>
        </Accordion.Control>
        <Accordion.Panel>
          <Stack gap={6}>
            {listed.map((column) => (
              <ColumnRow key={column.column} column={column} {...correcting} />
            ))}
            <Group gap="xs" justify="space-between">
              {listed.length < source.columns.length && (
                <Button variant="subtle" size="compact-xs" onClick={() => setAll(true)}>
                  Show all {plural(source.columns.length, "column")}
                </Button>
              )}
              {unknown.length > 0 && (
                <Button variant="light" size="compact-xs" ml="auto" onClick={leaveOut}>
                  Leave out {plural(unknown.length, "unmatched column")}
                </Button>
              )}
            </Group>
            {messages.slice(0, MOST_PROBLEMS_SHOWN).map((problem) => (
              <Text key={problem} size="xs" c="var(--af-bad)" role="status">
                {onScreen(problem, source.name)}
              </Text>
            ))}
            {(all || listed.some(({ measurements }) => measurements)) && (
              <MissingField
                size="xs"
                value={corrections.missing}
                onChange={(missing) => onChange({ ...corrections, missing })}
              />
            )}
          </Stack>
        </Accordion.Panel>
      </Accordion.Item>
    </Accordion>
  );
}
