import { Box, Button, Code, FileButton, Group, Stack, Table, Text, Textarea } from "@mantine/core";
import { clamp, useDebouncedCallback } from "@mantine/hooks";
import { useMutation } from "@tanstack/react-query";
import { FileSpreadsheet } from "lucide-react";
import { useRef, useState } from "react";
import { api, multipart, ok } from "../api/client";
import type { ModelDocument, Schemas } from "../api/types";
import { formatCell, formatChance } from "../document/cells";
import { isSensor, type SensorNode, titleOfId } from "../document/lookup";
import { asDiagram, type Diagram } from "../document/types";
import { NoteList } from "../exchange/NoteList";
import { parseRange } from "../tables/clipboard";
import { EncodingSelect } from "../ui/EncodingSelect";
import { plural } from "../ui/format";
import { ErrorNotice } from "../ui/states";
import { accuracyOf, asForm } from "./forms";

export interface CatalogueProps {
  document: ModelDocument;
  onApply: (document: ModelDocument) => void;
}

interface Upload {
  file: File;
  pasted?: boolean;
  encoding?: string;
}

const EXAMPLE =
  "sensor\tcost\tsensitivity\tspecificity\nAntigen\t12\t85%\t97%\nCulture\t40\t95%\t99%";
const PAUSE_MS = 300;
const SHOWN_ROWS = 200;
const TAB_STOP = { least: 14, most: 28 };

/** The distance between tab stops at which pasted cells line up. A title has no say in it. */
function tabSizeFor(text: string): number {
  const rows = parseRange(text)
    .slice(0, SHOWN_ROWS)
    .map((row) => row.filter(Boolean));
  const widths = rows.flatMap((row) => row.slice(0, -1).map((cell) => cell.length + 2));
  const widest = widths.reduce((most, width) => Math.max(most, width), TAB_STOP.least);
  return Math.min(widest, TAB_STOP.most);
}

export function CatalogueForm({ document, onApply }: CatalogueProps) {
  const [text, setText] = useState("");
  const forget = useRef<() => void>(null);
  const reading = useMutation({
    meta: { inline: true },
    mutationFn: ({ file, encoding }: Upload) =>
      ok(
        api.POST(
          "/api/exchange/catalogue/",
          multipart({ file, encoding, document: JSON.stringify(document) }),
        ),
      ),
  });
  const readSoon = useDebouncedCallback((pasted: string) => {
    if (pasted.trim()) reading.mutate({ file: new File([pasted], "Pasted text"), pasted: true });
  }, PAUSE_MS);

  function type(pasted: string) {
    setText(pasted);
    reading.reset();
    readSoon(pasted);
  }

  function choose(file: File | null) {
    type("");
    if (file) reading.mutate({ file });
    forget.current?.();
  }

  const { data: result, variables: upload } = reading;
  const encoding = upload?.encoding ?? result?.encoding;
  // A wrong encoding may be why the names in a file are not recognised.
  const inDoubt = upload && !upload.pasted && (encoding || reading.isError);
  return (
    <Stack gap="sm">
      <Text size="sm">
        One row a sensor, under the headings <Code>sensor</Code> and <Code>cost</Code>. A test that
        is not in the model yet also needs <Code>sensitivity</Code> and <Code>specificity</Code>.
      </Text>
      <Textarea
        data-autofocus
        label="Cells copied from a spreadsheet"
        description="Optional columns: measures, detects, status, dropout, setup, setup cost, requires, excludes"
        placeholder={EXAMPLE}
        rows={result ? 3 : clamp(text.split("\n").length, 6, 12)}
        wrap="off"
        spellCheck={false}
        styles={{
          input: { fontFamily: "var(--mantine-font-family-monospace)", tabSize: tabSizeFor(text) },
        }}
        value={text}
        onPaste={({ currentTarget: box }) => {
          // The headings are what a refusal is most often about, so they stay in sight.
          if (!text) requestAnimationFrame(() => box.scrollTo(0, 0));
        }}
        onChange={(event) => type(event.currentTarget.value)}
      />
      <ErrorNotice error={reading.error} />
      {inDoubt && (
        <EncodingSelect
          value={encoding}
          onChange={(chosen) => reading.mutate({ ...upload, encoding: chosen })}
        />
      )}
      {result && <Preview {...result} />}
      <Group justify="space-between">
        <FileButton accept=".csv,.tsv,.txt,.xlsx" resetRef={forget} onChange={choose}>
          {(trigger) => (
            <Button variant="default" leftSection={<FileSpreadsheet size={16} />} {...trigger}>
              Choose a file instead
            </Button>
          )}
        </FileButton>
        <Button
          disabled={!result}
          loading={reading.isPending}
          onClick={() => result && onApply(result.document)}
        >
          {result
            ? `Apply ${plural(result.added.length + result.updated.length, "sensor")}`
            : "Apply"}
        </Button>
      </Group>
    </Stack>
  );
}

/** The cells that the catalogue fills, by heading. A column that stays blank is left out. */
function termsOf(diagram: Diagram, node: SensorNode): Record<string, string> {
  const { cost = 0, status = "candidate", dropout, requires = [] } = node.sensor;
  const titles = (ids: string[]) => ids.map((id) => titleOfId(diagram, id)).join(", ");
  const rivals = diagram.exclusive.filter((ids) => ids.includes(node.id)).flat();
  const setups = diagram.setups.filter(({ sensors }) => sensors.includes(node.id));
  return {
    Cost: formatCell(cost, 6),
    Measures: titles(node.parents),
    ...accuracyOf(asForm(node.sensor.form)),
    Status: status === "candidate" ? "" : status,
    Dropout: dropout ? formatChance(dropout) : "",
    "Set-up": setups.map(({ id, cost }) => `${id} (${formatCell(cost, 6)})`).join(", "),
    Needs: titles(requires),
    Excludes: titles(rivals.filter((id) => id !== node.id)),
  };
}

function Preview({ document, added, updated, notes }: Schemas["Catalogued"]) {
  const diagram = asDiagram(document);
  const listed = new Set([...added, ...updated]);
  const rows = diagram.nodes
    .filter(isSensor)
    .filter(({ id }) => listed.has(id))
    .slice(0, SHOWN_ROWS)
    .map(
      (node): Record<string, string> => ({
        Sensor: titleOfId(diagram, node.id),
        Change: added.includes(node.id) ? "New" : "Updated",
        ...termsOf(diagram, node),
      }),
    );
  const head = Object.keys(rows[0] ?? {}).filter((heading) => rows.some((row) => row[heading]));
  const body = rows.map((row) => head.map((heading) => row[heading]));
  return (
    <Box role="region" aria-label="Preview" tabIndex={0} mah="44vh" style={{ overflow: "auto" }}>
      <NoteList notes={notes} />
      <Table
        aria-label="What will change"
        fz="xs"
        verticalSpacing={3}
        stickyHeader
        data={{ head, body }}
      />
    </Box>
  );
}
