import { SimpleGrid, Stack, Text } from "@mantine/core";
import { useRevision } from "../../api/library";
import { useAnalysis } from "../../api/useJob";
import { entry } from "../../document/framing";
import { asDiagram } from "../../document/types";
import { ResultFrame, SetCard, Standing } from "../../results/views/parts";
import { setTitle } from "../../results/views/words";
import { JobProgress } from "../../ui/JobProgress";
import { ErrorNotice } from "../../ui/states";

interface Props {
  model: string;
  old: number;
  new: number;
  /** For each node that the new revision keeps, its id there. */
  kept: Record<string, string>;
  questionChanged: boolean;
}

function useSide(model: string, revision: number) {
  const run = useAnalysis("select", { model, revision, options: {}, transient: true });
  const diagram = asDiagram(useRevision(model, revision).data?.document ?? { nodes: [] });
  return { revision, run, diagram, best: run.running ? undefined : run.result?.sets[0] };
}

/** What the changes mean: each revision's best set, for the question that is saved in it. */
export function BestSets({ model, kept, questionChanged, ...revisions }: Props) {
  const [old, now] = [useSide(model, revisions.old), useSide(model, revisions.new)];
  const [was, is] = [old.best?.sensors ?? [], now.best?.sensors ?? []];
  const added = is.filter((id) => !was.some((before) => entry(kept, before) === id));
  const dropped = was.filter((before) => !is.some((id) => entry(kept, before) === id));
  return (
    <Stack gap="xs">
      {old.best && now.best && !old.run.result?.cut_short && !now.run.result?.cut_short && (
        <Text size="sm" role="status">
          {added.length + dropped.length === 0 && "The best set is the same. "}
          {added.length > 0 && `The best set gains ${setTitle(now.diagram, added)}. `}
          {dropped.length > 0 &&
            `${added.length ? "It" : "The best set"} loses ${setTitle(old.diagram, dropped)}. `}
          {questionChanged && "The question changed too, and each revision answers its own."}
        </Text>
      )}
      <SimpleGrid cols={{ base: 1, sm: 2 }} spacing="sm">
        {[old, now].map(({ revision, run, diagram, best }) => (
          <Stack key={revision} gap="xs">
            <JobProgress run={run} label={`Solving revision ${revision}`} />
            <ErrorNotice title={`Revision ${revision}`} error={run.error} />
            {best && run.result && (
              <ResultFrame result={{ ...run.result, summary: "" }} withStanding>
                <SetCard
                  title={`Revision ${revision}`}
                  diagram={diagram}
                  value={best}
                  of={run.result}
                >
                  <Standing of={run.result} />
                </SetCard>
              </ResultFrame>
            )}
          </Stack>
        ))}
      </SimpleGrid>
    </Stack>
  );
}
