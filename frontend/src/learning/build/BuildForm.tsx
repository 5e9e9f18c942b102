import { Button, Group, NativeSelect, NumberInput, Select } from "@mantine/core";
import { useState } from "react";
import { useLocation } from "wouter";
import { api, byId, ok } from "../../api/client";
import type { Schemas } from "../../api/types";
import { useJob } from "../../api/useJob";
import { useCreateModel } from "../../library/createModel";
import { MissingField } from "../../matching/MissingField";
import { withoutOptionNames } from "../../matching/wording";
import { plural } from "../../ui/format";
import { JobProgress } from "../../ui/JobProgress";
import { notify } from "../../ui/notify";
import { ErrorNotice } from "../../ui/states";
import type { Dataset } from "../datasets";
import { FormBesideColumns } from "../FormBesideColumns";
import { ColumnTable } from "./ColumnTable";
import { buildOptions, type Draft, FIRST_DRAFT, targetStates } from "./draft";
import { PayoffFields } from "./PayoffFields";

const STRUCTURES: Record<Draft["structure"], { label: string; meaning: string }> = {
  auto: { label: "Chosen from the data", meaning: "Allows for sensors that overlap." },
  naive: { label: "Naive Bayes", meaning: "Sensors err independently." },
  tree: { label: "Tree-augmented Bayes", meaning: "Each may also follow one other." },
};

export function BuildForm({ dataset }: { dataset: Dataset }) {
  const { id, columns } = dataset;
  const [draft, setDraft] = useState(FIRST_DRAFT);
  const [, navigate] = useLocation();
  // A build answers with a `model`, as learning does.
  const run = useJob("learn");
  const create = useCreateModel({ inline: true });
  const change = (part: Partial<Draft>) => setDraft((before) => ({ ...before, ...part }));
  const options = buildOptions(draft, columns);

  /** A marker may have passed for a state of the hypothesis, whose payoffs then go with it. */
  function markMissing(missing: string[]) {
    const [before, after] = [draft, { ...draft, missing }].map(
      (one) => targetStates(one, columns) ?? [],
    );
    const actions = draft.actions?.map(({ name, payoffs }) => ({
      name,
      payoffs: (after ?? []).map((state) => payoffs[before?.indexOf(state) ?? -1]),
    }));
    change({ missing, actions: actions ?? null });
  }

  async function build(options: Schemas["BuildOptions"]) {
    const job = await run.start(() =>
      ok(api.POST("/api/datasets/{id}/build/", { ...byId(id), body: { options } })),
    );
    if (job?.result) {
      const [first, ...others] = job.result.notes;
      const more = ` The Details tab has ${plural(others.length, "more note")}.`;
      if (first) notify(first + (others.length > 0 ? more : ""));
      create.mutate(job.result.model, {
        onSuccess: (model) => navigate(`/models/${model.id}?solve`),
      });
    }
  }

  return (
    <FormBesideColumns
      title="Build a model"
      description="The other columns become its sensors, ranked by what they are worth."
      onSubmit={() => options && build(options)}
      columns={<ColumnTable dataset={dataset} draft={draft} onChange={change} />}
    >
      <Select
        label="Hypothesis"
        placeholder="The column that you want to know"
        searchable
        limit={200}
        allowDeselect={false}
        data={columns.map(({ name }) => name)}
        value={draft.target}
        onChange={(target) => change({ target, actions: null })}
      />
      <Group grow align="flex-start" preventGrowOverflow={false} wrap="nowrap">
        <NativeSelect
          label="Structure"
          description={STRUCTURES[draft.structure].meaning}
          inputWrapperOrder={["label", "input", "description"]}
          data={Object.entries(STRUCTURES).map(([value, { label }]) => ({ value, label }))}
          value={draft.structure}
          onChange={({ target }) => change({ structure: target.value as Draft["structure"] })}
        />
        <NumberInput
          label="Bins"
          description="For numeric columns."
          inputWrapperOrder={["label", "input", "description"]}
          maw={140}
          min={2}
          max={50}
          required
          withAsterisk={false}
          allowDecimal={false}
          value={draft.bins}
          onChange={(bins) => change({ bins })}
        />
      </Group>
      <MissingField value={draft.missing} onChange={markMissing} />
      {draft.target && (
        <PayoffFields draft={draft} states={targetStates(draft, columns)} onChange={change} />
      )}
      <ErrorNotice error={run.error ?? create.error} reword={withoutOptionNames} />
      <JobProgress run={run} label="Building" />
      <Button disabled={!options} loading={run.running || create.isPending} type="submit">
        Build and rank sensors
      </Button>
    </FormBesideColumns>
  );
}
