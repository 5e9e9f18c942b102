import { Button } from "@mantine/core";
import { useMemo, useState } from "react";
import { api, byId, ok } from "../../api/client";
import { WeightSelect } from "../../tableModel/WeightSelect";
import { ErrorNotice } from "../../ui/states";
import type { Dataset } from "../datasets";
import { FormBesideColumns } from "../FormBesideColumns";
import { ActionFields } from "./ActionFields";
import { ColumnTerms } from "./ColumnTerms";
import { type Draft, firstDraft, numericColumns, requestOf } from "./draft";
import { useMakeModel } from "./useMakeModel";

export function ScenarioForm({ dataset: { id, rows, columns: all } }: { dataset: Dataset }) {
  const [draft, setDraft] = useState(() => firstDraft(all, rows));
  const change = (part: Partial<Draft>) => setDraft((before) => ({ ...before, ...part }));
  const names = useMemo(() => numericColumns(all).map(({ name }) => name), [all]);
  const request = useMemo(() => requestOf(draft, names), [draft, names]);
  const make = useMakeModel((body: NonNullable<typeof request>) =>
    ok(api.POST("/api/datasets/{id}/from_scenarios/", { ...byId(id), body })),
  );
  return (
    <FormBesideColumns
      title="Actions and their payoffs"
      description="What could you do, and what would it pay in each scenario? Use the money of the sensors’ costs."
      onSubmit={() => request && make.mutate(request)}
      columns={<ColumnTerms dataset={id} columns={all} draft={draft} onChange={change} />}
    >
      <ActionFields draft={draft} columns={names} onChange={change} />
      <WeightSelect
        columns={names}
        value={draft.weight}
        onChange={(weight) => change({ weight })}
      />
      <ErrorNotice error={make.error} />
      <Button disabled={!request} loading={make.isPending} type="submit">
        Build and rank sensors
      </Button>
    </FormBesideColumns>
  );
}
