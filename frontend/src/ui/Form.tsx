import { Button, Group, Stack } from "@mantine/core";
import type { ReactNode } from "react";
import { fieldError } from "../api/errors";
import { ErrorNotice } from "./states";
import { WorkDialog } from "./WorkDialog";

/** Reads what was typed into the input of that name. */
export type Typed = (name: string) => string;

interface FormProps {
  /** The mutation that the form sends. */
  change: { mutate: (typed: Typed) => void; isPending: boolean; error: Error | null };
  /** The verb on the button. */
  action: string;
  /** Fields that show their own errors. */
  explained?: string[];
  onCancel?: () => void;
  children: ReactNode;
}

export function Form({ change, action, explained = [], onCancel, children }: FormProps) {
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        const fields = new FormData(event.currentTarget);
        change.mutate((name) => String(fields.get(name) ?? ""));
      }}
    >
      <Stack gap="sm">
        {children}
        {!explained.some((field) => fieldError(change.error, field)) && (
          <ErrorNotice error={change.error} />
        )}
        <Group justify="flex-end" gap="xs" mt={4}>
          {onCancel && (
            <Button variant="default" onClick={onCancel}>
              Cancel
            </Button>
          )}
          <Button type="submit" loading={change.isPending}>
            {action}
          </Button>
        </Group>
      </Stack>
    </form>
  );
}

/** A form in a dialog, which is open for as long as it is rendered. */
export function FormDialog({
  title,
  ...form
}: FormProps & { title: string; onCancel: () => void }) {
  return (
    <WorkDialog onClose={form.onCancel} title={title}>
      <Form {...form} />
    </WorkDialog>
  );
}
