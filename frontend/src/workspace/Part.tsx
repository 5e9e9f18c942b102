import { Button, Group, Stack, Text, Title } from "@mantine/core";
import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { useWorkspace } from "./store";

interface Props {
  title: string;
  hint?: ReactNode;
  /** A control at the right of the title. */
  aside?: ReactNode;
  /** A button there that adds one more of what the part lists. A viewer does not get it. */
  add?: { label: string; run: () => void };
  children?: ReactNode;
}

/** A titled part of a tab in the side panel. */
export function Part({ title, hint, aside, add, children }: Props) {
  const readOnly = useWorkspace((state) => state.readOnly);
  return (
    <Stack component="section" gap={6}>
      <Group justify="space-between" gap="xs" mih={22}>
        <Title order={2} fz={13}>
          {title}
        </Title>
        {aside}
        {add && !readOnly && (
          <Button
            size="compact-xs"
            variant="subtle"
            leftSection={<Plus size={13} />}
            onClick={add.run}
          >
            {add.label}
          </Button>
        )}
      </Group>
      {hint && (
        <Text size="xs" c="dimmed" mt={-4}>
          {hint}
        </Text>
      )}
      {children}
    </Stack>
  );
}
