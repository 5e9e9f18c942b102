import { Alert, Badge, Group, Stack, UnstyledButton } from "@mantine/core";
import type { CSSProperties } from "react";
import { isNumeric, isSensor, updateNode } from "../document/lookup";
import type { Diagram, DiagramNode } from "../document/types";
import { toneOf } from "../drawing/figures";
import { changeId } from "../editor/actions";
import { EDITING } from "../editor/commands";
import { seek } from "../editor/Problems";
import { IconButton } from "../ui/IconButton";
import { CommitInput, CommitTextarea } from "../workspace/CommitInput";
import { useComputed } from "../workspace/computed";
import { editOrThrow } from "../workspace/history";
import { Part } from "../workspace/Part";
import { useWorkspace } from "../workspace/store";
import { FindingField } from "./FindingField";
import { MoreSettings } from "./MoreSettings";
import { Probabilities } from "./Numbers";
import { NumericDefinition } from "./NumericDefinition";
import { Parents } from "./Parents";
import { Payoffs } from "./Payoffs";
import { SensorDetails, SensorOffer } from "./SensorDetails";
import { States } from "./States";

const KIND_NAMES = { chance: "Chance", decision: "Decision", utility: "Utility", sensor: "Sensor" };
const MOST_FLAWS_SHOWN = 3;

export interface NodeProps<Node extends DiagramNode = DiagramNode> {
  diagram: Diagram;
  node: Node;
}

function Flaws({ node }: { node: DiagramNode }) {
  const saved = useWorkspace((state) => state.flaws);
  // A formula that fails only in some draws is found when the densities are computed.
  const drawn = useComputed()?.flaws.filter(({ code }) => code === "bad_draw") ?? [];
  const flaws = [...saved, ...drawn].filter((flaw) => flaw.node === node.id);
  if (flaws.length === 0) return null;
  return (
    <Alert color="red" p="xs">
      {flaws.slice(0, MOST_FLAWS_SHOWN).map((flaw) => (
        <UnstyledButton
          key={flaw.message}
          display="block"
          fz="xs"
          py={2}
          onClick={() => seek(flaw)}
        >
          {flaw.message}
        </UnstyledButton>
      ))}
    </Alert>
  );
}

export default function NodeDetails({ diagram, node }: NodeProps) {
  const readOnly = useWorkspace((state) => state.readOnly);
  const tone = toneOf(node);
  const numeric = isNumeric(node);
  const reword = (field: "label" | "note") => (text: string) =>
    editOrThrow(`Edit ${field}`, (now) => updateNode(now, node, { [field]: text || undefined }));
  return (
    <Stack gap="md" style={{ "--tone": `var(--af-${tone})` } as CSSProperties}>
      <Group gap={6} wrap="nowrap" align="flex-start">
        <Badge flex="none" h={30} c="var(--tone)" bg={`var(--af-${tone}-fill)`}>
          {numeric && tone === "chance" ? "Number" : KIND_NAMES[tone]}
        </Badge>
        <CommitInput
          flex={1}
          aria-label="Name"
          styles={{ input: { fontSize: 14, fontWeight: 600 } }}
          value={node.id}
          onCommit={(id) => changeId(node, id)}
        />
        {!readOnly &&
          [EDITING.duplicate, EDITING.erase].map(({ label, icon, run }) => (
            <IconButton key={label} size={30} label={label} icon={icon} onClick={run} />
          ))}
      </Group>
      {isSensor(node) && <SensorDetails diagram={diagram} node={node} />}
      {node.kind !== "utility" && !numeric && <States node={node} />}
      {node.kind === "chance" && !numeric && <FindingField key={node.id} node={node} />}
      <Parents diagram={diagram} node={node} />
      {node.kind === "chance" && !numeric && <Probabilities diagram={diagram} node={node} />}
      {node.kind === "chance" && numeric && <NumericDefinition diagram={diagram} node={node} />}
      {node.kind === "utility" && <Payoffs diagram={diagram} node={node} />}
      {/* Under the table, so that a flaw that comes or goes never moves the cell being typed in. */}
      <Flaws node={node} />
      {node.kind === "chance" && numeric && <FindingField key={node.id} node={node} />}
      {node.kind === "chance" && !node.sensor && !readOnly && <SensorOffer node={node} />}
      {node.kind !== "utility" && <MoreSettings diagram={diagram} node={node} />}
      <Part title="Wording">
        <CommitInput
          aria-label="Label"
          placeholder="A label to show in place of the name"
          value={node.label ?? ""}
          onCommit={reword("label")}
        />
        <CommitTextarea
          aria-label="Note on the node"
          placeholder="A note, such as where the numbers come from"
          value={node.note ?? ""}
          onCommit={reword("note")}
        />
      </Part>
    </Stack>
  );
}
