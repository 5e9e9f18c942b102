import { Group, NativeSelect, Stack, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import type { Schemas } from "../../api/types";
import { identityOf } from "../../document/identity";
import { asOptions } from "../../document/lookup";
import { OptionalNumber } from "../../results/panel/fields";
import { FoldButton } from "../../ui/FoldButton";
import { useWorkspace } from "../../workspace";

type Settings = Schemas["LearnSettings"];
type Rule = NonNullable<Settings["rule"]>;

const RULES: Record<Rule, { label: string; meaning: string }> = {
  validated: {
    label: "Validated",
    meaning: "Each source gets the weight that best predicts the target in held-out rows.",
  },
  critical: {
    label: "To the critical point",
    meaning: "As much weight as is stable. A wrong model can mislead without a critical point.",
  },
  em: {
    label: "Plain EM",
    meaning: "Every row counts in full: best if the model is right, and harmful if it is not.",
  },
  complete: { label: "Complete rows only", meaning: "Rows with gaps are not used." },
};

interface Props {
  settings: Settings;
  onChange: (settings: Settings) => void;
}

export function SettingsFields({ settings, onChange }: Props) {
  const document = useWorkspace((state) => state.document);
  const [more, { toggle }] = useDisclosure();
  const set = (part: Settings) => onChange({ ...settings, ...part });
  const rule = settings.rule ?? "validated";
  const targets = asOptions(document.nodes.filter(({ kind }) => kind === "chance")).map(
    ({ value, label }) => ({ value: identityOf(document, value), label }),
  );
  return (
    <Stack gap={6}>
      <Group grow align="flex-end">
        <NativeSelect
          label="Weight of incomplete rows"
          data={Object.entries(RULES).map(([value, { label }]) => ({ value, label }))}
          value={rule}
          onChange={({ target }) => set({ rule: target.value as Rule })}
        />
        <NativeSelect
          label="Target"
          disabled={rule !== "validated"}
          data={[{ value: "", label: "(The model's own)" }, ...targets]}
          value={settings.target ?? ""}
          onChange={({ target }) => set({ target: target.value || null })}
        />
      </Group>
      <Text size="xs" c="dimmed">
        {RULES[rule].meaning}
      </Text>
      <FoldButton open={more} onClick={toggle}>
        More settings
      </FoldButton>
      {more && (
        <Group grow align="flex-end" gap="xs">
          <OptionalNumber
            label="Current tables count as"
            placeholder="rows"
            allowNegative={false}
            value={settings.prior_rows}
            onChange={(prior_rows) => set({ prior_rows })}
          />
          <OptionalNumber
            label="Smoothing a cell"
            placeholder="0.2"
            allowNegative={false}
            value={settings.smoothing}
            onChange={(smoothing) => set({ smoothing })}
          />
          <NativeSelect
            size="xs"
            label="Tracing"
            data={["auto", "exact", "grid"]}
            value={settings.tracing ?? "auto"}
            onChange={({ target }) => set({ tracing: target.value as Settings["tracing"] })}
          />
        </Group>
      )}
      {more && (
        <Text size="xs" c="dimmed">
          Complete rows replace the current numbers. To keep some trust in those, say how many rows
          they are worth.
        </Text>
      )}
    </Stack>
  );
}
