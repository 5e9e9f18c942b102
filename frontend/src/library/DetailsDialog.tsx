import { NativeSelect, TagsInput, Textarea, TextInput } from "@mantine/core";
import { useState } from "react";
import { personName } from "../accounts/session";
import { api, byId, ok } from "../api/client";
import { LIBRARY, useCollections, useTags } from "../api/library";
import { useChange } from "../api/useChange";
import { changedItems, changedText } from "../ui/changes";
import { FormDialog, type Typed } from "../ui/Form";
import type { ModelProps } from "./ModelMenu";

export default function DetailsDialog({
  model: latest,
  workspace,
  onClose,
}: ModelProps & { onClose: () => void }) {
  const [model] = useState(latest);
  const [tags, setTags] = useState(model.tags);
  const [collection, setCollection] = useState(model.collection ?? "");
  const knownTags = useTags().data?.map(({ name }) => name);
  const collections = useCollections().data?.filter(
    ({ id, role }) => role !== "viewer" || id === model.collection,
  );
  const chosen = collections?.find(({ id }) => id === collection);
  const shutOutOf =
    model.collection && collections?.every(({ id }) => id !== model.collection)
      ? [{ value: model.collection, label: "A collection that is no longer shared with you" }]
      : [];
  const save = useChange(
    LIBRARY,
    async (typed: Typed) => {
      const { added, removed } = changedItems(model.tags, tags);
      const body = {
        ...changedText(typed, model, ["name", "description"]),
        add_tags: added,
        remove_tags: removed,
        collection: collection === (model.collection ?? "") ? undefined : collection || null,
      };
      await workspace?.flush();
      await ok(api.PATCH("/api/models/{id}/", { ...byId(model.id), body }));
      await workspace?.reload();
    },
    { inline: true, onSuccess: onClose },
  );
  return (
    <FormDialog title="Details and tags" action="Save" change={save} onCancel={onClose}>
      <TextInput name="name" label="Name" defaultValue={model.name} maxLength={200} required />
      <Textarea name="description" label="Description" defaultValue={model.description} rows={4} />
      <TagsInput
        label="Tags"
        description="Press Enter after each."
        data={knownTags}
        limit={20}
        value={tags}
        onChange={setTags}
      />
      {model.role === "owner" && (
        <NativeSelect
          label="Collection"
          description={
            chosen && chosen.role !== "owner"
              ? `${personName(chosen.owner)} and whoever has the collection today get this model too; Share lists them. Anyone who is added later needs your word.`
              : "Whoever the collection is shared with gets this model too."
          }
          data={[
            { value: "", label: "None" },
            ...shutOutOf,
            ...(collections ?? []).map(({ id, name }) => ({ value: id, label: name })),
          ]}
          value={collection}
          onChange={(event) => setCollection(event.target.value)}
        />
      )}
    </FormDialog>
  );
}
