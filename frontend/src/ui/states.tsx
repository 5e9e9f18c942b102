import { Alert, Button, Center, EmptyState, List, Loader, Text } from "@mantine/core";
import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { ApiError, isGone } from "../api/errors";

const SHOWN_FLAWS = 12;

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  /** What belongs here, and how to get it. */
  hint?: ReactNode;
  /** Buttons that fill the emptiness. */
  children?: ReactNode;
}

export function Empty({ icon: Icon, title, hint, children }: EmptyProps) {
  return (
    <EmptyState
      py="xl"
      px="md"
      size="sm"
      variant="light"
      icon={<Icon />}
      title={title}
      description={hint}
    >
      {children && <EmptyState.Actions>{children}</EmptyState.Actions>}
    </EmptyState>
  );
}

export function Loading() {
  return (
    <Center p="xl" role="status" aria-label="Loading">
      <Loader size="sm" />
    </Center>
  );
}

interface ErrorProps {
  /** Nothing is shown without one. */
  error: Error | null | undefined;
  title?: string;
  onRetry?: () => void;
  /** Puts a message in the terms of the screen that shows it. */
  reword?: (message: string) => string;
}

export function ErrorNotice({ error, title, onRetry, reword = String }: ErrorProps) {
  if (!error) return null;
  const messages = [...new Set(error instanceof ApiError ? error.flaws.map((f) => f.message) : [])];
  const hidden = messages.length - SHOWN_FLAWS;
  return (
    <Alert color="red" title={title} icon={<CircleAlert size={18} />} p="sm">
      {messages.length > 1 ? (
        <List size="sm" spacing={2}>
          {messages.slice(0, SHOWN_FLAWS).map((message) => (
            <List.Item key={message}>{reword(message)}</List.Item>
          ))}
          {hidden > 0 && <List.Item>and {hidden} more.</List.Item>}
        </List>
      ) : (
        <Text size="sm" style={{ whiteSpace: "pre-line", overflowWrap: "anywhere" }}>
          {reword(error.message)}
        </Text>
      )}
      {onRetry && (
        <Button variant="default" size="xs" mt="xs" onClick={() => onRetry()}>
          Try again
        </Button>
      )}
    </Alert>
  );
}

interface LoadedProps<T> {
  query: UseQueryResult<T>;
  children: (data: T) => ReactNode;
}

/** Shows a query's data once it is there, and a spinner or the error until then. */
export function Loaded<T>({ query, children }: LoadedProps<T>) {
  // What was deleted or is no longer shared must not stay on the screen as if it were there.
  if (query.data !== undefined && !isGone(query.error)) return children(query.data);
  return query.error ? <ErrorNotice error={query.error} onRetry={query.refetch} /> : <Loading />;
}
