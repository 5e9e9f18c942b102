import { Box, Card, Group, Stack, Text, Title } from "@mantine/core";
import type { ReactNode } from "react";

interface Props {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

/** A titled card: one part of a page. */
export function Section({ title, description, actions, children }: Props) {
  return (
    <Card component="section" aria-label={title} p={{ base: "sm", xs: "lg" }}>
      <Stack gap="md">
        <Group justify="space-between" align="flex-start">
          <Box flex="1 1 14rem">
            <Title order={2} size="h3">
              {title}
            </Title>
            {description && (
              <Text size="sm" c="dimmed" mt={2}>
                {description}
              </Text>
            )}
          </Box>
          {actions && <Group gap="xs">{actions}</Group>}
        </Group>
        {children}
      </Stack>
    </Card>
  );
}
