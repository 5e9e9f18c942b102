import { MultiSelect, TextInput, type TextInputProps, Tooltip } from "@mantine/core";
import { useMemo, useState } from "react";
import { asOptions, isSensor } from "../../document/lookup";
import { readNumber, writeNumber } from "../../document/numbers";
import type { ChanceNode, Diagram } from "../../document/types";
import { useWorkspace } from "../../workspace";

/** The sensors that a set can hold. Installed ones are read whatever is bought. */
export const purchasable = ({ nodes }: Diagram) =>
  nodes.filter(isSensor).filter(({ sensor }) => sensor.status !== "installed");

/** Those, and any other node that is in one of `sets`, so that it can be seen and taken out. */
export function listedSensors(diagram: Diagram, sets: string[][]): ChanceNode[] {
  const listed = new Set([...purchasable(diagram).map(({ id }) => id), ...sets.flat()]);
  return diagram.nodes.filter((node) => node.kind === "chance").filter(({ id }) => listed.has(id));
}

interface NumberRules {
  allowNegative?: boolean;
  allowZero?: boolean;
  allowDecimal?: boolean;
}

export type OptionalProps = Omit<TextInputProps, "value" | "onChange"> &
  NumberRules & {
    value: number | null | undefined;
    onChange: (value: number | undefined) => void;
  };

export function readOptional(
  text: string,
  rules: NumberRules,
): { number?: number; fault?: string } {
  if (!text.trim()) return {};
  try {
    const number = readNumber(text, "amount");
    if (number <= 0 && rules.allowZero === false) return { fault: "Give more than 0." };
    if (number < 0 && rules.allowNegative === false) return { fault: "Give 0 or more." };
    if (number % 1 && rules.allowDecimal === false) return { fault: "Give a whole number." };
    return { number };
  } catch (error) {
    return { fault: (error as Error).message };
  }
}

/** A number, written as in a table's cell, that may be left blank for its default. */
export function OptionalNumber(props: OptionalProps) {
  const { value, onChange, allowNegative, allowZero, allowDecimal, ...input } = props;
  const rules = { allowNegative, allowZero, allowDecimal };
  const [typed, setTyped] = useState("");
  // What was typed stays, such as "5%" or a slip, until the value is changed from elsewhere.
  const text =
    readOptional(typed, rules).number === (value ?? undefined) ? typed : writeNumber(value);
  return (
    <NumberText
      {...input}
      text={text}
      fault={readOptional(text, rules).fault}
      onText={(next) => {
        setTyped(next);
        onChange(readOptional(next, rules).number);
      }}
    />
  );
}

type TextProps = Omit<TextInputProps, "value" | "onChange"> & {
  text: string;
  /** Why the text is refused. It is shown once typing ends, and stops the field's form. */
  fault?: string;
  onText: (text: string) => void;
};

export function NumberText({ text, fault = "", onText, onBlur, ...input }: TextProps) {
  const [typing, setTyping] = useState(false);
  return (
    <Tooltip
      label={<span role="alert">{fault}</span>}
      opened={Boolean(fault) && !typing}
      color="red"
      position="bottom-start"
      multiline
      maw={240}
      withinPortal={false}
    >
      <TextInput
        size="xs"
        flex="1 1 80px"
        autoComplete="off"
        {...input}
        ref={(element) => element?.setCustomValidity(fault)}
        value={text}
        error={Boolean(fault)}
        onBlur={(event) => {
          setTyping(false);
          onBlur?.(event);
        }}
        onInvalid={(event) => {
          event.preventDefault();
          setTyping(false);
        }}
        onChange={({ target }) => {
          setTyping(true);
          onText(target.value);
        }}
      />
    </Tooltip>
  );
}

interface SensorsProps {
  label: string;
  placeholder: string;
  value: string[] | null;
  onChange: (sensors: string[]) => void;
}

export function SensorsField({ value, placeholder, ...field }: SensorsProps) {
  const document = useWorkspace((state) => state.document);
  const sensors = useMemo(
    () => asOptions(listedSensors(document, [value ?? []])),
    [document, value],
  );
  return (
    <MultiSelect
      size="xs"
      searchable
      limit={100}
      styles={{ inputField: { minWidth: 16 } }}
      data={sensors}
      value={value ?? []}
      placeholder={value?.length ? undefined : placeholder}
      {...field}
    />
  );
}
