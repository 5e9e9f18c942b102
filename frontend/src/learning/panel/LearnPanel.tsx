import { Button, Divider, Group, MultiSelect, Stack, Text } from "@mantine/core";
import { keepPreviousData, skipToken, useQuery } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import { api, ok } from "../../api/client";
import type { Schemas } from "../../api/types";
import { useJob } from "../../api/useJob";
import type { Diagram } from "../../document/types";
import { JobProgress } from "../../ui/JobProgress";
import { ErrorNotice, Loading } from "../../ui/states";
import { flush, questionOf, useWorkspace } from "../../workspace";
import { useDatasets } from "../datasets";
import { UploadButton } from "../UploadButton";
import { MatchPreview } from "./MatchPreview";
import { type Matches, NO_MATCHES, onlyFor } from "./matches";
import { Proposal } from "./Proposal";
import { SettingsFields } from "./SettingsFields";

const MOST_DATASETS_OFFERED = 1000;

/** Reading a large file is slow, so edits made in another tab wait until this one is shown. */
function usePreview(datasets: string[], options: Matches) {
  const { modelId: model, revision, tab } = useWorkspace();
  const body = { model, revision, datasets, options };
  return useQuery({
    queryKey: ["match", body],
    queryFn: datasets.length ? () => ok(api.POST("/api/datasets/match/", { body })) : skipToken,
    enabled: tab === "learn",
    staleTime: Number.POSITIVE_INFINITY,
    placeholderData: keepPreviousData,
  });
}

export default function LearnPanel() {
  const [picked, setPicked] = useState<string[]>([]);
  const [corrections, setCorrections] = useState(NO_MATCHES);
  const [settings, setSettings] = useState<Schemas["LearnSettings"]>({});
  const [origin, setOrigin] = useState<Diagram>();
  const run = useJob("learn");

  const listing = useDatasets(1, MOST_DATASETS_OFFERED);
  const offered = listing.data?.results ?? [];
  const chosen = picked.flatMap((id) => offered.filter((dataset) => dataset.id === id));
  const datasets = chosen.map(({ id }) => id);
  const headings = new Set(chosen.flatMap(({ columns }) => columns.map(({ name }) => name)));
  const matches = onlyFor(corrections, headings);
  const preview = usePreview(datasets, matches);
  const sources = (datasets.length > 0 && preview.data?.sources) || [];
  const problems = sources.flatMap((source) => source.problems);
  const unmatched = sources.some(({ columns }) => columns.some((c) => c.status === "unknown"));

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
      const { modelId: model, document } = useWorkspace.getState();
      setOrigin(document);
      const options = {
        ...settings,
        ...matches,
        prior_rows: settings.prior_rows || null,
        target: settings.target ?? questionOf(useWorkspace.getState()).target,
      };
      const body = { model, revision, datasets, options };
      return ok(api.POST("/api/datasets/learn/", { body }));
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
          onChange={setPicked}
        />
        <UploadButton
          variant="default"
          onUploaded={(added) => setPicked((ids) => [...ids, ...added.map(({ id }) => id)])}
        >
          Upload
        </UploadButton>
      </Group>
      <ErrorNotice error={listing.error ?? preview.error} />
      {preview.isLoading && <Loading />}
      {sources.map((source, index) => (
        <MatchPreview
          key={datasets[index] ?? index}
          source={source}
          matches={matches}
          onChange={setCorrections}
        />
      ))}
      {problems.length > 0 && (
        <Text size="xs" c="var(--af-bad)" role="status">
          {unmatched ? "Choose a node for each unmatched column, or leave it out." : problems[0]}
        </Text>
      )}
      <Stack
        component="form"
        gap="sm"
        onSubmit={(event) => {
          event.preventDefault();
          void learn();
        }}
      >
        <SettingsFields settings={settings} onChange={setSettings} />
        <Button
          variant={run.result ? "default" : "filled"}
          disabled={sources.length === 0 || problems.length > 0 || run.running}
          type="submit"
        >
          Learn tables
        </Button>
      </Stack>
      <div ref={progress}>
        <JobProgress run={run} label="Learning" />
        <ErrorNotice error={run.error} />
      </div>
      {run.job?.state === "cancelled" && (
        <Text size="sm" c="dimmed" role="status">
          Cancelled. The model is unchanged.
        </Text>
      )}
      {run.result && origin && (
        <div ref={outcome}>
          <Divider mb="sm" />
          <Proposal key={run.job?.id} result={run.result} origin={origin} />
        </div>
      )}
    </Stack>
  );
}
