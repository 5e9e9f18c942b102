import { Alert } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { lazy, Suspense, useMemo, useState } from "react";
import { useParams } from "wouter";
import { api, byId, ok } from "../../api/client";
import { isUnfinished } from "../../api/jobs";
import { useRevision } from "../../api/library";
import { asDiagram } from "../../document/types";
import { analysisTitle, optionsLine } from "../../jobs/names";
import { formatDate, plural } from "../../ui/format";
import { Page } from "../../ui/Page";
import { Loaded } from "../../ui/states";
import { BatchProgress } from "../BatchProgress";
import { Questions } from "../Questions";
import { BACK, EXPERIMENTS, type Experiment, type ResultRow } from "../types";
import { Charts } from "./Charts";
import { dimensionsOf, varies } from "./dimensions";
import { ExperimentActions } from "./ExperimentActions";
import { ResultsTable } from "./ResultsTable";

const JobDialog = lazy(() => import("../../jobs/JobDialog"));

const POLL_MS = 600;

export default function ExperimentPage() {
  const { id } = useParams<{ id: string }>();
  const query = useQuery({
    queryKey: [EXPERIMENTS, id],
    queryFn: () => ok(api.GET("/api/experiments/{id}/", byId(id))),
    refetchInterval: ({ state }) => (state.data?.finished === false ? POLL_MS : false),
  });
  const experiment = query.data;
  return (
    <Page
      title={experiment?.name ?? "Experiment"}
      back={BACK}
      description={
        experiment &&
        `${analysisTitle(experiment.analysis)} · started ${formatDate(experiment.created)}`
      }
      actions={experiment && <ExperimentActions {...experiment} />}
    >
      <Loaded query={query}>{(found) => <Progressing key={id} experiment={found} />}</Loaded>
    </Page>
  );
}

function Progressing({ experiment }: { experiment: Experiment }) {
  const { id, finished, size } = experiment;
  const results = useQuery({
    queryKey: [EXPERIMENTS, id, "results", finished],
    queryFn: async () =>
      (await ok(api.GET("/api/experiments/{id}/results/", byId(id)))).rows as ResultRow[],
    // A large table is fetched less often, so that watching it does not slow its jobs.
    refetchInterval: ({ state }) => Boolean(state.data?.some(isUnfinished)) && Math.max(1000, size),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return (
    <>
      <BatchProgress {...experiment} />
      <Loaded query={results}>{(rows) => <Results experiment={experiment} rows={rows} />}</Loaded>
    </>
  );
}

function Results({
  experiment: { id, analysis, factors, size },
  rows,
}: {
  experiment: Experiment;
  rows: ResultRow[];
}) {
  const [open, setOpen] = useState<ResultRow>();
  const first = rows[0];
  const document = useRevision(first?.model, first?.revision).data?.document;
  const diagram = useMemo(() => asDiagram(document ?? { nodes: [] }), [document]);
  const all = useMemo(() => dimensionsOf(factors, rows), [factors, rows]);
  const dimensions = useMemo(() => all.filter(varies), [all]);
  const design = useQuery({
    queryKey: [EXPERIMENTS, id, "design"],
    queryFn: () => ok(api.GET("/api/experiments/{id}/design/", byId(id))),
    staleTime: Number.POSITIVE_INFINITY,
  }).data?.design;
  const models = design?.models.filter(({ model }) => rows.some((row) => row.model === model));
  const shown = { analysis, rows, dimensions, diagram };
  const common =
    first &&
    all.filter((each) => !varies(each)).map(({ label, text }) => `${label}: ${text(first)}`);
  return (
    <>
      {design && models && (
        <Questions {...{ analysis, models }} options={design.options} varied={factors} />
      )}
      {rows.length < size && (
        <Alert color="yellow">
          {plural(size - rows.length, "job is", "jobs are")} not shown: the model is deleted, or is
          not shared with you.
        </Alert>
      )}
      {dimensions.length > 0 && rows.some(({ answer }) => answer) && <Charts {...shown} />}
      {first && <ResultsTable {...shown} common={common?.join(" · ")} onOpen={setOpen} />}
      <Suspense>
        {open && (
          <JobDialog
            jobKey={[id, open.number]}
            fetchJob={() =>
              ok(
                api.GET("/api/experiments/{id}/results/{number}/", {
                  params: { path: { id, number: open.number } },
                }),
              )
            }
            title={[`Job ${open.number}`, open.case].filter(Boolean).join(": ")}
            note={factors.length > 0 ? `Set for this job: ${optionsLine(open.settings)}` : null}
            onClose={() => setOpen(undefined)}
          />
        )}
      </Suspense>
    </>
  );
}
