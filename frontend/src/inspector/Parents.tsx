import { Anchor, Group, Select } from "@mantine/core";
import { setParents } from "../document/arcs";
import { asOptions, earlierParents, moved, titleOfId } from "../document/lookup";
import { NOTHING } from "../document/selection";
import { connect, erase } from "../editor/actions";
import { reveal } from "../editor/store";
import { edit } from "../workspace/history";
import { Part } from "../workspace/Part";
import { useWorkspace } from "../workspace/store";
import type { NodeProps } from "./NodeDetails";
import { RowControls } from "./RowControls";

/** The keyboard's way to draw an arc. */
export function ParentPicker({ diagram, node, earlier }: NodeProps & { earlier: boolean }) {
  if (useWorkspace((state) => state.readOnly)) return null;
  const taken = new Set(earlier ? earlierParents(node) : [node.id, ...node.parents]);
  const label = earlier ? "Add an earlier parent" : "Add a parent";
  return (
    <Select
      size="xs"
      w={190}
      aria-label={label}
      placeholder={label}
      searchable
      openOnFocus={false}
      selectFirstOptionOnChange
      limit={100}
      nothingFoundMessage="No such node"
      data={asOptions(diagram.nodes.filter(({ id, kind }) => kind !== "utility" && !taken.has(id)))}
      value={null}
      onChange={(parent) => parent !== null && connect({ parent, child: node.id, earlier })}
    />
  );
}

export function ParentList({ diagram, node, earlier }: NodeProps & { earlier: boolean }) {
  const parents = earlier ? earlierParents(node) : node.parents;
  const reorder = (order: string[]) =>
    edit("Reorder parents", (now) =>
      earlier ? setParents(now, node, node.parents, order) : setParents(now, node, order),
    );
  return parents.map((parent, index) => (
    <Group key={parent} gap={6} wrap="nowrap" justify="space-between">
      <Anchor component="button" size="sm" truncate onClick={() => reveal(parent)}>
        {titleOfId(diagram, parent)}
      </Anchor>
      <RowControls
        name={`the ${earlier ? "earlier " : ""}parent ${titleOfId(diagram, parent)}`}
        index={index}
        count={parents.length}
        onMove={(to) => reorder(moved(parents, index, to))}
        onRemove={() => erase({ ...NOTHING, arcs: [{ parent, child: node.id, earlier }] })}
      />
    </Group>
  ));
}

export function Parents(props: NodeProps) {
  return (
    <Part
      title={props.node.kind === "decision" ? "Known when deciding" : "Depends on"}
      aside={<ParentPicker {...props} earlier={false} />}
    >
      <ParentList {...props} earlier={false} />
    </Part>
  );
}
