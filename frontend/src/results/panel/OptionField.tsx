/**
 * The numbers that every analysis shares, such as the budget.
 *
 * What is typed takes effect when typing ends: on the way to "1,000", which is refused, the text
 * reads as 1, and that must never become the budget. While any such field is refused, no view
 * asks anything, because it would be answering another question than the one on the screen.
 */

import { useEffect } from "react";
import { create } from "zustand";
import { writeNumber } from "../../document/numbers";
import { NumberText, type OptionalProps, readOptional } from "./fields";

interface Typed {
  text: string;
  fault?: string;
  /** Makes it the field's value. Absent if the text is refused, or spells the value it has. */
  commit?: () => void;
}

/** By the field's label, so that the Budget of the Results tab and of the Plan tab are one. */
const useTyped = create<Record<string, Typed>>(() => ({}));

function forget(label: string) {
  useTyped.setState(({ [label]: _, ...others }) => others, true);
}

function finish(label: string) {
  const typed = useTyped.getState()[label];
  if (!typed || typed.fault) return;
  forget(label);
  typed.commit?.();
}

function refusalIn(fields: Record<string, Typed>): string | undefined {
  const [label, typed] = Object.entries(fields).find(([, { fault }]) => fault) ?? [];
  return typed && `${label}: ${typed.fault}`;
}

export class RefusedOption extends Error {}

/** Puts into effect whatever is still being typed. Throws if any field is refused. */
export function commitOptions() {
  for (const label of Object.keys(useTyped.getState())) finish(label);
  const refusal = refusalIn(useTyped.getState());
  if (refusal) throw new RefusedOption(refusal);
}

/** Why a field is refused, if one is. */
export const useRefusal = () => useTyped(refusalIn);

/** Whether a field shows something other than the value in effect. */
export const useIsRetyped = () =>
  useTyped((fields) => Object.values(fields).some(({ fault, commit }) => fault || commit));

export function OptionField(props: OptionalProps & { label: string }) {
  const { value, onChange, allowNegative = false, allowZero, allowDecimal, ...input } = props;
  const { label } = input;
  const typed = useTyped((fields) => fields[label]);
  useEffect(() => () => forget(label), [label]);
  return (
    <NumberText
      {...input}
      text={typed?.text ?? writeNumber(value)}
      fault={typed?.fault}
      data-at-rest={!typed || undefined}
      onText={(text) => {
        const { number, fault } = readOptional(text, { allowNegative, allowZero, allowDecimal });
        const changes = !fault && number !== (value ?? undefined);
        const commit = changes ? () => onChange(number) : undefined;
        useTyped.setState({ [label]: { text, fault, commit } });
      }}
      onBlur={() => finish(label)}
      onKeyDown={({ key }) => {
        if (key === "Enter") finish(label);
        if (key === "Escape") forget(label);
      }}
    />
  );
}
