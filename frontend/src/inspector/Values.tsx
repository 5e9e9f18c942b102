import { Button } from "@mantine/core";
import { useMemo } from "react";
import { nameInFormula } from "../document/formulas";
import { updateNode } from "../document/lookup";
import type { NodeWithStates } from "../document/states";
import { NodeGrid } from "../tables/NodeGrid";
import { valueTable } from "../tables/nodeTables";
import { edit } from "../workspace/history";
import { Part } from "../workspace/Part";
import { useWorkspace } from "../workspace/store";
import { editAsking } from "./editAsking";
import type { NodeProps } from "./NodeDetails";

function addValues(node: NodeWithStates) {
  // A state that is called 250 most likely stands for 250.
  const values = node.states.map((state) => (Number.isFinite(Number(state)) ? Number(state) : 0));
  edit("Add values", (diagram) => updateNode(diagram, node, { values }));
}

function removeValues(node: NodeWithStates) {
  return editAsking({
    label: "Remove values",
    question: "Remove the values of the states?",
    loss: () => (node.values?.some(Boolean) ? "Formulas could then only test its states." : null),
    change: (diagram) => updateNode(diagram, node, { values: undefined }),
  });
}

/** A number for each state, for the formulas of the node's children. */
export function Values({ diagram, node }: NodeProps<NodeWithStates>) {
  const readOnly = useWorkspace((state) => state.readOnly);
  const table = useMemo(() => valueTable(diagram, node), [diagram, node]);
  const title = "Values for formulas";
  if (!node.values) {
    return (
      !readOnly && <Part title={title} add={{ label: "Add values", run: () => addValues(node) }} />
    );
  }
  const remove = !readOnly && (
    <Button size="compact-xs" variant="subtle" color="gray" onClick={() => removeValues(node)}>
      Remove values
    </Button>
  );
  return (
    <Part
      title={title}
      hint={`In a formula of a child, ${nameInFormula(node.id)} is the value of its state.`}
      aside={remove}
    >
      <NodeGrid node={node} label="Values" table={table} />
    </Part>
  );
}
