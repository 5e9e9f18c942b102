import {
  Center,
  Group,
  NativeSelect,
  ScrollArea,
  SegmentedControl,
  Stack,
  Text,
  Title,
} from "@mantine/core";
import { skipToken, useQuery } from "@tanstack/react-query";
import { Minus, Pencil, Plus } from "lucide-react";
import { useState } from "react";
import { api, ok } from "../../api/client";
import { revisionTitle, useRevision } from "../../api/library";
import type { Schemas } from "../../api/types";
import { DiagramSvg } from "../../drawing/DiagramSvg";
import { Loaded } from "../../ui/states";
import { BestSets } from "./BestSets";

type Change = Schemas["Change"];

const TOPICS: Record<Change["topic"], string> = {
  nodes: "Nodes",
  arcs: "Arcs",
  numbers: "Numbers",
  costs: "Costs and constraints",
  question: "The question",
  details: "Details",
};
const MARKS = {
  added: <Plus size={14} color="var(--af-good)" />,
  removed: <Minus size={14} color="var(--af-bad)" />,
  changed: <Pencil size={14} color="var(--af-dimmed)" />,
};

interface Props {
  id: string;
  revision: number;
  /** Those that it can be compared with, newest first. */
  revisions: Schemas["RevisionSummary"][];
}

/** A revision's diagram, and how it differs from another; by default, from the one before. */
export function Comparison({ id, revision, revisions }: Props) {
  const others = revisions.filter(({ number }) => number !== revision);
  const [chosen, setChosen] = useState<number>();
  const [view, setView] = useState("Changes");
  const other = chosen ?? (others.find(({ number }) => number < revision) ?? others[0])?.number;
  const query = other && { old: Math.min(other, revision), new: Math.max(other, revision) };
  const difference = useQuery({
    queryKey: ["difference", id, query],
    queryFn: query
      ? () => ok(api.GET("/api/models/{id}/diff/", { params: { path: { id }, query } }))
      : skipToken,
    staleTime: Number.POSITIVE_INFINITY,
  });
  const document = useRevision(id, revision).data?.document;
  const touched = difference.data?.changes.flatMap(({ node }) => node ?? []);
  return (
    <>
      <Center
        h={{ base: 170, sm: query ? "36%" : "54%" }}
        flex="none"
        bg="var(--af-canvas)"
        bd="1px solid var(--af-border)"
        bdrs="md"
      >
        {document && (
          <DiagramSvg document={document} highlighted={touched} style={{ maxHeight: "100%" }} />
        )}
      </Center>
      {query ? (
        <>
          <Group justify="space-between" gap="xs">
            <SegmentedControl
              size="xs"
              aria-label="What to compare"
              data={["Changes", "Best sets"]}
              value={view}
              onChange={setView}
            />
            <Text size="sm" fw={600} mr="auto">
              From revision {query.old} to revision {query.new}
            </Text>
            <NativeSelect
              size="xs"
              aria-label="Compare with"
              maw={260}
              data={others.map((each) => ({
                value: String(each.number),
                label: `Compare with: ${revisionTitle(each)}`,
              }))}
              value={other}
              onChange={(event) => setChosen(Number(event.target.value))}
            />
          </Group>
          <ScrollArea
            flex={{ base: "none", sm: 1 }}
            type="auto"
            offsetScrollbars
            viewportProps={{ tabIndex: 0, role: "region", "aria-label": view }}
          >
            <Loaded query={difference}>
              {(found) =>
                view === "Changes" ? (
                  <Changes {...found} />
                ) : (
                  <BestSets
                    model={id}
                    {...query}
                    kept={found.kept}
                    questionChanged={found.changes.some(({ topic }) => topic === "question")}
                  />
                )
              }
            </Loaded>
          </ScrollArea>
        </>
      ) : (
        <Text size="sm" c="dimmed">
          This is the only revision so far. Every save adds one.
        </Text>
      )}
    </>
  );
}

function Changes({ changes, truncated }: Schemas["Difference"]) {
  return (
    <Stack gap="sm">
      {Object.entries(TOPICS).map(([topic, title]) => {
        const own = new Map(
          changes.filter((c) => c.topic === topic).map((c) => [c.message, c.action]),
        );
        return (
          own.size > 0 && (
            <Stack key={topic} gap={2}>
              <Title order={4} c="dimmed" fz="xs">
                {title}
              </Title>
              {[...own].map(([message, action]) => (
                <Group key={message} gap="xs" wrap="nowrap" align="flex-start">
                  <Center h={20}>{MARKS[action]}</Center>
                  <Text size="sm" style={{ overflowWrap: "anywhere" }}>
                    {message}
                  </Text>
                </Group>
              ))}
            </Stack>
          )
        );
      })}
      <Text size="sm" c="dimmed">
        {changes.length === 0 && "They hold the same model."}
        {truncated && `Only the first ${changes.length} changes are listed.`}
      </Text>
    </Stack>
  );
}
