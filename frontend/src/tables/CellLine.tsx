import { Group, Text } from "@mantine/core";
import { REST } from "../document/cells";
import { MakeParameter, type Nameable } from "./MakeParameter";
import type { Cell } from "./sheet";

/** Under a grid: the formula of the active cell, or the offer to give its number a name. */
export function CellLine({ cell, nameable }: { cell?: Cell; nameable?: Nameable | null }) {
  return (
    <Group h={22} mt={4} gap={6} wrap="nowrap" justify="space-between">
      <Text size="xs" c="dimmed" truncate ff={cell?.formula ? "monospace" : undefined}>
        {cell?.formula
          ? cell.exact + (cell.exact === REST ? " takes what the others leave" : "")
          : nameable && "Type = for a formula."}
      </Text>
      {nameable && <MakeParameter {...nameable} />}
    </Group>
  );
}
