import { ActionIcon, Button, Group, Menu } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { Ellipsis, FlaskConical, GitFork, Share2, Tag, Trash2 } from "lucide-react";
import { lazy, Suspense, useState } from "react";
import { useLocation } from "wouter";
import { api, byId, ok } from "../api/client";
import { LIBRARY, type ListedModel } from "../api/library";
import { useChange } from "../api/useChange";
import { notifyError } from "../ui/notify";
import { queryClient } from "../ui/queryClient";

const DetailsDialog = lazy(() => import("./DetailsDialog"));
const ShareModelDialog = lazy(() => import("./ShareModelDialog"));

export interface ModelProps {
  model: ListedModel;
  /** In the workspace: saves pending edits before an action, and shows a change after one. */
  workspace?: { flush: () => Promise<number>; reload: () => Promise<void> };
}

function offerUndo({ id, name }: ListedModel) {
  const undo = async () => {
    notifications.hide(id);
    await ok(api.POST("/api/bin/{id}/restore/", byId(id))).catch(notifyError);
    await queryClient.invalidateQueries({ queryKey: [LIBRARY] });
  };
  const message = (
    <Group justify="space-between" wrap="nowrap">
      “{name}” is in the bin.
      <Button variant="subtle" size="compact-sm" flex="none" onClick={undo}>
        Undo
      </Button>
    </Group>
  );
  notifications.show({ id, message, withBorder: true, autoClose: 8000 });
}

export function ModelMenu({ model, workspace }: ModelProps) {
  const [dialog, setDialog] = useState<"details" | "share">();
  const [, navigate] = useLocation();
  const { id, name, role } = model;
  const fork = useChange(
    LIBRARY,
    async () => {
      const body = { revision: await workspace?.flush() };
      return ok(api.POST("/api/models/{id}/fork/", { ...byId(id), body }));
    },
    { onSuccess: (copy) => navigate(`/models/${copy.id}`) },
  );
  const bin = useChange(LIBRARY, async () => {
    await workspace?.flush();
    await ok(api.DELETE("/api/models/{id}/", byId(id)));
    if (workspace) navigate("/library");
    offerUndo(model);
  });
  const experiment = useChange(LIBRARY, async () => {
    await workspace?.flush();
    navigate(`/experiments/new?model=${id}`);
  });
  const close = () => setDialog(undefined);
  return (
    <>
      <Menu position="bottom-end" width={220}>
        <Menu.Target>
          <ActionIcon variant="subtle" color="gray" aria-label={`Actions for ${name}`}>
            <Ellipsis size={16} />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>
          {role !== "viewer" && (
            <Menu.Item leftSection={<Tag size={16} />} onClick={() => setDialog("details")}>
              Details and tags
            </Menu.Item>
          )}
          {role === "owner" && !workspace && (
            <Menu.Item leftSection={<Share2 size={16} />} onClick={() => setDialog("share")}>
              Share
            </Menu.Item>
          )}
          <Menu.Item leftSection={<GitFork size={16} />} onClick={() => fork.mutate()}>
            Fork a copy
          </Menu.Item>
          <Menu.Item leftSection={<FlaskConical size={16} />} onClick={() => experiment.mutate()}>
            New experiment
          </Menu.Item>
          {role === "owner" && (
            <Menu.Item color="red" leftSection={<Trash2 size={16} />} onClick={() => bin.mutate()}>
              Move to the bin
            </Menu.Item>
          )}
        </Menu.Dropdown>
      </Menu>
      <Suspense>
        {dialog === "details" && (
          <DetailsDialog model={model} workspace={workspace} onClose={close} />
        )}
        {dialog === "share" && <ShareModelDialog id={id} name={name} onClose={close} />}
      </Suspense>
    </>
  );
}
