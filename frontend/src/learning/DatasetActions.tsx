import { Menu } from "@mantine/core";
import { Download, Ellipsis, Pencil, Share2, Trash2 } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { api, byId, ok } from "../api/client";
import { useChange } from "../api/useChange";
import { ShareDialog } from "../library/ShareDialog";
import { confirm } from "../ui/confirm";
import type { Typed } from "../ui/Form";
import { IconButton } from "../ui/IconButton";
import { RenameDialog } from "../ui/RenameDialog";
import { DATASETS, type Dataset } from "./datasets";

export function DatasetActions({ dataset: { id, name, role } }: { dataset: Dataset }) {
  const [dialog, setDialog] = useState<"rename" | "share">();
  const [, navigate] = useLocation();
  const close = () => setDialog(undefined);
  const rename = useChange(
    DATASETS,
    (typed: Typed) =>
      ok(api.PATCH("/api/datasets/{id}/", { ...byId(id), body: { name: typed("name") } })),
    { inline: true, onSuccess: close },
  );
  const remove = useChange(DATASETS, () => ok(api.DELETE("/api/datasets/{id}/", byId(id))), {
    onSuccess: () => navigate("/data", { replace: true }),
  });

  async function askToDelete() {
    const message = "The file is erased for good. Models learned from it keep their tables.";
    if (await confirm({ title: `Delete “${name}”?`, message, action: "Delete", danger: true })) {
      remove.mutate();
    }
  }

  return (
    <>
      <Menu position="bottom-end">
        <Menu.Target>
          <IconButton label={`Actions for ${name}`} icon={Ellipsis} />
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Item
            component="a"
            href={`/api/datasets/${id}/file/`}
            download
            leftSection={<Download size={16} />}
          >
            Download
          </Menu.Item>
          {role !== "viewer" && (
            <Menu.Item leftSection={<Pencil size={16} />} onClick={() => setDialog("rename")}>
              Rename
            </Menu.Item>
          )}
          {role === "owner" && (
            <>
              <Menu.Item leftSection={<Share2 size={16} />} onClick={() => setDialog("share")}>
                Share
              </Menu.Item>
              <Menu.Item color="red" leftSection={<Trash2 size={16} />} onClick={askToDelete}>
                Delete
              </Menu.Item>
            </>
          )}
        </Menu.Dropdown>
      </Menu>
      {dialog === "share" && <ShareDialog kind="datasets" id={id} name={name} onClose={close} />}
      {dialog === "rename" && (
        <RenameDialog noun="data set" name={name} change={rename} onCancel={close} />
      )}
    </>
  );
}
