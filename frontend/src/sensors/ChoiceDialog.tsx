import { Button, Group, Modal, Select, Stack, Text, TextInput } from "@mantine/core";
import { ClipboardPaste } from "lucide-react";
import { useState } from "react";
import { decisionsInOrder, pathBetween } from "../document/arcs";
import { asksFraming, withQuestion } from "../document/framing";
import {
  asOptions,
  at,
  findNode,
  hasDecision,
  isSensor,
  stateTitles,
  titleOf,
} from "../document/lookup";
import { inPlace, numberReader, readWithin, writeNumber } from "../document/numbers";
import { asDiagram, type Diagram, type DiagramNode, EditError, refusalOf } from "../document/types";
import { CatalogueForm } from "../exchange/CatalogueForm";
import { Grid } from "../tables/Grid";
import type { Entry, Sheet } from "../tables/sheet";
import { plural } from "../ui/format";
import { BeforeField, readStakes } from "../workspace/FramingFields";
import { editOrThrow } from "../workspace/history";
import { dropOwnQuestion, questionOf } from "../workspace/question";
import { requestSolve, useWorkspace } from "../workspace/store";
import { closeSensorDialog } from "./dialogs";
import { withSensors } from "./sheet";

/** The chance nodes, those without children first: they are the ones most often read. */
function readable(diagram: Diagram) {
  const parents = new Set(diagram.nodes.flatMap((node) => node.parents));
  return diagram.nodes
    .filter((node) => node.kind === "chance")
    .sort((a, b) => Number(parents.has(a.id)) - Number(parents.has(b.id)));
}

/** What is worth knowing before a node is priced: a decision sways it, or sees it already. */
function timing(diagram: Diagram, node: DiagramNode, decision: DiagramNode | undefined) {
  if (decision && pathBetween(diagram, decision.id, node.id))
    return `Too late: follows ${titleOf(decision)}`;
  const seer = diagram.nodes.find(
    ({ kind, parents }) => kind === "decision" && parents.includes(node.id),
  );
  return seer && `${titleOf(seer)} sees it ${isSensor(node) ? "if bought" : "for free"}`;
}

function CostGrid({ diagram, onChange }: { diagram: Diagram; onChange: (next: Diagram) => void }) {
  const nodes = readable(diagram);
  const { before } = useWorkspace(questionOf);
  const decision = findNode(diagram, before ?? "") ?? decisionsInOrder(diagram)[0];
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
        { text: titleOf(node), exact: node.id },
        { text: node.sensor ? writeNumber(node.sensor.cost ?? 0) : "" },
        {
          text: decision ? (timing(diagram, node, decision) ?? "") : stateTitles(node).join(", "),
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
    const sensors = entries.map(({ row, text }) => {
      const node = at(nodes, row);
      if (!text.trim()) return [node.id, undefined] as const;
      const cost = inPlace(titleOf(node), () => readWithin("The cost", text, read, 0));
      return [node.id, { ...node.sensor, cost }] as const;
    });
    onChange(withSensors(diagram, new Map(sensors)));
  }
  return <Grid label="Costs" sheet={sheet} onWrite={onWrite} mostRows={8} />;
}

/** Turns an imported model into a question: which nodes can be read, at what cost and what for. */
export function ChoiceDialog() {
  const [opened] = useState(useWorkspace.getState);
  const [diagram, setDiagram] = useState(opened.document);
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
    <Modal
      opened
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
              setDiagram({ ...asDiagram(document), targets: diagram.targets });
              setImporting(false);
            }}
          />
        ) : (
          <>
            <CostGrid diagram={diagram} onChange={setDiagram} />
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
    </Modal>
  );
}
