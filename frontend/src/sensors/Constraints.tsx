import { Group, MultiSelect, type MultiSelectProps } from "@mantine/core";
import { X } from "lucide-react";
import { readCell } from "../document/cells";
import { asOptions, freeName, isSensor } from "../document/lookup";
import { type Diagram, EditError, type Setup } from "../document/types";
import { FormulaInput } from "../tables/FormulaInput";
import { IconButton } from "../ui/IconButton";
import { CommitInput } from "../workspace/CommitInput";
import { edit, editOrThrow } from "../workspace/history";
import { Part } from "../workspace/Part";
import { useWorkspace } from "../workspace/store";

export function SensorPicker({ except, ...rest }: MultiSelectProps & { except?: string }) {
  const { nodes } = useWorkspace((state) => state.document);
  const readOnly = useWorkspace((state) => state.readOnly);
  const offered = nodes.filter(
    (node) => node.id !== except && (isSensor(node) || rest.value?.includes(node.id)),
  );
  return (
    <MultiSelect
      size="xs"
      searchable
      hidePickedOptions
      selectFirstOptionOnChange
      limit={100}
      placeholder={rest.value?.length ? undefined : "Choose sensors"}
      readOnly={readOnly}
      data={asOptions(offered)}
      {...rest}
    />
  );
}

function SetupRow({ setup, index }: { setup: Setup; index: number }) {
  const readOnly = useWorkspace((state) => state.readOnly);
  const change = (part: Partial<Setup>) =>
    editOrThrow("Edit set-up", (diagram) => {
      if (part.id === "" || diagram.setups.some(({ id }) => id === part.id)) {
        throw new EditError("Give the set-up a name that no other has.");
      }
      return { ...diagram, setups: diagram.setups.with(index, { ...setup, ...part }) };
    });
  const remove = (diagram: Diagram) => ({ ...diagram, setups: diagram.setups.toSpliced(index, 1) });
  return (
    <Group gap={6} align="flex-start" wrap="nowrap">
      <CommitInput
        w={108}
        aria-label="Name of the set-up"
        value={setup.id}
        onCommit={(id) => change({ id })}
      />
      <FormulaInput
        w={96}
        aria-label={`Cost of ${setup.id}`}
        words={`cost of ${setup.id}`}
        value={setup.cost}
        place={{ field: `setups.${index}.cost` }}
        read={(text) => readCell("The cost", text, 0)}
        put={(now, cost) => ({ ...now, setups: now.setups.with(index, { ...setup, cost }) })}
      />
      <SensorPicker
        flex={1}
        aria-label={`Sensors of ${setup.id}`}
        value={setup.sensors}
        onChange={(sensors) => change({ sensors })}
      />
      {!readOnly && (
        <IconButton
          label={`Remove ${setup.id}`}
          icon={X}
          onClick={() => edit("Remove set-up", remove)}
        />
      )}
    </Group>
  );
}

export function Setups() {
  const setups = useWorkspace((state) => state.document.setups);
  const id = freeName("Set-up", new Set(setups.map((setup) => setup.id)));
  const add = (diagram: Diagram) => ({
    ...diagram,
    setups: [...setups, { id, cost: 0, sensors: [] }],
  });
  return (
    <Part
      title="Set-ups"
      hint="A cost paid once if any of its sensors is bought, such as a blood draw."
      add={{ label: "Add set-up", run: () => edit("Add set-up", add) }}
    >
      {setups.map((setup, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a row keeps the focus while it is renamed
        <SetupRow key={index} setup={setup} index={index} />
      ))}
    </Part>
  );
}

export function Exclusions() {
  const lists = useWorkspace((state) => state.document.exclusive);
  const readOnly = useWorkspace((state) => state.readOnly);
  const set = (label: string, exclusive: string[][]) =>
    edit(label, (diagram) => ({ ...diagram, exclusive }));
  return (
    <Part
      title="Exclusions"
      hint="At most one sensor of each list is used."
      add={{ label: "Add exclusion", run: () => set("Add exclusion", [...lists, []]) }}
    >
      {lists.map((list, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a list has no identity but its place
        <Group key={index} gap={6} align="flex-start" wrap="nowrap">
          <SensorPicker
            flex={1}
            aria-label={`Exclusion ${index + 1}`}
            value={list}
            onChange={(ids) => set("Edit exclusion", lists.with(index, ids))}
          />
          {!readOnly && (
            <IconButton
              label={`Remove exclusion ${index + 1}`}
              icon={X}
              onClick={() => set("Remove exclusion", lists.toSpliced(index, 1))}
            />
          )}
        </Group>
      ))}
    </Part>
  );
}
