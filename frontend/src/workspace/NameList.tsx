import { Group, Input, TextInput } from "@mantine/core";
import { X } from "lucide-react";
import { type KeyboardEvent, useState } from "react";
import { refusalOf } from "../document/types";
import { IconButton } from "../ui/IconButton";
import { CommitInput } from "./CommitInput";

const WIDTH = 168;

interface Props {
  label: string;
  /** What one of them is called, such as "State". */
  noun: string;
  names: string[];
  /** Renaming and adding may be refused with an `EditError`. */
  onRename: (index: number, name: string) => void;
  onAdd?: (name: string) => void;
  onRemove?: (index: number) => void;
}

/** Enter ends a name, and must not also send a form around the list. */
function keepFromSubmitting(event: KeyboardEvent) {
  if (event.key === "Enter" && event.target instanceof HTMLInputElement) event.preventDefault();
}

/** Names that are retyped in place, so that a rename is never taken for a removal and an addition. */
export function NameList({ label, noun, names, onRename, onAdd, onRemove }: Props) {
  const [typed, setTyped] = useState<{ text: string; refusal?: string | null }>({ text: "" });
  function add() {
    const name = typed.text.trim();
    const refusal = name ? refusalOf(() => onAdd?.(name)) : null;
    setTyped(refusal ? { ...typed, refusal } : { text: "" });
  }
  return (
    <Input.Wrapper label={label} labelElement="div" error={typed.refusal}>
      <Group
        gap={6}
        my={4}
        align="flex-start"
        role="group"
        aria-label={label}
        onKeyDown={keepFromSubmitting}
      >
        {names.map((name, index) => (
          <CommitInput
            // biome-ignore lint/suspicious/noArrayIndexKey: a field keeps the focus while it is renamed
            key={index}
            w={WIDTH}
            size="sm"
            readOnly={false}
            aria-label={`${noun} ${index + 1}`}
            title={name}
            value={name}
            onFocus={({ target }) => target.select()}
            onCommit={(text) => onRename(index, text)}
            rightSection={
              onRemove && (
                <IconButton
                  size="sm"
                  icon={X}
                  label={`Remove ${name}`}
                  onClick={() => onRemove(index)}
                />
              )
            }
          />
        ))}
        {onAdd && (
          <TextInput
            w={WIDTH}
            autoComplete="off"
            aria-label={`New ${noun.toLowerCase()}`}
            placeholder="Add one, then Enter"
            styles={{ input: { borderStyle: "dashed" } }}
            value={typed.text}
            onChange={({ target }) => setTyped({ text: target.value })}
            onBlur={add}
            onKeyDown={({ key, nativeEvent }) =>
              key === "Enter" && !nativeEvent.isComposing && add()
            }
          />
        )}
      </Group>
    </Input.Wrapper>
  );
}
