import { Button } from "@mantine/core";
import { History, Share2 } from "lucide-react";
import { lazy, Suspense, useState } from "react";
import { useModel } from "../api/library";
import { IconButton } from "../ui/IconButton";
import { notifyError } from "../ui/notify";
import { flush, reload, useWorkspace } from "../workspace";
import { ModelMenu } from "./ModelMenu";

const HistoryDialog = lazy(() => import("./history/HistoryDialog"));
const ShareModelDialog = lazy(() => import("./ShareModelDialog"));

/** The library's part of the workspace's header: history, sharing and the model's menu. */
export function WorkspaceActions() {
  const id = useWorkspace((state) => state.modelId);
  const name = useWorkspace((state) => state.document.name) || "Untitled model";
  const description = useWorkspace((state) => state.document.description) ?? "";
  const model = useModel(id).data;
  const [dialog, setDialog] = useState<"history" | "share">();
  if (!model) return null;

  // Both dialogs list revisions, and the latest must hold what is on the screen.
  const open = (which: typeof dialog) => () => flush().then(() => setDialog(which), notifyError);
  const close = () => setDialog(undefined);
  return (
    <>
      <IconButton label="History" icon={History} onClick={open("history")} />
      <ModelMenu
        model={{ ...model, name, description }}
        workspace={{ flush, reload: () => reload("Change the details") }}
      />
      {model.role === "owner" && (
        <Button
          variant="default"
          size="xs"
          leftSection={<Share2 size={14} />}
          onClick={open("share")}
        >
          Share
        </Button>
      )}
      <Suspense>
        {dialog === "history" && (
          <HistoryDialog
            model={model}
            onRestored={() => reload("Restore a revision")}
            onClose={close}
          />
        )}
        {dialog === "share" && <ShareModelDialog id={id} name={name} onClose={close} />}
      </Suspense>
    </>
  );
}
