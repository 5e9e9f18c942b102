import {
  Checkbox,
  FileInput,
  NativeSelect,
  NumberInput,
  SimpleGrid,
  TextInput,
} from "@mantine/core";
import { FileSpreadsheet } from "lucide-react";
import { useState } from "react";
import type { Schemas } from "../api/types";
import { OptionalNumber } from "../results/panel/fields";
import { EncodingSelect } from "../ui/EncodingSelect";
import { FormDialog, type Typed } from "../ui/Form";
import { type Search, useStart } from "./searches";

type Options = Schemas["LocateOptions"];
type Choices<Name extends keyof Options> = { value: NonNullable<Options[Name]>; label: string }[];

const GOALS: Choices<"goal"> = [
  { value: "one", label: "One item" },
  { value: "several", label: "Several items" },
];
const RESPONSES: Choices<"response"> = [
  { value: "choice", label: "One cluster, or none" },
  { value: "threshold", label: "Yes or no for each: is it heavy?" },
  { value: "noisy_or", label: "Yes or no for each: is anything there?" },
];
const USUAL = { k: 8, noise: 0.1, threshold: 0.4, detection: 0.95, relevant: 3, query_cost: 1 };

interface Props {
  /** A search whose items and settings to start from, in place of a file. */
  earlier?: Search;
  onClose: () => void;
}

export function NewSearchDialog({ earlier, onClose }: Props) {
  const start = useStart(true);
  const [file, setFile] = useState<File | null>(null);
  const [encoding, setEncoding] = useState<string>();
  const [options, setOptions] = useState<Options>(earlier?.options ?? USUAL);
  const [missing, setMissing] = useState(false);
  const { goal, response, use_costs = true } = options;
  const set = (change: Options) => setOptions({ ...options, ...change });

  /** The props of a field for a number, or for a share that is typed as a percentage. */
  const numeric = (name: keyof typeof USUAL, percent = false) => {
    const scale = percent ? 100 : 1;
    return {
      required: true,
      withAsterisk: false,
      min: 0,
      suffix: percent ? "%" : undefined,
      defaultValue: Number(((options[name] ?? 0) * scale).toPrecision(10)),
      onChange: (value: number | string) => set({ [name]: Number(value) / scale }),
    };
  };

  function mutate(typed: Typed) {
    const source = earlier ? { items_of: earlier.id } : file && { file, encoding };
    setMissing(!source);
    if (source) start.mutate({ ...source, name: typed("name"), options });
  }

  return (
    <FormDialog
      title={earlier ? "Search the same items again" : "New search"}
      action="Start"
      change={{ ...start, mutate }}
      onCancel={onClose}
    >
      {!earlier && (
        <FileInput
          label="Items"
          description="A spreadsheet with an id column, then a path (site/hall/rack), x and y, lat and long, or features. Columns headed prior and cost are optional."
          placeholder="Choose a CSV or Excel file"
          accept=".csv,.tsv,.txt,.xlsx,.gz"
          leftSection={<FileSpreadsheet size={16} />}
          error={missing && !file && "Choose the file that lists your items."}
          onChange={(chosen) => {
            setFile(chosen);
            setEncoding(undefined);
          }}
        />
      )}
      {file && !/\.xlsx$/i.test(file.name) && (
        <EncodingSelect
          placeholder="Unicode, or else Western European"
          value={encoding}
          onChange={setEncoding}
        />
      )}
      <TextInput
        name="name"
        label="Name"
        maxLength={200}
        defaultValue={earlier?.name}
        placeholder="By default, the file's"
      />
      <NativeSelect
        label="An answer is"
        data={RESPONSES}
        value={response}
        onChange={(event) => set({ response: event.currentTarget.value as Options["response"] })}
      />
      <SimpleGrid cols={2} verticalSpacing="sm">
        <NativeSelect
          label="Looking for"
          data={GOALS}
          value={goal}
          onChange={(event) => set({ goal: event.currentTarget.value as Options["goal"] })}
        />
        <NumberInput {...numeric("k")} label="Clusters in a query" min={1} allowDecimal={false} />
        <NumberInput
          {...numeric("noise", true)}
          label={response === "noisy_or" ? "False alarms" : "Noise in the answers"}
        />
        {response === "threshold" && goal === "several" && (
          <NumberInput {...numeric("threshold", true)} label="Heavy means above" />
        )}
        {response === "noisy_or" && (
          <NumberInput {...numeric("detection", true)} label="Chance of detection" />
        )}
        {response === "noisy_or" && goal === "several" && (
          <NumberInput {...numeric("relevant")} label="Items expected" />
        )}
        {use_costs && (
          <OptionalNumber
            label="Fixed cost of a query"
            size="sm"
            placeholder={String(USUAL.query_cost)}
            allowNegative={false}
            value={options.query_cost}
            onChange={(query_cost) => set({ query_cost })}
          />
        )}
      </SimpleGrid>
      <Checkbox
        label="If the items have costs, prefer cheap queries"
        checked={use_costs}
        onChange={(event) => set({ use_costs: event.currentTarget.checked })}
      />
    </FormDialog>
  );
}
