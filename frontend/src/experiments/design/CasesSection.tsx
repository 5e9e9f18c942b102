import { Button, FileButton, Table, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { FileSpreadsheet } from "lucide-react";
import { useRef } from "react";
import { api, multipart, ok } from "../../api/client";
import { isSensor } from "../../document/lookup";
import type { Diagram } from "../../document/types";
import { downloadCsv } from "../../ui/download";
import { EncodingSelect } from "../../ui/EncodingSelect";
import { plural } from "../../ui/format";
import { Section } from "../../ui/Section";
import { ErrorNotice } from "../../ui/states";
import { valueText } from "../results/dimensions";
import type { Design } from "../types";
import type { Analysis } from "./draft";

type Cases = NonNullable<Design["cases"]>;

const SHOWN = 5;

interface Props {
  cases: Cases;
  /** The revision whose nodes the sheet names. */
  source: Design["models"][number];
  diagram: Diagram;
  analysis: Analysis;
  onChange: (cases: Cases) => void;
}

export function CasesSection({ cases, source, diagram, analysis, onChange }: Props) {
  const forgetFile = useRef<() => void>(null);
  const read = useMutation({
    mutationFn: ({ file, encoding }: { file: File; encoding?: string }) =>
      ok(
        api.POST(
          "/api/experiments/cases/",
          multipart({
            file,
            encoding,
            analysis,
            model: source.model,
            revision: source.revision?.toString(),
          }),
        ),
      ),
    onSuccess: (sheet) => onChange(sheet.cases),
    onSettled: () => forgetFile.current?.(),
    meta: { inline: true },
  });
  const saveTemplate = () => {
    const findings = diagram.nodes.filter(isSensor).map(({ id }) => id);
    downloadCsv("cases.csv", [
      ["case", analysis === "voi" ? "sensors" : "budget", "cost_scale", ...findings],
    ]);
  };
  const upload = read.variables;
  const encoding = upload?.encoding ?? read.data?.assumed_encoding;
  const columns = [...new Set(cases.flatMap(Object.keys))];
  return (
    <Section
      title="Cases"
      description="Optional: a spreadsheet with a row for each case. Head a column with a node for its finding, or with a setting such as budget or P(Fault=yes)."
      actions={
        <>
          <Button variant="subtle" onClick={cases.length ? () => onChange([]) : saveTemplate}>
            {cases.length ? "Remove" : "Template"}
          </Button>
          <FileButton
            accept=".csv,.tsv,.txt,.xlsx"
            resetRef={forgetFile}
            onChange={(file) => file && read.mutate({ file })}
          >
            {(props) => (
              <Button
                variant="default"
                leftSection={<FileSpreadsheet size={16} />}
                loading={read.isPending}
                {...props}
              >
                Upload cases
              </Button>
            )}
          </FileButton>
        </>
      }
    >
      <ErrorNotice error={read.error} title="The spreadsheet could not be read" />
      {upload && (read.error || (encoding && cases.length > 0)) && (
        <EncodingSelect
          value={encoding}
          onChange={(other) => read.mutate({ ...upload, encoding: other })}
        />
      )}
      {cases.length > 0 && (
        <>
          <Table.ScrollContainer minWidth={0} type="native" tabIndex={0}>
            <Table
              fz="xs"
              aria-label="Cases"
              style={{ whiteSpace: "nowrap" }}
              data={{
                head: columns,
                body: cases
                  .slice(0, SHOWN)
                  .map((row) => columns.map((column) => valueText(row[column], ""))),
              }}
            />
          </Table.ScrollContainer>
          <Text size="xs" c="dimmed">
            {plural(cases.length, "case")}
            {cases.length > SHOWN && `, of which the first ${SHOWN} are shown`}. A blank cell
            changes nothing.
          </Text>
        </>
      )}
    </Section>
  );
}
