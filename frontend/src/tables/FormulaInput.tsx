import { Text, type TextInputProps } from "@mantine/core";
import { isPlain, type Written, writeCell } from "../document/cells";
import type { CellPlace } from "../document/formulas";
import type { Diagram } from "../document/types";
import { formatNumber } from "../ui/format";
import { CommitInput } from "../workspace/CommitInput";
import { useComputed } from "../workspace/computed";
import { editOrThrow } from "../workspace/history";
import { useWorkspace } from "../workspace/store";
import { Completing } from "./Completing";
import { MakeParameter } from "./MakeParameter";

interface Props<Cell> extends Omit<TextInputProps, "value"> {
  /** What the number is, such as "cost of MRI". It names the undo step and a new parameter. */
  words: string;
  value: Written | null | undefined;
  place: CellPlace;
  /** It may refuse the text with an `EditError`. */
  read: (text: string) => Cell;
  put: (diagram: Diagram, cell: NoInfer<Cell> | string) => Diagram;
}

/** A field of the document that takes a number or a formula, and shows what that comes to. */
export function FormulaInput<Cell>({ words, value, place, read, put, ...field }: Props<Cell>) {
  const readOnly = useWorkspace((state) => state.readOnly);
  const computed = useComputed();
  const formula = typeof value === "string";
  const { number, mistake } = (formula && computed?.of(value, place)) || {};
  const result = formula && (mistake || number !== undefined) && (
    <Text span size="xs" c={mistake ? "var(--af-bad)" : "dimmed"} title={mistake}>
      {mistake ? "Has a mistake" : `= ${formatNumber(number, 6)}`}
    </Text>
  );
  const nameable = !readOnly && value != null && isPlain(value);
  return (
    <Completing>
      <CommitInput
        title={formula ? (mistake ?? value) : undefined}
        {...field}
        value={writeCell(value)}
        description={result}
        inputWrapperOrder={["label", "input", "description", "error"]}
        rightSection={nameable && <MakeParameter small words={words} value={value} put={put} />}
        rightSectionWidth={24}
        onCommit={(text) => editOrThrow(`Edit ${words}`, (now) => put(now, read(text)))}
      />
    </Completing>
  );
}
