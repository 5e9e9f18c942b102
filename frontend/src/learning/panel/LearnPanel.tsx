import { Button, Divider, Group, MultiSelect, Stack, Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, skipToken, useQuery } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import { useMe } from "../../accounts/session";
import { api, byId, ok } from "../../api/client";
import { ApiError } from "../../api/errors";
import type { Schemas } from "../../api/types";
import { useJob } from "../../api/useJob";
import { findByIdentity } from "../../document/identity";
import { matchOptions, onlyFor } from "../../matching/corrections";
import { MatchPreview } from "../../matching/MatchPreview";
import { JobProgress } from "../../ui/JobProgress";
import { ErrorNotice, Loading } from "../../ui/states";
import { flush, questionOf, useWorkspace } from "../../workspace";
import { DatasetEncoding } from "../DatasetEncoding";
import { type Dataset, useDatasets } from "../datasets";
import { UploadButton } from "../UploadButton";
import { Proposal } from "./Proposal";
import { SettingsFields } from "./SettingsFields";
import { useLearnForm } from "./useLearnForm";

const MOST_DATASETS_OFFERED = 1000;
const TYPING_PAUSE_MS = 300;

/** Reading a large file is slow, so edits made in another tab wait until this one is shown. */
function usePreview(chosen: Dataset[], options: Schemas["MatchOptions"]) {
  const { modelId: model, revision, tab } = useWorkspace();
  const datasets = chosen.map(({ id }) => id);
  const asked = JSON.stringify([chosen.map(({ id, encoding }) => [id, encoding]), options]);
  const [paused] = useDebouncedValue(asked, TYPING_PAUSE_MS);
  const match = async () => {
    const body = { model, revision: await flush(), datasets, options };
    return ok(api.POST("/api/datasets/match/", { body }));
  };
  return useQuery({
    queryKey: ["match", model, revision, asked],
    queryFn: datasets.length ? match : skipToken,
    enabled: tab === "learn" && paused === asked,
    staleTime: Number.POSITIVE_INFINITY,
    placeholderData: keepPreviousData,
  });
}

export default function LearnPanel() {
  const model = useWorkspace((state) => state.modelId);
  const username = useMe()?.username ?? "";
  return <Learn key={`${model} ${username}`} model={model} username={username} />;
}

function Learn({ model, username }: { model: string; username: string }) {
  const document = useWorkspace((state) => state.document);
  const [form, change] = useLearnForm(username, model);
  const { settings, last } = form;
  const run = useJob("learn");
  const [earlier] = useState(last?.job);
  const { start } = run;
  useEffect(() => {
    if (earlier) void start(() => ok(api.GET("/api/jobs/{id}/", byId(earlier))));
  }, [earlier, start]);
  // An earlier job may have been deleted since, which is no fault.
  const gone = last?.job === earlier && run.error instanceof ApiError && run.error.status === 404;

  const listing = useDatasets(1, MOST_DATASETS_OFFERED);
  const offered = listing.data?.results ?? [];
  const chosen = form.datasets.flatMap((id) => offered.filter((dataset) => dataset.id === id));
  const datasets = chosen.map(({ id }) => id);
  const headings = chosen.flatMap(({ columns }) => columns.map(({ name }) => name));
  const corrections = onlyFor(form.corrections, new Set(headings));
  const matches = matchOptions(corrections, document);
  const preview = usePreview(chosen, matches);
  const sources = (datasets.length > 0 && preview.data?.sources) || [];
  const settled = sources.length > 0 && sources.every(({ problems }) => problems.length === 0);
  const ready = settled && !preview.isPlaceholderData;

  const given = {
    data: JSON.stringify([chosen.map(({ id, encoding }) => [id, encoding]), corrections]),
    settings: JSON.stringify(settings),
  };
  const outdated =
    last?.data !== given.data
      ? "The data has changed"
      : last.settings !== given.settings
        ? "The settings have changed"
        : undefined;

  const outcome = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (run.result) outcome.current?.scrollIntoView({ block: "start" });
  }, [run.result]);

  const progress = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (run.running || run.error) progress.current?.scrollIntoView({ block: "nearest" });
  }, [run.running, run.error]);

  const learn = () =>
    run.start(async () => {
      const revision = await flush();
      const target = settings.target && findByIdentity(document, settings.target)?.id;
      const options = {
        ...settings,
        ...matches,
        prior_rows: settings.prior_rows || null,
        target: target ?? questionOf(useWorkspace.getState()).target,
      };
      const body = { model, revision, datasets, options };
      const job = await ok(api.POST("/api/datasets/learn/", { body }));
      change({ last: { job: job.id, ...given }, accepted: undefined });
      return job;
    });

  return (
    <Stack gap="sm">
      <Text size="sm" c="dimmed">
        Refit the tables from labelled cases and sensor logs, gaps and all. You see what would
        change before anything does.
      </Text>
      <Group align="flex-end" gap="xs" wrap="nowrap">
        <MultiSelect
          flex={1}
          miw={0}
          label="Data sets"
          placeholder={datasets.length ? undefined : "Choose or upload"}
          nothingFoundMessage="None found. Upload a spreadsheet."
          searchable
          hidePickedOptions
          styles={{ inputField: { minWidth: 24 } }}
          limit={100}
          data={offered.map(({ id, name }) => ({ value: id, label: name }))}
          value={datasets}
          onChange={(datasets) => change({ datasets })}
        />
        <UploadButton
          variant="default"
          onUploaded={(added) =>
            change((before) => ({ datasets: [...before.datasets, ...added.map(({ id }) => id)] }))
          }
        >
          Upload
        </UploadButton>
      </Group>
      <ErrorNotice error={listing.error ?? preview.error} />
      {chosen.map((dataset) => (
        <DatasetEncoding key={dataset.id} dataset={dataset} />
      ))}
      {datasets.length > 0 && preview.isPending && <Loading />}
      {sources.map((source, index) => (
        <MatchPreview
          key={datasets[index] ?? index}
          source={source}
          corrections={corrections}
          onChange={(corrections) => change({ corrections })}
        />
      ))}
      <Stack
        component="form"
        gap="sm"
        onSubmit={(event) => {
          event.preventDefault();
          void learn();
        }}
      >
        <SettingsFields settings={settings} onChange={(settings) => change({ settings })} />
        <Button
          variant={run.result ? "default" : "filled"}
          disabled={!ready || run.running}
          type="submit"
        >
          Learn tables
        </Button>
      </Stack>
      <div ref={progress}>
        <JobProgress run={run} label="Learning" />
        <ErrorNotice error={gone ? null : run.error} />
      </div>
      {run.job?.state === "cancelled" && (
        <Text size="sm" c="dimmed" role="status">
          Cancelled. The model is unchanged.
        </Text>
      )}
      {run.job && run.result && listing.data && (
        <div ref={outcome}>
          <Divider mb="sm" />
          <Proposal
            key={run.job.id}
            job={run.job}
            result={run.result}
            outdated={outdated}
            onLearnAgain={ready ? learn : undefined}
            accepted={form.accepted}
            onAccepted={(accepted) => change({ accepted })}
          />
        </div>
      )}
    </Stack>
  );
}
