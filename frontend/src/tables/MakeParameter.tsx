import { ActionIcon, Button, Group, Popover, TextInput } from "@mantine/core";
import { Variable } from "lucide-react";
import { useState } from "react";
import type { Written } from "../document/cells";
import { suggestedName, withValueNamed } from "../document/parameters";
import { type Diagram, refusalOf } from "../document/types";
import { editOrThrow } from "../workspace/history";
import { useWorkspace } from "../workspace/store";

const LABEL = "Make it a parameter";

export interface Nameable {
  /** What the number is, from which a name is suggested. */
  words: string;
  value: Written;
  /** Write the parameter's formula where the number stands. */
  put: (diagram: Diagram, formula: string) => Diagram;
}

interface Props extends Nameable {
  /** Only an icon, to fit into a field. */
  small?: boolean;
}

/** Turns a number into a parameter where it stands, in one undo step. */
export function MakeParameter({ words, value, put, small }: Props) {
  const [typed, setTyped] = useState<{ name: string; refusal?: string }>();
  const open = () => setTyped({ name: suggestedName(useWorkspace.getState().document, words) });

  function make(name: string) {
    const refusal = refusalOf(() =>
      editOrThrow("Make a parameter", (now) => withValueNamed(now, name.trim(), value, put)),
    );
    setTyped(refusal ? { name, refusal } : undefined);
  }

  return (
    <Popover
      opened={Boolean(typed)}
      onDismiss={() => setTyped(undefined)}
      trapFocus
      shadow="md"
      withRoles={false}
    >
      <Popover.Target>
        <Group flex="none">
          {small ? (
            <ActionIcon
              size="sm"
              variant="subtle"
              color="gray"
              tabIndex={-1}
              aria-label={LABEL}
              title={LABEL}
              onClick={open}
            >
              <Variable size={14} />
            </ActionIcon>
          ) : (
            <Button
              size="compact-xs"
              variant="subtle"
              leftSection={<Variable size={13} />}
              onClick={open}
            >
              {LABEL}
            </Button>
          )}
        </Group>
      </Popover.Target>
      <Popover.Dropdown p="xs">
        <form
          onSubmit={(event) => {
            event.preventDefault();
            make(typed?.name ?? "");
          }}
        >
          <Group gap={6} align="flex-start" wrap="nowrap">
            <TextInput
              data-autofocus
              size="xs"
              w={200}
              autoComplete="off"
              aria-label="Name of the parameter"
              value={typed?.name ?? ""}
              error={typed?.refusal}
              onFocus={({ target }) => target.select()}
              onChange={({ target }) => setTyped({ name: target.value })}
            />
            <Button type="submit" size="xs">
              Name it
            </Button>
          </Group>
        </form>
      </Popover.Dropdown>
    </Popover>
  );
}
