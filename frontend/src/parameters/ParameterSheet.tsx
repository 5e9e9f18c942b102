import { Anchor, Button, Group, Paper, Stack, Text } from "@mantine/core";
import { Trash2 } from "lucide-react";
import { useMemo } from "react";
import type { Schemas } from "../api/types";
import {
  addParameter,
  parametersOf,
  removeParameter,
  undefinedNames,
} from "../document/parameters";
import type { Diagram, Parameter } from "../document/types";
import { textWidth } from "../drawing/text";
import { seek } from "../editor/Problems";
import { Grid } from "../tables/Grid";
import { shownCell } from "../tables/numberSheet";
import type { Cell, Entry, Sheet } from "../tables/sheet";
import { confirm } from "../ui/confirm";
import { formatNumber, plural } from "../ui/format";
import { IconButton } from "../ui/IconButton";
import { type Computed, useComputed } from "../workspace/computed";
import { edit, editOrThrow } from "../workspace/history";
import { useWorkspace } from "../workspace/store";
import { Density } from "./Density";
import { COLUMNS, placeParameters, withParameterEntries } from "./entries";

const MOST_USES_SHOWN = 6;
const MOST_NAMES_OFFERED = 8;
const WIDEST_NAME = 180;

interface Row {
  parameter: Parameter;
  known?: Schemas["ComputedParameter"];
  mistake?: string;
}

function rowsOf(diagram: Diagram, computed: Computed | undefined): Row[] {
  const known = new Map(computed?.parameters.map((own) => [own.id, own]));
  const own = computed?.flaws.filter(({ field }) => field?.startsWith("parameters"));
  const mistakes = new Map(own?.map(({ parameter, message }) => [parameter, message]));
  return parametersOf(diagram).map((parameter) => ({
    parameter,
    known: known.get(parameter.id),
    mistake: mistakes.get(parameter.id),
  }));
}

const rangeOf = (known: Row["known"]) =>
  known?.low == null ? "" : `${formatNumber(known.low, 3)} to ${formatNumber(known.high, 3)}`;

function cellsOf({
  parameter: { id, value, distribution, unit, note },
  known,
  mistake,
}: Row): Cell[] {
  const number = (typeof value === "number" ? value : known?.value) ?? undefined;
  const mean: Cell = {
    text: number === undefined ? "" : formatNumber(number, 6),
    exact: "",
    tone: "quiet",
    hint: "The mean of the distribution",
  };
  return [
    { text: id, tone: mistake ? "bad" : undefined, hint: mistake },
    value == null ? mean : shownCell(value, { number, mistake }),
    { text: distribution ?? "" },
    { text: rangeOf(known), picture: known && <Density of={known} width={34} height={16} /> },
    { text: unit ?? "" },
    { text: note ?? "" },
    { text: String(known?.use_count ?? ""), tone: "quiet" },
  ];
}

function sheetOf(rows: Row[], canAdd: boolean): Sheet {
  const [names, ...others] = COLUMNS;
  const widest = rows.reduce(
    (most, { parameter }) => Math.max(most, textWidth(parameter.id, 13) + 14),
    names.width as number,
  );
  const blank: Cell[] = [
    { text: "Add one…", exact: "", tone: "quiet" },
    ...others.map(() => ({ text: "" })),
  ];
  return {
    columns: [{ ...names, width: Math.min(widest, WIDEST_NAME) }, ...others],
    rowCount: rows.length + Number(canAdd),
    cells: (index) => (rows[index] ? cellsOf(rows[index]) : blank),
  };
}

async function remove({ parameter: { id }, known }: Row) {
  const uses = known?.use_count ?? 0;
  const message = `${plural(uses, "formula uses", "formulas use")} it, and the model cannot be solved until that changes.`;
  const question = { title: `Remove “${id}”?`, message, action: "Remove", danger: true };
  if (uses === 0 || (await confirm(question)))
    edit("Remove parameter", (now) => removeParameter(now, id));
}

