import { Menu, Text } from "@mantine/core";
import { isNumeric } from "../document/lookup";
import { downloadDiagram } from "../drawing/export";
import { ExportMenu } from "../exchange/ExportMenu";
import { notifyError } from "../ui/notify";
import { flush, useWorkspace } from "../workspace";
import { compute, withNumbers } from "../workspace/computed";

async function savePicture(format: "svg" | "png") {
  const { document, highlighted } = useWorkspace.getState();
  // Offline, the picture shows the formulas as they are written.
  const computed = await compute(document).catch(() => undefined);
  const { densities } = computed ?? {};
  await downloadDiagram(
    { document: withNumbers(document, computed), highlighted, densities },
    format,
  );
}

/** The export menu of model files, with the diagram as a picture added. */
export function ExportItem() {
  const modelId = useWorkspace((state) => state.modelId);
  const onlyJson = useWorkspace(
    ({ document }) => Boolean(document.table) || document.nodes.some(isNumeric),
  );
  return (
    <ExportMenu modelId={modelId} flush={flush} onlyJson={onlyJson}>
      <Menu.Label>Picture of the diagram</Menu.Label>
      {(["svg", "png"] as const).map((format) => (
        <Menu.Item
          key={format}
          onClick={() => savePicture(format).catch(notifyError)}
          rightSection={
            <Text size="xs" c="dimmed">
              .{format}
            </Text>
          }
        >
          {format.toUpperCase()}
        </Menu.Item>
      ))}
    </ExportMenu>
  );
}
