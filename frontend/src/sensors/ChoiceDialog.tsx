import { Button, Group, Select, Stack, Text, TextInput } from "@mantine/core";
import { ClipboardPaste } from "lucide-react";
import { useState } from "react";
import { decisionsInOrder, firstToSee, pathBetween } from "../document/arcs";
import { formulaIn, type Written, writeCell } from "../document/cells";
import { asksFraming, withQuestion } from "../document/framing";
import {
  asOptions,
  at,
  findNode,
  hasDecision,
  isSensor,
  stateTitles,
  titleOfId,
} from "../document/lookup";
import { inPlace, numberReader, readWithin, writeNumber } from "../document/numbers";
import { asDiagram, type Diagram, type DiagramNode, EditError, refusalOf } from "../document/types";
import { BeforeField, readStakes } from "../results/panel/FramingFields";
import { Grid } from "../tables/Grid";
import type { Entry, Sheet } from "../tables/sheet";
import { plural } from "../ui/format";
import { WorkDialog } from "../ui/WorkDialog";
import { editOrThrow } from "../workspace/history";
import { dropOwnQuestion, questionOf } from "../workspace/question";
import { closeSensorDialog } from "../workspace/sensorDialogs";
import { requestSolve, useWorkspace } from "../workspace/store";
import { CatalogueForm } from "./CatalogueForm";
import { withSensors } from "./sheet";

/** The chance nodes, those without children first: they are the ones most often read. */
function readable(diagram: Diagram) {
  const parents = new Set(diagram.nodes.flatMap((node) => node.parents));
  return diagram.nodes
    .filter((node) => node.kind === "chance")
    .sort((a, b) => Number(parents.has(a.id)) - Number(parents.has(b.id)));
}

/** What is worth knowing before a node is priced: a decision sways it, or sees it already. */
function timing(diagram: Diagram, node: DiagramNode, decisions: DiagramNode[], before: string) {
  const seer = firstToSee(decisions, node.id);
  if (seer) {
    const title = titleOfId(diagram, seer.id);
    return isSensor(node) ? `Read just before ${title}, if bought` : `${title} sees it for free`;
  }
  const late = pathBetween(diagram, before, node.id);
  return late ? `Too late: follows ${titleOfId(diagram, before)}` : "";
}

/** The cost that was typed for each node; null where it was cleared. */
type Costs = ReadonlyMap<string, Written | null>;

/** Costs are kept apart until the end, so that clearing and retyping one loses no other term. */
function withCosts(diagram: Diagram, costs: Costs): Diagram {
  const sensors = readable(diagram).flatMap(({ id, sensor }) => {
    const cost = costs.get(id);
    return cost === undefined
      ? []
      : [[id, cost === null ? undefined : { ...sensor, cost }] as const];
  });
  return withSensors(diagram, new Map(sensors));
}

function CostGrid({ diagram, onChange }: { diagram: Diagram; onChange: (costs: Costs) => void }) {
  const nodes = readable(diagram);
  const { before } = useWorkspace(questionOf);
  const decisions = decisionsInOrder(diagram);
  const decision = findNode(diagram, before ?? "") ?? decisions[0];
  const sheet: Sheet = {
    columns: [
      { title: "Sensor", kind: "label", width: 190 },
      { title: "Cost", kind: "number", width: 90 },
      { title: decision ? "Timing" : "States", kind: "derived", width: 240 },
    ],
    rowCount: nodes.length,
    cells(row) {
      const node = at(nodes, row);
      return [
        { text: titleOfId(diagram, node.id), exact: node.id },
        { text: node.sensor ? writeCell(node.sensor.cost ?? 0) : "" },
        {
          text: decision
            ? timing(diagram, node, decisions, decision.id)
            : stateTitles(node).join(", "),
          tone: "quiet",
        },
      ];
    },
  };
  function onWrite(entries: Entry[]) {
    const read = numberReader(
      entries.map(({ text }) => text),
      "amount",
    );
    const costs = entries.map(({ row, text }) => {
      const node = at(nodes, row);
      if (!text.trim()) return [node.id, null] as const;
      const cost = inPlace(
        titleOfId(diagram, node.id),
        () => formulaIn(text) ?? readWithin("The cost", text, read, 0),
      );
      return [node.id, cost] as const;
    });
    onChange(new Map<string, Written | null>(costs));
  }
  return <Grid label="Costs" sheet={sheet} onWrite={onWrite} mostRows={8} />;
}