/** The active parameter in full: its formula, its spread, its source, and where it is used. */
function Details({ row, readOnly }: { row: Row; readOnly: boolean }) {
  const { parameter, known, mistake } = row;
  const { id, value, distribution, unit, note } = parameter;
  const uses = known?.uses.slice(0, MOST_USES_SHOWN) ?? [];
  const more = (known?.use_count ?? 0) - uses.length;
  return (
    <Paper component="section" aria-label="Parameter" withBorder p="xs" mt="xs">
      <Group gap="sm" align="flex-start" wrap="nowrap">
        <Stack gap={2} flex={1} miw={0} fz="xs" style={{ overflowWrap: "anywhere" }}>
          <Text size="sm" fw={600}>
            {id} {known?.value != null && `= ${formatNumber(known.value, 6)} ${unit ?? ""}`}
          </Text>
          {typeof value === "string" && <code>{value}</code>}
          {distribution && <code>{distribution}</code>}
          {rangeOf(known) && <span>95% range: {rangeOf(known)}</span>}
          {note && <span>Source: {note}</span>}
        </Stack>
        {known && <Density of={known} width={110} height={48} />}
        {!readOnly && (
          <IconButton size="sm" icon={Trash2} label={`Remove ${id}`} onClick={() => remove(row)} />
        )}
      </Group>
      <Stack gap={2} mt={6} align="flex-start">
        <Text size="xs" c={mistake ? "var(--af-bad)" : "dimmed"}>
          {mistake ??
            (uses.length > 0 ? "Used in:" : "Not used yet. Type = and its name in any cell.")}
        </Text>
        {uses.map(({ label, ...place }) => (
          <Anchor
            key={JSON.stringify(place)}
            component="button"
            size="xs"
            ta="left"
            onClick={() => seek({ code: "use", message: label, given: null, ...place })}
          >
            {label}
          </Anchor>
        ))}
        {more > 0 && <Text size="xs">and {plural(more, "more place")}</Text>}
      </Stack>
    </Paper>
  );
}

/** A name may be typed in a formula first, and be given its number afterwards. */
function Undefined({ diagram }: { diagram: Diagram }) {
  const names = useMemo(() => undefinedNames(diagram), [diagram]);
  if (names.length === 0) return null;
  return (
    <Group gap={6}>
      <Text size="xs">Used in formulas, and not yet here:</Text>
      {names.slice(0, MOST_NAMES_OFFERED).map((id) => (
        <Button
          key={id}
          size="compact-xs"
          variant="light"
          onClick={() => edit("Add parameter", (now) => addParameter(now, { id }))}
        >
          Add {id}
        </Button>
      ))}
    </Group>
  );
}

function onWrite(entries: Entry[]) {
  editOrThrow("Edit parameters", (diagram) => withParameterEntries(diagram, entries));
}

export function ParameterSheet({ diagram }: { diagram: Diagram }) {
  const readOnly = useWorkspace((state) => state.readOnly);
  const computed = useComputed();
  const rows = useMemo(() => rowsOf(diagram, computed), [diagram, computed]);
  const sheet = useMemo(() => sheetOf(rows, !readOnly), [rows, readOnly]);
  const flaw = useWorkspace((state) => state.soughtFlaw);
  const row = flaw?.field?.startsWith("parameters")
    ? rows.findIndex(({ parameter }) => parameter.id === flaw.parameter)
    : -1;
  const sought = useMemo(() => (flaw && row >= 0 ? { row } : undefined), [flaw, row]);
  if (sheet.rowCount === 0) return <Text size="sm">This model has no parameters.</Text>;
  return (
    <>
      <Grid
        label="Parameters"
        sheet={sheet}
        sought={sought}
        onWrite={readOnly ? undefined : onWrite}
        formulas={(column) => ({ distribution: COLUMNS[column]?.title === "Distribution" })}
        placePaste={(area, text) => placeParameters(diagram, area, text)}
        footer={({ row }) => rows[row] && <Details row={rows[row]} readOnly={readOnly} />}
      />
      {!readOnly && <Undefined diagram={diagram} />}
    </>
  );
}
