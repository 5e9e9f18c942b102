import { ActionIcon, Button, Menu } from "@mantine/core";
import { Copy, Download, Ellipsis, Pencil, RotateCw, Square, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link, useLocation } from "wouter";
import { api, byId, ok } from "../../api/client";
import { useChange } from "../../api/useChange";
import { ShareButton } from "../../library/ShareDialog";
import { confirm } from "../../ui/confirm";
import type { Typed } from "../../ui/Form";
import { plural } from "../../ui/format";
import { RenameDialog } from "../../ui/RenameDialog";
import { EXPERIMENTS, type Experiment } from "../types";

export function ExperimentActions({ id, name, role, counts, finished }: Experiment) {
  const [, navigate] = useLocation();
  const [renaming, setRenaming] = useState(false);
  const cancel = useChange(EXPERIMENTS, () =>
    ok(api.POST("/api/experiments/{id}/cancel/", byId(id))),
  );
  const retry = useChange(EXPERIMENTS, () =>
    ok(api.POST("/api/experiments/{id}/retry/", byId(id))),
  );
  const rename = useChange(
    EXPERIMENTS,
    (typed: Typed) =>
      ok(api.PATCH("/api/experiments/{id}/", { ...byId(id), body: { name: typed("name") } })),
    { inline: true, onSuccess: () => setRenaming(false) },
  );
  const remove = useChange(EXPERIMENTS, async () => {
    const message = "Its jobs and their results go with it. This cannot be undone.";
    if (
      await confirm({
        title: `Delete ${name}?`,
        message,
        action: "Delete experiment",
        danger: true,
      })
    ) {
      await ok(api.DELETE("/api/experiments/{id}/", byId(id)));
      navigate("/experiments");
    }
  });
  const canEdit = role !== "viewer";
  const unanswered = counts.failed + counts.cancelled;
  return (
    <>
      {canEdit && !finished && (
        <Button
          variant="default"
          leftSection={<Square size={14} />}
          loading={cancel.isPending}
          onClick={() => cancel.mutate()}
        >
          Cancel
        </Button>
      )}
      {canEdit && unanswered > 0 && (
        <Button
          variant="default"
          leftSection={<RotateCw size={15} />}
          loading={retry.isPending}
          onClick={() => retry.mutate()}
        >
          Retry {plural(unanswered, "job")}
        </Button>
      )}
      <Button
        component="a"
        href={`/api/experiments/${id}/csv/`}
        download
        variant="default"
        leftSection={<Download size={15} />}
      >
        CSV
      </Button>
      {role === "owner" && (
        <ShareButton
          kind="experiments"
          id={id}
          name={name}
          note="People see only the results of models that are shared with them too."
        />
      )}
      <Menu position="bottom-end">
        <Menu.Target>
          <ActionIcon variant="default" size={36} aria-label="More actions">
            <Ellipsis size={16} />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Item
            component={Link}
            href={`/experiments/new?from=${id}`}
            leftSection={<Copy size={16} />}
          >
            Change and run again
          </Menu.Item>
          {canEdit && (
            <Menu.Item leftSection={<Pencil size={16} />} onClick={() => setRenaming(true)}>
              Rename
            </Menu.Item>
          )}
          {role === "owner" && (
            <Menu.Item
              color="red"
              leftSection={<Trash2 size={16} />}
              onClick={() => remove.mutate()}
            >
              Delete
            </Menu.Item>
          )}
        </Menu.Dropdown>
      </Menu>
      {renaming && (
        <RenameDialog
          noun="experiment"
          name={name}
          change={rename}
          onCancel={() => setRenaming(false)}
        />
      )}
    </>
  );
}
