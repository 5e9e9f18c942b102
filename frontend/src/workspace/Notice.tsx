import { Alert, Button, type ButtonProps, type ElementProps, Group, Text } from "@mantine/core";
import type { ReactNode } from "react";

interface Props {
  color?: string;
  text: string;
  /** What can be done about it, as `NoticeButton`s. */
  children?: ReactNode;
}

/** A strip across the top of a page, about edits that are not where they should be. */
export function Notice({ color = "yellow", text, children }: Props) {
  return (
    <Alert color={color} radius={0} py={6} flex="none">
      <Group gap="xs">
        <Text size="sm" flex="1 1 18rem" style={{ overflowWrap: "anywhere" }}>
          {text}
        </Text>
        {children}
      </Group>
    </Alert>
  );
}

export function NoticeButton(props: ButtonProps & ElementProps<"button", keyof ButtonProps>) {
  return <Button size="compact-sm" variant="default" {...props} />;
}
