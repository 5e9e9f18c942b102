/**
 * What a form changed. Sending only that leaves alone whatever a colleague changed while the form
 * was open.
 */

import type { Typed } from "./Form";

/** The fields whose text differs from what the form opened with. */
export function changedText<Field extends string>(
  typed: Typed,
  opened: Partial<Record<NoInfer<Field>, string>>,
  fields: Field[],
): Partial<Record<Field, string>> {
  const changed = fields.filter((field) => typed(field) !== (opened[field] ?? ""));
  return Object.fromEntries(changed.map((field) => [field, typed(field)])) as never;
}

export function changedItems<Item>(opened: Item[], now: Item[]) {
  return {
    added: now.filter((item) => !opened.includes(item)),
    removed: opened.filter((item) => !now.includes(item)),
  };
}
