import { useMemo } from "react";
import type { Flaw } from "../api/types";
import { formulaIn } from "../document/cells";
import { at, range, stateTitles, titleOf, updateNode } from "../document/lookup";
import { definitionsOf, fieldOf } from "../document/numericNodes";
import { MAX_TABLE_CELLS } from "../document/rows";
import { type ChanceNode, type Diagram, type DiagramNode, EditError } from "../document/types";
import { useComputed } from "../workspace/computed";
import { edit, editOrThrow } from "../workspace/history";
import { useWorkspace } from "../workspace/store";
import { Grid, type GridProps } from "./Grid";
import type { Nameable } from "./MakeParameter";
import { type MarkedTable, NumberGrid, type Numbers } from "./NumberGrid";
import { inField, type NodeTable } from "./nodeTables";
import {
  fitted,
  labelCells,
  labelColumns,
  labelsOfParents,
  type RowLabels,
  withFormula,
} from "./numberSheet";
import type { Cell, Column, Entry, Place, Sheet } from "./sheet";
import { marksLeft, UnconfirmedNotice, withMarks } from "./Unconfirmed";

/** The row of the flaw that the user asked to see, if it lies in this table of this node. */
function useSought(node: DiagramNode, rowOf: (flaw: Flaw) => number | undefined) {
  const flaw = useWorkspace((state) => state.soughtFlaw);
  const row = flaw?.node === node.id ? rowOf(flaw) : undefined;
  return useMemo(() => (flaw && row !== undefined ? { row } : undefined), [flaw, row]);
}

interface Props<Node> {
  node: Node;
  label: string;
  table: NodeTable<Node>;
  /** Its numbers all come from one formula, which is edited elsewhere. */
  derived?: boolean;
}

/** One of the tables of a node of the open model. */
export function NodeGrid<Node extends DiagramNode>({ node, label, table, derived }: Props<Node>) {
  const readOnly = useWorkspace((state) => state.readOnly);
  const sought = useSought(node, table.rowOf);
  const onChange = (numbers: Numbers, step: string) =>
    editOrThrow(step, (diagram) => updateNode(diagram, node, table.store(numbers)));
  const computed = useComputed();
  const shown = useMemo(
    (): MarkedTable => ({
      ...table,
      computed: (cell, row, column) =>
        computed?.of(cell, { node: node.id, ...table.placeOf(row, column) }),
    }),
    [table, computed, node.id],
  );

  function nameable({ row, column: place }: Place): Nameable | null {
    const column = place - table.labels.titles.length;
    const value = table.rows[row]?.[column];
    if (typeof value !== "number") return null;
    const own = table.titles.length > 1 ? [table.titles[column]] : [];
    const put = (diagram: Diagram, formula: string) => {
      const rows = withFormula(shown, row, column, formula);
      return updateNode(diagram, node, table.store({ rows, unconfirmed: table.unconfirmed }));
    };
    return { words: [node.id, ...own, ...table.labels.of(row)].join(" "), value, put };
  }

  // An imported draft can call for more rows than could be listed; its flaw says so.
  if (table.labels.count > MAX_TABLE_CELLS) return null;
  return (
    <NumberGrid
      key={node.id}
      label={label}
      table={shown}
      sought={sought}
      formulas={() => ({ parents: node.parents })}
      nameable={derived ? undefined : nameable}
      onChange={readOnly || derived ? undefined : onChange}
    />
  );
}

interface TextProps extends Pick<GridProps, "label" | "formulas"> {
  node: ChanceNode;
  /** The field that holds a text for each row. */
  field: "outcomes" | "formula" | "distribution";
  texts: string[];
  labels: RowLabels;
  column: Column;
  shown: (text: string, row: number) => Cell;
  /** What is stored for a typed text. */
  read: (text: string, row: number) => string;
}

/** One text of a node for each combination of its parents' states. */
function TextGrid({ node, field, texts, labels, column, shown, read, ...grid }: TextProps) {
  const readOnly = useWorkspace((state) => state.readOnly);
  const sought = useSought(node, inField(field, "unconfirmed"));
  const marks = node.unconfirmed ?? [];
  const markOf = ({ row }: Place) => row;
  const sheet: Sheet = {
    columns: [...labelColumns(labels), column],
    rowCount: labels.count,
    cells: (row) => [...labelCells(labels, row), shown(texts[row] ?? "", row)],
  };

  function onWrite(entries: Entry[]) {
    const written = range(labels.count).map((row) => texts[row] ?? "");
    for (const { row, text } of entries) written[row] = read(text, row);
    const unconfirmed = marksLeft(marks, entries, markOf);
    editOrThrow(`Edit ${field}`, (now) => updateNode(now, node, { [field]: written, unconfirmed }));
  }

  const confirm = () =>
    edit(`Confirm ${grid.label.toLowerCase()}`, (now) =>
      updateNode(now, node, { unconfirmed: undefined }),
    );

  if (labels.count > MAX_TABLE_CELLS) return null;
  return (
    <Grid
      key={node.id}
      {...grid}
      sheet={withMarks(sheet, marks, markOf)}
      footer={() => (
        <UnconfirmedNotice
          count={marks.length}
          noun="row"
          onConfirm={readOnly ? undefined : confirm}
        />
      )}
      sought={sought}
      onWrite={readOnly ? undefined : onWrite}
    />
  );
}

/** The state that a deterministic node takes for each combination of its parents' states. */
export function OutcomeGrid({ diagram, node }: { diagram: Diagram; node: ChanceNode }) {
  const titles = stateTitles(node);

  function shown(outcome: string): Cell {
    const title = titles[node.states.indexOf(outcome)];
    return title ? { text: title } : { text: outcome, tone: "bad" };
  }

  function stateCalled(text: string, row: number): string {
    const names = [...titles, ...node.states];
    const loosely = names.findIndex((name) => name.toLowerCase() === text.toLowerCase());
    const index = names.includes(text) ? names.indexOf(text) : loosely;
    if (index >= 0) return at(node.states, index % titles.length);
    throw new EditError(
      `Row ${row + 1}: “${text}” is not a state. Choose one of ${titles.join(", ")}.`,
    );
  }

  return (
    <TextGrid
      node={node}
      label="Outcomes"
      field="outcomes"
      texts={node.outcomes ?? []}
      labels={labelsOfParents(diagram, node.parents)}
      column={{ ...fitted(titleOf(node), "text", titles), choices: titles }}
      shown={shown}
      read={stateCalled}
    />
  );
}

/** A numeric node's distribution or formula for each combination of its parents' states. */
export function DefinitionGrid({ diagram, node }: { diagram: Diagram; node: ChanceNode }) {
  const computed = useComputed();
  const field = fieldOf(node);
  const title = field === "formula" ? "Formula" : "Distribution";

  function shown(text: string, row: number): Cell {
    const hint = computed?.of(text, { node: node.id, field, row }).mistake;
    return { text, hint, tone: hint ? "bad" : undefined };
  }

  return (
    <TextGrid
      node={node}
      label={`${title}s`}
      field={field}
      texts={definitionsOf(node)}
      labels={labelsOfParents(diagram, node.parents)}
      column={{ title, kind: "text", width: 220 }}
      shown={shown}
      read={(text) => formulaIn(text) ?? text.trim()}
      formulas={() => ({ parents: node.parents, distribution: field === "distribution" })}
    />
  );
}
