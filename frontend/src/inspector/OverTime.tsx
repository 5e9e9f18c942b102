import { Group, SegmentedControl, Text } from "@mantine/core";
import { useMemo } from "react";
import { addArc } from "../document/arcs";
import { updateNode } from "../document/lookup";
import { laterTableLoss } from "../document/losses";
import type { ChanceNode, Diagram } from "../document/types";
import { NodeGrid } from "../tables/NodeGrid";
import { laterTable } from "../tables/nodeTables";
import { Part } from "../workspace/Part";
import { useWorkspace } from "../workspace/store";
import { editAsking } from "./editAsking";
import type { NodeProps } from "./NodeDetails";
import { ParentList, ParentPicker } from "./Parents";

const WAYS = [
  { value: "afresh", label: "Drawn afresh" },
  { value: "same", label: "Stays the same" },
  { value: "changes", label: "Changes" },
];

function behaving(diagram: Diagram, node: ChanceNode, way: string): Diagram {
  if (way === "changes") return addArc(diagram, { parent: node.id, child: node.id, earlier: true });
  return updateNode(diagram, node, { previous: way === "same" ? "same" : undefined });
}

/** How a chance node goes from one time step to the next. */
export function OverTime({ diagram, node }: NodeProps<ChanceNode>) {
  const readOnly = useWorkspace((state) => state.readOnly);
  const { previous } = node;
  const table = useMemo(
    () => previous && previous !== "same" && laterTable(diagram, node, previous),
    [diagram, node, previous],
  );
  const ways = (
    <SegmentedControl
      aria-label="Over time"
      size="xs"
      readOnly={readOnly}
      data={WAYS}
      value={table ? "changes" : previous ? "same" : "afresh"}
      onChange={(way) =>
        editAsking({
          label: "Change over time",
          question: "Drop the table for later steps?",
          action: "Drop the table",
          loss: (now) => laterTableLoss(now, node),
          change: (now) => behaving(now, node, way),
        })
      }
    />
  );
  return (
    <Part title="Over time" aside={ways}>
      {table && (
        <>
          <Group justify="space-between" gap="xs">
            <Text size="xs" c="dimmed">
              Later it also depends on:
            </Text>
            <ParentPicker diagram={diagram} node={node} earlier />
          </Group>
          <ParentList diagram={diagram} node={node} earlier />
          <NodeGrid node={node} label="Probabilities at later steps" table={table} />
        </>
      )}
    </Part>
  );
}
