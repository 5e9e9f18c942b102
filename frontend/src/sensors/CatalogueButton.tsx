import { Button, type ButtonProps } from "@mantine/core";
import { ClipboardPaste } from "lucide-react";
import { useState } from "react";
import { WorkDialog } from "../ui/WorkDialog";
import { CatalogueForm, type CatalogueProps } from "./CatalogueForm";

/** Takes a pasted or uploaded spreadsheet of sensors, shows what it would do, and applies it. */
export function CatalogueButton({ document, onApply, ...look }: CatalogueProps & ButtonProps) {
  const [opened, setOpened] = useState(false);
  return (
    <>
      <Button
        variant="default"
        size="xs"
        leftSection={<ClipboardPaste size={14} />}
        {...look}
        onClick={() => setOpened(true)}
      >
        Paste catalogue
      </Button>
      {opened && (
        <WorkDialog onClose={() => setOpened(false)} title="Sensor catalogue" size="xl">
          <CatalogueForm
            document={document}
            onApply={(changed) => {
              setOpened(false);
              onApply(changed);
            }}
          />
        </WorkDialog>
      )}
    </>
  );
}
