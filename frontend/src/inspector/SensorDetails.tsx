import { Button, Group, NativeSelect, Tooltip } from "@mantine/core";
import { Radar, SlidersHorizontal, Tag } from "lucide-react";
import { flushSync } from "react-dom";
import { isFormula, readCell, type Written } from "../document/cells";
import { isNumeric, type SensorNode } from "../document/lookup";
import { sensorLoss } from "../document/losses";
import type { ChanceNode, Diagram, Sensor } from "../document/types";
import { SensorPicker } from "../sensors/Constraints";
import { hasForm } from "../sensors/draft";
import { STATUSES, withSensors } from "../sensors/sheet";
import { FormulaInput } from "../tables/FormulaInput";
import { editOrThrow } from "../workspace/history";
import { Part } from "../workspace/Part";
import { addSensor, editSensor } from "../workspace/sensorDialogs";
import { useWorkspace } from "../workspace/store";
import { editAsking } from "./editAsking";
import type { NodeProps } from "./NodeDetails";

function setSensor(node: ChanceNode, sensor: Sensor) {
  editOrThrow("Edit sensor", (diagram) => withSensors(diagram, new Map([[node.id, sensor]])));
}

function unmakeSensor(node: SensorNode) {
  return editAsking({
    label: "Make it an ordinary node",
    question: "Take it off the list of sensors?",
    loss: (diagram) => sensorLoss(diagram, node),
    change: (diagram) => withSensors(diagram, new Map([[node.id, undefined]])),
  });
}

const COST_FIELD = "sensor-cost";

/** The button goes with the edit, so the focus moves on to the cost, which is wanted next. */
function makeSensor(node: ChanceNode) {
  flushSync(() => setSensor(node, { cost: 0 }));
  const cost = document.querySelector<HTMLInputElement>(`#${COST_FIELD}`);
  cost?.focus();
  cost?.select();
}

export function SensorOffer({ node }: { node: ChanceNode }) {
  return (
    <Group gap="xs">
      <Button
        size="xs"
        variant="light"
        color="teal"
        leftSection={<Radar size={14} />}
        onClick={() => addSensor(node.id)}
      >
        Add a sensor of it
      </Button>
      <Tooltip label="The node itself can be read, for a price">
        <Button
          size="xs"
          variant="default"
          leftSection={<Tag size={14} />}
          onClick={() => makeSensor(node)}
        >
          Make it a sensor
        </Button>
      </Tooltip>
    </Group>
  );
}

export function SensorDetails({ diagram, node }: NodeProps<SensorNode>) {
  const readOnly = useWorkspace((state) => state.readOnly);
  const { status = "candidate", requires = [] } = node.sensor;
  const change = (part: Partial<Sensor>) => setSensor(node, { ...node.sensor, ...part });
  const term = (field: "cost" | "dropout" | "noise") => ({
    words: `${field} of ${node.id}`,
    value: node.sensor[field] ?? 0,
    place: { node: node.id, field: `sensor.${field}` },
    put: (now: Diagram, cell: Written) =>
      withSensors(now, new Map([[node.id, { ...node.sensor, [field]: cell }]])),
  });
  // A distribution around the parents is an error of reading already.
  const hasOwnError = node.distribution != null && node.parents.length > 0;
  const hasNoise = isNumeric(node) && (Boolean(node.sensor.noise) || !hasOwnError);
  const buttons = (
    <Group gap={4}>
      <Button size="compact-xs" variant="subtle" color="gray" onClick={() => unmakeSensor(node)}>
        Unmark as a sensor
      </Button>
      {hasForm(diagram, node) && (
        <Button
          size="compact-xs"
          variant="light"
          color="teal"
          leftSection={<SlidersHorizontal size={13} />}
          onClick={() => editSensor(node.id)}
        >
          Describe
        </Button>
      )}
    </Group>
  );
  return (
    <Part title="Reading it" aside={!readOnly && buttons}>
      <Group gap={6} align="flex-start" wrap={hasNoise ? "wrap" : "nowrap"}>
        <FormulaInput
          id={COST_FIELD}
          w={isFormula(node.sensor.cost) ? 136 : 96}
          flex="none"
          label="Cost"
          {...term("cost")}
          read={(text: string) => readCell("The cost", text, 0)}
        />
        <NativeSelect
          w={112}
          flex="none"
          size="xs"
          label="Status"
          title={STATUSES[status]}
          disabled={readOnly}
          data={Object.keys(STATUSES)}
          value={status}
          onChange={({ target }) => change({ status: target.value as Sensor["status"] })}
        />
        <FormulaInput
          w={72}
          flex="none"
          label="Dropout"
          title="The chance of no reading; the cost is paid all the same"
          {...term("dropout")}
          read={(text: string) => readCell("The dropout", text || "0", 0, 1)}
        />
        {hasNoise && (
          <FormulaInput
            w={72}
            flex="none"
            label="Noise"
            title="The standard deviation of a normal error on its reading"
            {...term("noise")}
            read={(text: string) => readCell("The noise", text || "0", 0)}
          />
        )}
        <SensorPicker
          flex={1}
          miw={hasNoise ? 140 : 0}
          label="Needs"
          except={node.id}
          value={requires}
          onChange={(requires) => change({ requires })}
        />
      </Group>
    </Part>
  );
}
