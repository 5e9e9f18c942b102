import { Autocomplete, Group, MultiSelect, NativeSelect, Select, Stack, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { type ReactNode, useState } from "react";
import type { Schemas } from "../../api/types";
import { entry } from "../../document/framing";
import { identityOf, identityOfState } from "../../document/identity";
import { statesOf, titleOfId, titleOfState } from "../../document/lookup";
import { Pairing, ValuePairings } from "../../matching/Pairing";
import { onScreen } from "../../matching/wording";
import { FoldButton } from "../../ui/FoldButton";
import { plural } from "../../ui/format";
import { useWorkspace } from "../../workspace";
import type { Draft, Reading } from "./draft";

const LENGTHS = ["1 minute", "15 minutes", "1 hour", "1 day", "1 week", "1 month", "uneven"];
const ORDERS = { dmy: "Day, month, year", mdy: "Month, day, year", ymd: "Year, month, day" };
const REPEATS = { agree: "They must agree", last: "The last one counts" };
const ZONES = [...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])];
const MARKS = ["good", "bad"].map((value) => ({ value, label: value }));

const choices = (labels: Record<string, string>) =>
  Object.entries(labels).map(([value, label]) => ({ value, label }));

interface Props {
  log: Schemas["LogPreview"];
  draft: Draft;
  onChange: (part: Partial<Draft>) => void;
}

/** The questions that a log raises, each beside the field that answers it. The rest are folded. */
export function ReadingFields({ log, draft, onChange }: Props) {
  const [more, { toggle }] = useDisclosure();
  // A field that has been asked about stays, so that it does not vanish under the hand.
  const [asked, setAsked] = useState<string[]>([]);
  const fresh = log.problems.flatMap(({ field }) => (field && !asked.includes(field) ? field : []));
  if (fresh.length > 0) setAsked([...asked, ...fresh]);

  const { reading } = draft;
  const set = (part: Reading) => onChange({ reading: { ...reading, ...part } });
  const headings = [...new Set(log.headings)];
  const column = (name: "tag_column" | "value_column", label: string) => (
    <Select
      size="xs"
      label={label}
      placeholder="None"
      clearable
      data={headings}
      value={reading[name] ?? log[name]}
      onChange={(heading) => set({ [name]: heading })}
    />
  );
  const fields: Record<string, ReactNode> = {
    time_columns: (
      <MultiSelect
        size="xs"
        label="Time"
        placeholder={log.time_columns.length ? undefined : "None: each row is one step"}
        data={headings}
        value={reading.time_columns ?? log.time_columns.filter(Boolean)}
        onChange={(time_columns) => set({ time_columns })}
      />
    ),
    step_length: (
      <Autocomplete
        size="xs"
        label="Length of a step"
        placeholder={log.step_length ? `${log.step_length}, as the log shows` : "Such as 1 week"}
        data={LENGTHS}
        value={reading.step_length ?? ""}
        onChange={(text) => set({ step_length: text || null })}
      />
    ),
    date_order: (
      <NativeSelect
        size="xs"
        label="Order of dates"
        data={choices({ "": "As the log shows", ...ORDERS })}
        value={reading.date_order ?? ""}
        onChange={({ target }) =>
          set({ date_order: (target.value as keyof typeof ORDERS) || null })
        }
      />
    ),
    time_zone: (
      <Select
        size="xs"
        label="Time zone"
        placeholder="As the log shows"
        searchable
        clearable
        limit={50}
        data={ZONES}
        value={reading.time_zone ?? null}
        onChange={(time_zone) => set({ time_zone })}
      />
    ),
    repeats: (
      <NativeSelect
        size="xs"
        label="Several readings of a node in one step"
        data={choices(REPEATS)}
        value={reading.repeats ?? "agree"}
        onChange={({ target }) => set({ repeats: target.value as keyof typeof REPEATS })}
      />
    ),
    default_actions: <DefaultActions draft={draft} onChange={onChange} />,
    tag_column: (
      <Group grow gap="xs">
        {column("tag_column", "Column of tags")}
        {column("value_column", "Column of their values")}
      </Group>
    ),
  };
  const { quality } = log;
  if (quality) {
    const { column: heading } = quality;
    const mark = (value: string, mark: string | null) =>
      onChange({ marks: { [heading]: { ...entry(draft.marks, heading), [value]: mark } } });
    fields[heading] = (
      <>
        <Label>{heading}</Label>
        <ValuePairings column={quality} choices={MARKS} onChoose={mark} />
      </>
    );
  }

  const problems = (wanted: (field: string) => boolean) =>
    log.problems
      .filter(({ field }) => wanted(field ?? ""))
      .map(({ message }) => (
        <Text key={message} size="xs" c="var(--af-bad)" role="status">
          {onScreen(message, log.source.name)}
        </Text>
      ));
  const group = (name: string) => (
    <Stack key={name} gap={4}>
      {fields[name]}
      {problems((field) => field === name)}
    </Stack>
  );
  const names = Object.keys(fields);
  return (
    <Stack gap="xs">
      {problems((field) => !names.includes(field))}
      {names.filter((name) => asked.includes(name)).map(group)}
      <Group justify="space-between" gap="xs">
        <FoldButton open={more} onClick={toggle}>
          Times and actions
        </FoldButton>
        {log.steps !== null && (
          <Text size="xs" c="dimmed">
            {plural(log.steps, "step")}
            {log.step_length && log.step_length !== "1" && ` of ${log.step_length}`}
          </Text>
        )}
      </Group>
      {more && names.filter((name) => !asked.includes(name)).map(group)}
    </Stack>
  );
}

function DefaultActions({ draft: { actions }, onChange }: Omit<Props, "log">) {
  const document = useWorkspace((state) => state.document);
  const decisions = document.nodes.filter(({ kind }) => kind === "decision");
  if (decisions.length === 0) return null;
  return (
    <>
      <Label>Action taken where the log names none</Label>
      {decisions.map((decision) => {
        const identity = identityOf(document, decision.id);
        const title = titleOfId(document, decision.id);
        return (
          <Pairing
            key={identity}
            label={`Usual action for ${title}`}
            none="Not known"
            choices={statesOf(decision).map((option) => ({
              value: identityOfState(decision, option),
              label: titleOfState(decision, option) ?? option,
            }))}
            chosen={entry(actions, identity) ?? null}
            onChoose={(option) => onChange({ actions: { ...actions, [identity]: option } })}
          >
            <Text size="sm" truncate>
              {title}
            </Text>
          </Pairing>
        );
      })}
    </>
  );
}

function Label({ children }: { children: string }) {
  return (
    <Text size="xs" fw={600}>
      {children}
    </Text>
  );
}
