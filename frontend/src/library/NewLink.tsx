import { Button, Checkbox, Group, NativeSelect, ScrollArea, Stack } from "@mantine/core";
import { hashKey, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, byId, ok } from "../api/client";
import { runJob } from "../api/jobs";
import { revisionTitle, useRevision, useRevisions } from "../api/library";
import type { Schemas } from "../api/types";
import { useChange } from "../api/useChange";
import { at } from "../document/lookup";
import { asDiagram } from "../document/types";
import { analysisTitle, inReadingOrder, otherOptionsLine } from "../jobs/names";
import { questionLine, questionOfJob } from "../results/stamp/stamp";
import { formatAgo } from "../ui/format";
import { Loaded } from "../ui/states";

const OFFERED_RESULTS = 30;

async function finishedJobs(filter: { model: string; revision?: number; page_size: number }) {
  const query = { ...filter, alone: true, state: ["done" as const] };
  return (await ok(api.GET("/api/jobs/", { params: { query } }))).results;
}

/** Chooses the revision and the results that a read-only link will show. */
export function NewLink({ id, onClose }: { id: string; onClose: () => void }) {
  const revisions = useRevisions(id, { page_size: 200 }).data?.results ?? [];
  const [chosen, setChosen] = useState<number>();
  const revision = chosen ?? revisions[0]?.number;
  const [jobs, setJobs] = useState<string[]>([]);
  const choose = (number: number) => {
    setChosen(number);
    setJobs([]);
  };
  const solved = useQuery({
    queryKey: ["jobs", "last solved", id],
    queryFn: async () => (await finishedJobs({ model: id, page_size: 1 }))[0]?.revision ?? null,
  }).data;
  const results = useQuery({
    queryKey: ["jobs", "linkable", id, revision],
    enabled: revision !== undefined,
    async queryFn() {
      const results = await finishedJobs({ model: id, revision, page_size: OFFERED_RESULTS });
      // What learning returns is another model, not a figure of this one.
      const own = results.filter(({ analysis }) => analysis !== "learn");
      // The link shows a result's options, findings included, so the sharer sees them first.
      const jobs = await Promise.all(own.map(({ id }) => ok(api.GET("/api/jobs/{id}/", byId(id)))));
      const repeats = Map.groupBy(jobs, ({ analysis, result }) => hashKey([analysis, result]));
      return inReadingOrder([...repeats.values()].map((same) => at(same, 0)));
    },
  });
  // Ticking today's sensors makes a revision too, so the latest may lack the ranking just seen.
  const rank = useChange("jobs", async () => {
    const job = await runJob("select", { model: id, revision, options: {} });
    setJobs((ticked) => [...ticked, job.id]);
  });
  const diagram = asDiagram(useRevision(id, revision).data?.document ?? { nodes: [] });
  const describe = (job: Schemas["Job"]) =>
    [questionLine(questionOfJob(job, diagram), diagram), otherOptionsLine(job.options)]
      .filter(Boolean)
      .join(" · ");
  const unranked = results.data?.every(({ analysis }) => analysis !== "select");
  const create = useChange(
    "links",
    () => ok(api.POST("/api/models/{id}/links/", { ...byId(id), body: { revision, jobs } })),
    { onSuccess: onClose },
  );
  return (
    <Stack
      component="form"
      onSubmit={(event) => event.preventDefault()}
      gap="sm"
      p="sm"
      bg="var(--af-page)"
      bdrs="md"
    >
      <NativeSelect
        label="Revision"
        data={revisions.map((each) => ({ value: String(each.number), label: revisionTitle(each) }))}
        value={revision}
        onChange={(event) => choose(Number(event.target.value))}
      />
      <Loaded query={results}>
        {(list) => (
          <Checkbox.Group
            label="Results to show"
            description={
              list.length === 0
                ? "You have not solved this revision, so the link will show only the model."
                : jobs.length === 0
                  ? "None is ticked, so the link will show only the model."
                  : `${jobs.length} of ${list.length} ticked.`
            }
            value={jobs}
            onChange={setJobs}
          >
            <ScrollArea.Autosize mah={200} mt={6} type="auto">
              <Stack gap={6}>
                {list.map((job) => (
                  <Checkbox
                    key={job.id}
                    value={job.id}
                    label={`${analysisTitle(job.analysis)}, ${formatAgo(job.created)}`}
                    description={describe(job)}
                  />
                ))}
              </Stack>
            </ScrollArea.Autosize>
          </Checkbox.Group>
        )}
      </Loaded>
      <Group justify="flex-end" gap="xs">
        {unranked && (
          <Button variant="light" mr="auto" loading={rank.isPending} onClick={() => rank.mutate()}>
            Add its ranking
          </Button>
        )}
        {/* Even moving a node makes a new revision, which has no results of its own. */}
        {solved && results.data?.length === 0 && solved !== revision && (
          <Button variant="light" mr="auto" onClick={() => choose(solved)}>
            Use revision {solved}, last solved
          </Button>
        )}
        <Button variant="default" onClick={onClose}>
          Cancel
        </Button>
        <Button loading={create.isPending} disabled={!revision} onClick={() => create.mutate()}>
          Create link
        </Button>
      </Group>
    </Stack>
  );
}
