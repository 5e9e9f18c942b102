import { Alert, Group, MultiSelect, NumberInput, Stack, Text } from "@mantine/core";
import { useState } from "react";
import { findByIdentity, identityOf } from "../document/identity";
import { asOptions, carriesOver, titleOfId } from "../document/lookup";
import type { Diagram } from "../document/types";
import { type Persist, suggestedPersist } from "./persistence";

/** The choice of what persists: the suggestion until it is changed, and nothing if none is needed. */
export function usePersist(diagram: Diagram) {
  const [chosen, setChosen] = useState<Persist>();
  // The choice is kept by identity, so that it follows a renamed node.
  const onChange = (persist: Persist) =>
    setChosen(
      Object.fromEntries(
        Object.entries(persist).map(([id, chance]) => [identityOf(diagram, id), chance]),
      ),
    );
  const kept = Object.entries(chosen ?? {}).flatMap(([identity, chance]) => {
    const node = findByIdentity(diagram, identity);
    return node ? [[node.id, chance] as const] : [];
  });
  const asked = chosen && !carriesOver(diagram);
  return { diagram, onChange, value: asked ? Object.fromEntries(kept) : suggestedPersist(diagram) };
}

/** Offers a one-step model the choice of what carries over from step to step. */
export function PersistFields({ diagram, value, onChange }: ReturnType<typeof usePersist>) {
  if (carriesOver(diagram)) return null;
  const chances = new Map(Object.entries(value));
  return (
    <Alert color="blue" p="sm" role="group" aria-label="What carries over">
      <Stack gap={6}>
        <Text size="xs">
          This model describes one moment. Choose what carries over to the next step; all else is
          drawn afresh from its table. For a repair to mend a fault, select the fault and set Over
          time to Changes, under More settings.
        </Text>
        <MultiSelect
          size="xs"
          label="Carries over"
          searchable
          limit={100}
          data={asOptions(diagram.nodes.filter(({ kind }) => kind === "chance"))}
          value={[...chances.keys()]}
          onChange={(ids) =>
            onChange(Object.fromEntries(ids.map((id) => [id, chances.get(id) ?? 1])))
          }
        />
        {chances.size > 0 && (
          <Text size="xs" fw={600}>
            Chance of keeping its state for a step
          </Text>
        )}
        {[...chances].map(([id, chance]) => (
          <Group key={id} gap="xs" wrap="nowrap">
            <Text size="xs" flex={1}>
              {titleOfId(diagram, id)}
            </Text>
            <NumberInput
              size="xs"
              w={90}
              aria-label={`Chance that ${titleOfId(diagram, id)} keeps its state`}
              suffix="%"
              hideControls
              min={0}
              max={100}
              allowNegative={false}
              defaultValue={100 * chance}
              onValueChange={({ floatValue = 100 }) =>
                onChange({ ...value, [id]: Math.min(floatValue, 100) / 100 })
              }
            />
          </Group>
        ))}
      </Stack>
    </Alert>
  );
}
