import { Button, Group, Text } from "@mantine/core";
import { Pencil, Plus, Radar, X } from "lucide-react";
import { useState } from "react";
import { type SensorNode, updateNode } from "../document/lookup";
import { stateLoss } from "../document/losses";
import { removeNodes, renameNode } from "../document/nodes";
import { addState, type NodeWithStates, removeState, renameState } from "../document/states";
import { asDiagram, type ChanceNode, type Diagram } from "../document/types";
import { countUnconfirmed } from "../document/unconfirmed";
import { priceOf } from "../drawing/figures";
import { CatalogueButton } from "../sensors/CatalogueButton";
import { accuracyOf, asForm } from "../sensors/forms";
import { SensorFormDialog } from "../sensors/SensorFormDialog";
import { NumberGrid } from "../tables/NumberGrid";
import { chanceTable, payoffTable } from "../tables/nodeTables";
import { confirm } from "../ui/confirm";
import { plural } from "../ui/format";
import { IconButton } from "../ui/IconButton";
import { Row, Rows } from "../ui/Rows";
import { CommitInput } from "../workspace/CommitInput";
import { NameList } from "../workspace/NameList";
import { partsOf, withBlanksKept, withSensorsInRows } from "./outline";

export interface StepProps {
  diagram: Diagram;
  onChange: (diagram: Diagram) => void;
}

interface NamingProps extends StepProps {
  node: NodeWithStates;
  nameLabel: string;
  statesLabel: string;
}

function Naming({ diagram, onChange, node, nameLabel, statesLabel }: NamingProps) {
  const restate = (changed: Diagram) => onChange(withBlanksKept(diagram, changed));
  async function remove(index: number) {
    const message = stateLoss(diagram, node, index);
    const title = `Remove “${node.states[index]}”?`;
    if (message && !(await confirm({ title, message, action: "Remove", danger: true }))) return;
    restate(removeState(diagram, node, index));
  }
  return (
    <>
      <CommitInput
        size="sm"
        readOnly={false}
        label={nameLabel}
        value={node.id}
        onFocus={({ target }) => target.select()}
        onCommit={(name) => onChange(renameNode(diagram, node.id, name))}
      />
      <NameList
        label={statesLabel}
        noun={node.kind === "decision" ? "Action" : "State"}
        names={node.states}
        onRename={(index, name) => onChange(renameState(diagram, node, index, name))}
        onAdd={(name) => restate(addState(diagram, node, name))}
        onRemove={node.states.length > 1 ? remove : undefined}
      />
    </>
  );
}

export function Hypothesis({ diagram, onChange }: StepProps) {
  const { hypothesis } = partsOf(diagram);
  const table = chanceTable(diagram, hypothesis);
  return (
    <>
      <Naming
        {...{ diagram, onChange }}
        node={hypothesis}
        nameLabel="The unknown"
        statesLabel="Its possible states"
      />
      {hypothesis.states.length > 0 && (
        <div>
          <Text size="sm" fw={600} mb={4}>
            The chance of each, before any test
          </Text>
          <NumberGrid
            label="Chances"
            table={table}
            onChange={(numbers) => onChange(updateNode(diagram, hypothesis, table.store(numbers)))}
          />
        </div>
      )}
    </>
  );
}

export function Actions(props: StepProps) {
  const { decision } = partsOf(props.diagram);
  return (
    <Naming
      {...props}
      node={decision}
      nameLabel="The decision"
      statesLabel="The actions to choose from"
    />
  );
}

export function Payoffs({ diagram, onChange }: StepProps) {
  const { payoff } = partsOf(diagram);
  const table = payoffTable(diagram, payoff);
  return (
    <NumberGrid
      label="Payoffs"
      table={table}
      onChange={(numbers) => onChange(updateNode(diagram, payoff, table.store(numbers)))}
    />
  );
}

function detailOf(node: SensorNode): string {
  const open = countUnconfirmed(node);
  const reminder = ` · edit it to confirm ${plural(open, "row")} filled in for a new state`;
  const accuracy = Object.entries(accuracyOf(asForm(node.sensor.form))).flatMap(([name, figure]) =>
    figure ? `${name} ${figure}` : [],
  );
  return (
    [priceOf(node).replace("cost", "Cost"), ...accuracy].join(" · ") + (open > 0 ? reminder : "")
  );
}

export function Sensors({ diagram, onChange }: StepProps) {
  const { hypothesis, sensors } = partsOf(diagram);
  const [subject, setSubject] = useState<string | ChanceNode>();
  function change(changed: Diagram) {
    onChange(withSensorsInRows(changed));
    setSubject(undefined);
  }
  return (
    <>
      <Group gap="xs">
        <Button
          size="xs"
          variant="light"
          color="teal"
          leftSection={<Plus size={14} />}
          onClick={() => setSubject(hypothesis.id)}
        >
          Add sensor
        </Button>
        <CatalogueButton document={diagram} onApply={(document) => change(asDiagram(document))} />
      </Group>
      <Rows empty="No sensors yet. You can also add them later, on the diagram.">
        {sensors.map((node) => (
          <Row key={node.id} icon={Radar} title={node.id} detail={detailOf(node)}>
            <IconButton label={`Edit ${node.id}`} icon={Pencil} onClick={() => setSubject(node)} />
            <IconButton
              label={`Remove ${node.id}`}
              icon={X}
              onClick={() => change(removeNodes(diagram, new Set([node.id])))}
            />
          </Row>
        ))}
      </Rows>
      {subject !== undefined && (
        <SensorFormDialog
          diagram={diagram}
          subject={subject}
          onSave={change}
          onClose={() => setSubject(undefined)}
        />
      )}
    </>
  );
}
