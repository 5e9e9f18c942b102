import { Box, Button, Group, Text, Textarea, TextInput, Title } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Download, Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { personName } from "../accounts/session";
import { api, byId, ok } from "../api/client";
import { LIBRARY } from "../api/library";
import type { Schemas } from "../api/types";
import { useChange } from "../api/useChange";
import { saveAnswer } from "../exchange/saving";
import { changedText } from "../ui/changes";
import { confirm } from "../ui/confirm";
import { FormDialog, type Typed } from "../ui/Form";
import { IconButton } from "../ui/IconButton";
import { shelfAddress } from "../ui/shelf";
import { ShareButton } from "./ShareDialog";

type Collection = Schemas["Collection"];

export function CollectionHeader({ collection }: { collection: Collection }) {
  const { id, name, description, role, owner } = collection;
  const [, navigate] = useLocation();
  const [editing, setEditing] = useState(false);
  // A plain link could not show why the server refuses a collection that is too large.
  const save = useMutation({
    mutationFn: () =>
      saveAnswer(
        api.GET("/api/collections/{id}/archive/", { ...byId(id), parseAs: "blob" }),
        "collection.zip",
      ),
  });
  const remove = useChange(LIBRARY, async () => {
    const message = "Its models stay in the library, and are no longer shared through it.";
    if (
      await confirm({
        title: `Delete ${name}?`,
        message,
        action: "Delete collection",
        danger: true,
      })
    ) {
      await ok(api.DELETE("/api/collections/{id}/", byId(id)));
      navigate("/library");
    }
  });
  return (
    <Group gap="xs" mb="md">
      <Box flex="1 1 12rem" miw={0} style={{ overflowWrap: "anywhere" }}>
        <Title order={2}>{name}</Title>
        <Text size="sm" c="dimmed" lineClamp={3}>
          {role !== "owner" && `Shared by ${personName(owner)}. `}
          {description}
        </Text>
      </Box>
      {role !== "viewer" && (
        <IconButton label="Edit the collection" icon={Pencil} onClick={() => setEditing(true)} />
      )}
      {role === "owner" && (
        <IconButton label="Delete the collection" icon={Trash2} onClick={() => remove.mutate()} />
      )}
      <Button
        onClick={() => save.mutate()}
        loading={save.isPending}
        variant="default"
        leftSection={<Download size={15} />}
      >
        Export
      </Button>
      {role === "owner" && (
        <ShareButton
          kind="collections"
          id={id}
          name={name}
          note="Whoever may view or edit a collection may do the same to your models in it. Other people's models in it follow once their owners agree."
        />
      )}
      {editing && <CollectionDialog collection={collection} onClose={() => setEditing(false)} />}
    </Group>
  );
}

export function CollectionDialog({
  collection,
  onClose,
}: {
  collection?: Collection;
  onClose: () => void;
}) {
  const [, navigate] = useLocation();
  const [opened] = useState(collection);
  const save = useChange(
    LIBRARY,
    async (typed: Typed) => {
      const body = { name: typed("name"), description: typed("description") };
      const { id } = await ok(
        opened
          ? api.PATCH("/api/collections/{id}/", {
              ...byId(opened.id),
              body: changedText(typed, opened, ["name", "description"]),
            })
          : api.POST("/api/collections/", { body }),
      );
      navigate(shelfAddress({ collection: id }));
    },
    { inline: true, onSuccess: onClose },
  );
  return (
    <FormDialog
      title={collection ? "Edit collection" : "New collection"}
      action="Save"
      change={save}
      onCancel={onClose}
    >
      <TextInput
        name="name"
        label="Name"
        defaultValue={opened?.name}
        maxLength={200}
        required
        data-autofocus
      />
      <Textarea
        name="description"
        label="Description"
        defaultValue={opened?.description}
        rows={3}
      />
    </FormDialog>
  );
}
