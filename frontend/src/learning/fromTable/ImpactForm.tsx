import { Button, FileInput, Group, Table, Text } from "@mantine/core";
import { Upload } from "lucide-react";
import { useState } from "react";
import { api, byId, multipart, ok } from "../../api/client";
import { SHEET_EXTENSIONS } from "../../matching/SheetButton";
import { needsEncoding } from "../../matching/useEncodedUpload";
import { OptionalNumber } from "../../results/panel/fields";
import { EncodingSelect } from "../../ui/EncodingSelect";
import { Section } from "../../ui/Section";
import { ErrorNotice } from "../../ui/states";
import { type Dataset, describeValues } from "../datasets";
import { FormBesideColumns } from "../FormBesideColumns";
import { useMakeModel } from "./useMakeModel";

const COLUMNS_LISTED = 20;

type Numbers = Partial<Record<"max_size" | "budget" | "cost" | "stakes", number>>;
type Lists = Partial<Record<"costs" | "sites" | "events", File>>;

export function ImpactForm({ dataset: { id, columns } }: { dataset: Dataset }) {
  const [numbers, setNumbers] = useState<Numbers>({ max_size: 5 });
  const [lists, setLists] = useState<Lists>({});
  const [encoding, setEncoding] = useState<string>();
  const make = useMakeModel(() => {
    const given = Object.entries({ ...numbers, cost: lists.costs ? undefined : numbers.cost });
    const texts = Object.fromEntries(given.map(([name, value]) => [name, value?.toString()]));
    const form = multipart({ ...texts, ...lists, encoding });
    return ok(api.POST("/api/datasets/{id}/from_impacts/", { ...byId(id), ...form }));
  });
  const number = (name: keyof Numbers) => ({
    size: "sm",
    allowNegative: false,
    value: numbers[name],
    onChange: (value?: number) => setNumbers((before) => ({ ...before, [name]: value })),
  });
  const list = (name: keyof Lists, label: string) => ({
    label,
    name,
    accept: SHEET_EXTENSIONS,
    clearable: true,
    clearButtonProps: { "aria-label": `Remove the ${label.toLowerCase()}` },
    leftSection: <Upload size={16} />,
    placeholder: "Choose a spreadsheet",
    styles: { placeholder: { color: "var(--mantine-color-dimmed)" } },
    value: lists[name] ?? null,
    onChange: (file: File | null) => setLists({ ...lists, [name]: file ?? undefined }),
  });
  return (
    <FormBesideColumns
      title="Place sensors"
      description="The best sites leave the least mean impact, when each event stops at its first detection."
      onSubmit={() => make.mutate()}
      columns={<Columns columns={columns} />}
    >
      <Group gap="sm">
        <OptionalNumber
          {...number("max_size")}
          label="Most sensors"
          placeholder="No limit"
          allowDecimal={false}
        />
        <OptionalNumber {...number("budget")} label="Budget" placeholder="No limit" />
      </Group>
      <Group gap="sm">
        <OptionalNumber
          {...number("cost")}
          label="Cost of a sensor"
          description="The same at every site."
          placeholder={lists.costs ? "As listed" : "0"}
          disabled={Boolean(lists.costs)}
        />
        <OptionalNumber
          {...number("stakes")}
          label="Stakes"
          description="What a unit of impact is worth."
          placeholder="1"
          allowZero={false}
        />
      </Group>
      <FileInput
        {...list("costs", "Costs by site")}
        description="Optional: site and cost. Only these sites are then candidates."
      />
      <FileInput
        {...list("sites", "Coordinates of the sites")}
        description="Optional, for a map: name, and x and y or longitude and latitude."
      />
      <FileInput
        {...list("events", "Coordinates of the events")}
        description="Optional, to show those that are missed."
      />
      <ErrorNotice error={make.error} />
      {(encoding || needsEncoding(make.error)) && (
        <EncodingSelect value={encoding} onChange={setEncoding} />
      )}
      <Button loading={make.isPending} type="submit">
        Find the best sites
      </Button>
    </FormBesideColumns>
  );
}

function Columns({ columns }: Pick<Dataset, "columns">) {
  return (
    <Section
      title="Columns"
      description="It needs scenario, sensor and impact, and may have weight. A row with no sensor gives the impact if nothing detects its scenario."
    >
      <Table aria-label="Columns" verticalSpacing={4} layout="fixed">
        <Table.Tbody>
          {columns.slice(0, COLUMNS_LISTED).map((column) => (
            <Table.Tr key={column.name}>
              <Table.Th scope="row" w="30%" style={{ overflowWrap: "anywhere" }}>
                {column.name}
              </Table.Th>
              <Table.Td>
                <Text size="xs" c="dimmed" truncate>
                  {describeValues(column)}
                </Text>
              </Table.Td>
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </Section>
  );
}
