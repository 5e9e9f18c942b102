import { Loader, Stack, Text } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { Upload } from "lucide-react";
import { type ReactNode, useState } from "react";
import classes from "./ImportDropZone.module.css";
import { type ImportProps, useImport } from "./useImport";

const holdsFiles = (event: DragEvent) => event.dataTransfer?.types.includes("Files");

/** While it is mounted, model files can be dropped anywhere in the window. */
export function ImportDropZone({ onImported, children }: ImportProps & { children?: ReactNode }) {
  const { start, busy, report } = useImport({ onImported });
  // Entering a child comes before leaving its parent, so a count tells when the window is left.
  const [depth, setDepth] = useState(0);

  useWindowEvent("dragenter", (event) => holdsFiles(event) && setDepth((now) => now + 1));
  useWindowEvent("dragleave", () => setDepth((now) => Math.max(0, now - 1)));
  useWindowEvent("dragover", (event) => holdsFiles(event) && event.preventDefault());
  useWindowEvent("drop", (event) => {
    setDepth(0);
    if (!holdsFiles(event)) return;
    event.preventDefault();
    start([...(event.dataTransfer?.files ?? [])]);
  });

  return (
    <>
      {children}
      {(depth > 0 || busy) && (
        <Stack className={classes.veil} align="center" justify="center" gap="xs" role="status">
          {busy ? <Loader /> : <Upload size={36} />}
          <Text size="xl" fw={600}>
            {busy ? "Importing…" : "Drop to import"}
          </Text>
          <Text c="dimmed">
            GeNIe, HUGIN, Netica, OpenMarkov, pyAgrum, BIF and UAI files, and exported collections
          </Text>
        </Stack>
      )}
      {report}
    </>
  );
}
