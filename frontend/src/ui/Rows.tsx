import { Box, Group, Text } from "@mantine/core";
import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import classes from "./Rows.module.css";

/** A short list of things, each with a line of detail and its own controls. */
export function Rows({ empty, children }: { empty?: string; children: ReactNode[] }) {
  if (children.length > 0) return <ul className={classes.rows}>{children}</ul>;
  return (
    <Text size="sm" c="dimmed">
      {empty}
    </Text>
  );
}

interface RowProps {
  icon: LucideIcon;
  title: ReactNode;
  detail?: ReactNode;
  /** Shows the whole title and detail, however long. */
  unabridged?: boolean;
  children?: ReactNode;
}

export function Row({ icon: Icon, title, detail, unabridged, children }: RowProps) {
  return (
    <Group component="li" gap="sm" py={8} justify="flex-end">
      <Group gap="sm" flex="1 1 11rem" miw={0} wrap="nowrap">
        <Icon size={18} color="var(--af-dimmed)" />
        <Box flex={1} miw={0} style={{ overflowWrap: "anywhere" }}>
          <Text size="sm" fw={500} truncate={!unabridged}>
            {title}
          </Text>
          <Text size="xs" c="dimmed" lineClamp={unabridged ? undefined : 2}>
            {detail}
          </Text>
        </Box>
      </Group>
      {children && (
        <Group gap="sm" wrap="nowrap">
          {children}
        </Group>
      )}
    </Group>
  );
}
