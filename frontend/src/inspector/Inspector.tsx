import { Button, Group, Stack, Text } from "@mantine/core";
import { decisionsInOrder, firstToSee } from "../document/arcs";
import { findNode, isSensor, titleOfId } from "../document/lookup";
import { isEmpty, type Selection } from "../document/selection";
import type { Diagram } from "../document/types";
import { EDITING } from "../editor/commands";
import { plural } from "../ui/format";
import { deferred } from "../workspace/deferred";
import { useWorkspace } from "../workspace/store";
import { ModelDetails } from "./ModelDetails";

const NodeDetails = deferred(() => import("./NodeDetails"));

function describe(diagram: Diagram, { nodes, notes, arcs }: Selection): string {
  const [arc] = arcs;
  if (arc && nodes.length + notes.length + arcs.length === 1) {
    const [parent, child] = [titleOfId(diagram, arc.parent), titleOfId(diagram, arc.child)];
    if (arc.earlier) return `“${child}” depends on “${parent}” as it was one time step earlier.`;
    if (findNode(diagram, arc.child)?.kind !== "decision") {
      return `“${child}” depends on “${parent}”.`;
    }
    const source = findNode(diagram, arc.parent);
    const first = firstToSee(decisionsInOrder(diagram), arc.parent);
    return source && first && isSensor(source)
      ? `If “${parent}” is read, that is just before “${titleOfId(diagram, first.id)}”, and it is known when “${child}” is decided.`
      : `“${parent}” is known when “${child}” is decided.`;
  }
  const counts = Object.entries({ node: nodes, note: notes, arc: arcs }).flatMap(([noun, list]) =>
    list.length ? plural(list.length, noun) : [],
  );
  return `${counts.join(", ")} selected.`;
}

/** The details of the selected node; with nothing selected, of the model. */
export function Inspector() {
  const diagram = useWorkspace((state) => state.document);
  const selection = useWorkspace((state) => state.selection);
  const readOnly = useWorkspace((state) => state.readOnly);
  if (isEmpty(selection)) return <ModelDetails diagram={diagram} />;
  const { nodes, notes, arcs } = selection;
  const node = nodes.length + notes.length + arcs.length === 1 && findNode(diagram, nodes[0] ?? "");
  if (node) return <NodeDetails diagram={diagram} node={node} />;
  const commands = [...(nodes.length + notes.length ? [EDITING.duplicate] : []), EDITING.erase];
  return (
    <Stack gap="sm">
      <Text size="sm">{describe(diagram, selection)}</Text>
      <Group gap="xs">
        {!readOnly &&
          commands.map(({ label, icon: Icon, run }) => (
            <Button
              key={label}
              size="xs"
              variant="default"
              leftSection={<Icon size={14} />}
              onClick={run}
            >
              {label}
            </Button>
          ))}
      </Group>
    </Stack>
  );
}