/** Turns an imported model into a question: which nodes can be read, at what cost and what for. */
export function ChoiceDialog() {
  const [opened] = useState(useWorkspace.getState);
  const [base, setBase] = useState(opened.document);
  const [costs, setCosts] = useState<Costs>(new Map());
  const diagram = withCosts(base, costs);
  const [target, setTarget] = useState(questionOf(opened).target);
  const [stakes, setStakes] = useState(writeNumber(questionOf(opened).stakes));
  const [importing, setImporting] = useState(false);
  const [refusal, setRefusal] = useState<string | null>(null);
  const targets = target === null ? [] : [target, ...diagram.targets.filter((id) => id !== target)];
  const sensors = diagram.nodes.filter(isSensor).length;

  const decides = hasDecision(diagram);

  function solve() {
    const worth = decides ? null : readStakes(stakes);
    if (!decides && target === null) throw new EditError("Choose the target.");
    if (!decides && worth === null)
      throw new EditError("Say what naming the target rightly is worth.");
    if (sensors === 0) throw new EditError("Give at least one node a cost.");
    // The question may have changed since the dialog opened, in its own “Read sensors before”.
    const question = questionOf(useWorkspace.getState());
    const aim = decides ? {} : ({ target, stakes: worth, objective: "decision" } as const);
    editOrThrow("Choose the sensors", () =>
      withQuestion(decides ? diagram : { ...diagram, targets }, { ...question, ...aim }),
    );
    dropOwnQuestion();
    closeSensorDialog();
    requestSolve();
  }

  return (
    <WorkDialog
      changed={costs.size > 0 || base !== opened.document || target !== questionOf(opened).target}
      onClose={closeSensorDialog}
      title={decides ? "Mark nodes as sensors" : "Choose a target and its sensors"}
      size={680}
      closeOnClickOutside={false}
    >
      <Stack gap="sm">
        {decides ? (
          asksFraming(diagram) && <BeforeField />
        ) : (
          <Group grow align="flex-start">
            <Select
              label="Target"
              description="The node whose state you want to name"
              searchable
              selectFirstOptionOnChange
              limit={200}
              allowDeselect={false}
              data={asOptions(readable(diagram).toReversed())}
              value={target}
              onChange={setTarget}
            />
            <TextInput
              label="Worth if right"
              description="In the same money as the costs"
              placeholder="1000"
              value={stakes}
              onChange={(event) => setStakes(event.target.value)}
            />
          </Group>
        )}
        <Group justify="space-between" mt={4}>
          <Text size="sm">Give a cost to each node that can be read.</Text>
          <Button
            size="compact-sm"
            variant="subtle"
            leftSection={!importing && <ClipboardPaste size={14} />}
            onClick={() => setImporting(!importing)}
          >
            {importing ? "Type the costs instead" : "Paste or upload a cost sheet"}
          </Button>
        </Group>
        {importing ? (
          <CatalogueForm
            document={decides ? diagram : { ...diagram, targets }}
            onApply={(document) => {
              setBase({ ...asDiagram(document), targets: diagram.targets });
              setCosts(new Map());
              setImporting(false);
            }}
          />
        ) : (
          <>
            <CostGrid
              diagram={diagram}
              onChange={(typed) => setCosts(new Map([...costs, ...typed]))}
            />
            <Group gap="xs" wrap="nowrap">
              <Text role="status" size="sm" flex={1} c={refusal ? "var(--af-bad)" : "dimmed"}>
                {refusal ?? plural(sensors, "sensor")}
              </Text>
              <Button variant="default" onClick={closeSensorDialog}>
                Cancel
              </Button>
              <Button onClick={() => setRefusal(refusalOf(solve))} onBlur={() => setRefusal(null)}>
                Rank the sensors
              </Button>
            </Group>
          </>
        )}
      </Stack>
    </WorkDialog>
  );
}
