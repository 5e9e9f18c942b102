import type { KeyboardEvent } from "react";
import { Completing } from "./Completing";
import type { Scope } from "./completion";
import classes from "./Grid.module.css";

/** Where the cursor goes once a cell is committed. */
export type Onward = "down" | "up" | "next" | "previous" | "stay" | "away";

interface Props {
  label: string;
  text: string;
  choices?: string[];
  /** Typing began with a key, so that the side arrows leave the cell, as in a spreadsheet. */
  overtyping: boolean;
  /** Given if the cell takes a formula. */
  scope?: Scope;
  onType: (text: string) => void;
  onCommit: (text: string, onward: Onward) => void;
  onCancel: () => void;
}

function startEditing(field: HTMLInputElement | HTMLSelectElement | null) {
  field?.focus({ preventScroll: true });
  if (field instanceof HTMLSelectElement) field.showPicker?.();
  else field?.setSelectionRange(field.value.length, field.value.length);
}

export function CellEditor(props: Props) {
  const { label, text, choices, overtyping, scope, onType, onCommit, onCancel } = props;
  function onKeyDown(event: KeyboardEvent<HTMLInputElement | HTMLSelectElement>) {
    const { key, shiftKey, ctrlKey, metaKey } = event;
    if (event.nativeEvent.isComposing || ctrlKey || metaKey) return;
    // In a formula the side arrows move the caret.
    const leaves = overtyping && !/^=|\(/.test(event.currentTarget.value);
    const ways: Record<string, Onward> = {
      Enter: shiftKey ? "up" : "down",
      Tab: shiftKey ? "previous" : "next",
      ...(!choices && { ArrowUp: "up", ArrowDown: "down" }),
      ...(leaves && { ArrowLeft: "previous", ArrowRight: "next" }),
    };
    const onward = ways[key];
    if (!onward && key !== "Escape") return;
    event.preventDefault();
    event.stopPropagation();
    if (onward) onCommit(event.currentTarget.value, onward);
    else onCancel();
  }

  const common = {
    ref: startEditing,
    className: classes.editor,
    "aria-label": label,
    // Keeps Escape from closing a dialog around the grid.
    "data-mantine-stop-propagation": true,
    defaultValue: text,
    onKeyDown,
    onBlur: ({ target }: { target: { value: string } }) => onCommit(target.value, "away"),
  };
  if (!choices) {
    const field = (
      <input {...common} autoComplete="off" onChange={({ target }) => onType(target.value)} />
    );
    return scope ? <Completing {...scope}>{field}</Completing> : field;
  }
  return (
    <select {...common} onChange={({ target }) => onCommit(target.value, "stay")}>
      {[...new Set([...choices, text])].map((choice) => (
        <option key={choice}>{choice}</option>
      ))}
    </select>
  );
}
