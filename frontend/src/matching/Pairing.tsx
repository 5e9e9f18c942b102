import { Box, Group, NativeSelect, Stack, Text } from "@mantine/core";
import { ArrowRight } from "lucide-react";
import type { ReactNode } from "react";
import type { Schemas } from "../api/types";
import { formatNumber, plural } from "../ui/format";

export interface Choice {
  value: string;
  label: string;
}

interface Props {
  label: string;
  choices: readonly Choice[];
  /** Null is the choice called `none`; undefined is still to be settled. */
  chosen: string | null | undefined;
  none?: string;
  onChoose: (choice: string | null) => void;
  children: ReactNode;
}

/** Something in a spreadsheet, and what it stands for in the model. */
export function Pairing({ label, choices, chosen, none, onChoose, children }: Props) {
  // Options are numbered, since any text could be the name of a node or a state.
  const options = [...(none ? [{ value: null, label: `(${none})` }] : []), ...choices];
  const index = options.findIndex(({ value }) => value === chosen);
  return (
    <Group gap={6} wrap="nowrap">
      <Group gap={4} wrap="nowrap" flex={1} miw={0}>
        {children}
      </Group>
      <ArrowRight size={14} color="var(--af-dimmed)" />
      <NativeSelect
        size="xs"
        w="45%"
        aria-label={label}
        error={index < 0}
        value={index}
        onChange={({ target }) => onChoose(options[Number(target.value)]?.value ?? null)}
        data={[
          ...(index < 0 ? [{ value: "-1", label: "Choose…", disabled: true }] : []),
          ...options.map((option, at) => ({ value: String(at), label: option.label })),
        ]}
      />
    </Group>
  );
}

interface ValuesProps extends Pick<Props, "choices" | "none"> {
  column: Schemas["ColumnMatch"];
  onChoose: (value: string, state: string | null) => void;
}

/** A column's values, each with its state. */
export function ValuePairings({ column, onChoose, ...choice }: ValuesProps) {
  const unlisted = column.distinct_values - column.values.length;
  return (
    <Stack gap={4}>
      {column.values.map(({ value, rows, first_row, status, state }) => (
        <Pairing
          key={value}
          {...choice}
          label={`State of ${column.column} for “${value}”`}
          chosen={status === "unknown" ? undefined : state}
          onChoose={(state) => onChoose(value, state)}
        >
          <Box miw={0}>
            <Text size="xs" truncate>
              {value === "" ? "(empty)" : `“${value}”`}
            </Text>
            <Text size="xs" c="dimmed" truncate>
              {plural(rows, "row")}, from row {formatNumber(first_row)}
            </Text>
          </Box>
        </Pairing>
      ))}
      {unlisted > 0 && (
        <Text size="xs" c="dimmed">
          and {plural(unlisted, "other value")}
        </Text>
      )}
    </Stack>
  );
}
