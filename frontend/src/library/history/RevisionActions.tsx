import { Button, Group, TextInput, Title } from "@mantine/core";
import { useState } from "react";
import { useLocation } from "wouter";
import { api, byId, ok } from "../../api/client";
import { LIBRARY, revisionTitle } from "../../api/library";
import type { Schemas } from "../../api/types";
import { useChange } from "../../api/useChange";
import { Form, type Typed } from "../../ui/Form";
import { notify } from "../../ui/notify";

interface Props {
  model: Pick<Schemas["Model"], "id" | "role">;
  revision: Schemas["RevisionSummary"];
  isLatest: boolean;
  onRestored: () => Promise<void>;
}

export function RevisionActions({ model: { id, role }, revision, isLatest, onRestored }: Props) {
  const [, navigate] = useLocation();
  const [naming, setNaming] = useState(false);
  const params = { path: { id, number: revision.number } };
  const name = useChange(
    LIBRARY,
    (typed: Typed) =>
      ok(
        api.PATCH("/api/models/{id}/revisions/{number}/", {
          params,
          body: { name: typed("name") },
        }),
      ),
    { inline: true, onSuccess: () => setNaming(false) },
  );
  const restore = useChange(LIBRARY, async () => {
    await ok(api.POST("/api/models/{id}/revisions/{number}/restore/", { params }));
    await onRestored();
    notify(`Revision ${revision.number} is restored. Later ones stay in the history.`);
  });
  const fork = useChange(
    LIBRARY,
    () =>
      ok(api.POST("/api/models/{id}/fork/", { ...byId(id), body: { revision: revision.number } })),
    { onSuccess: (copy) => navigate(`/models/${copy.id}`) },
  );
  if (naming) {
    return (
      <Form change={name} action="Save name" onCancel={() => setNaming(false)}>
        <TextInput
          name="name"
          label={`Name of revision ${revision.number}`}
          description="A named version is kept for good; old autosaves are thinned out."
          defaultValue={revision.name}
          maxLength={200}
          autoFocus
        />
      </Form>
    );
  }
  return (
    <Group gap="xs">
      <Title order={3} flex={{ base: "1 0 100%", sm: 1 }} lineClamp={1}>
        {revisionTitle(revision)}
      </Title>
      {role !== "viewer" && (
        <Button variant="default" size="xs" onClick={() => setNaming(true)}>
          {revision.name ? "Rename" : "Name this version"}
        </Button>
      )}
      <Button variant="default" size="xs" loading={fork.isPending} onClick={() => fork.mutate()}>
        Fork a copy
      </Button>
      {role !== "viewer" && !isLatest && (
        <Button size="xs" loading={restore.isPending} onClick={() => restore.mutate()}>
          Restore
        </Button>
      )}
    </Group>
  );
}
