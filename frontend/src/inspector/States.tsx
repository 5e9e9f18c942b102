import { Box, Button, Group, Stack } from "@mantine/core";
import { useRef, useState } from "react";
import { flushSync } from "react-dom";
import { BeliefBar } from "../beliefs/BeliefCard";
import { useBars } from "../beliefs/bars";
import { stateLoss } from "../document/losses";
import {
  addState,
  moveState,
  type NodeWithStates,
  relabelState,
  removeState,
  renameState,
} from "../document/states";
import { CommitInput } from "../workspace/CommitInput";
import { edit, editOrThrow } from "../workspace/history";
import { Part } from "../workspace/Part";
import { editAsking } from "./editAsking";
import { RowControls } from "./RowControls";

/** A longer list would push the table out of sight, so the rest waits to be asked for. */
const FIRST_SHOWN = 8;

/** A node's states or options, each beside its bar, which is the keyboard's way to a finding. */
export function States({ node }: { node: NodeWithStates }) {
  const bars = useBars(node);
  const list = useRef<HTMLDivElement>(null);
  const [unfolded, setUnfolded] = useState<string>();
  const shown = unfolded === node.id ? bars : bars.slice(0, FIRST_SHOWN);
  const noun = node.kind === "decision" ? "Option" : "State";

  function add() {
    flushSync(() => {
      edit(`Add ${noun.toLowerCase()}`, (diagram) => addState(diagram, node));
      setUnfolded(node.id);
    });
    const field = list.current?.lastElementChild?.querySelector("input");
    field?.focus();
    field?.select();
  }

  function rename(index: number, name: string) {
    editOrThrow("Rename state", (diagram) => renameState(diagram, node, index, name));
  }

  function remove(index: number, title: string) {
    return editAsking({
      label: `Remove ${noun.toLowerCase()}`,
      question: `Remove “${title}”?`,
      loss: (diagram) => stateLoss(diagram, node, index),
      change: (diagram) => removeState(diagram, node, index),
    });
  }

  return (
    <Part title={`${noun}s`} add={{ label: `Add ${noun.toLowerCase()}`, run: add }}>
      <Stack gap={4} ref={list}>
        {shown.map((bar, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a row keeps the focus while it is renamed
          <Group key={index} gap={6} wrap="nowrap">
            <CommitInput
              flex={1}
              aria-label={`${noun} ${index + 1}`}
              value={bar.state}
              onCommit={(name) => rename(index, name)}
            />
            {node.state_labels && (
              <CommitInput
                flex={1}
                aria-label={`Label of ${bar.state}`}
                value={node.state_labels[index] || bar.state}
                onCommit={(label) =>
                  editOrThrow("Edit label", (diagram) => relabelState(diagram, node, index, label))
                }
              />
            )}
            <Box display="grid" w={124} h={24} fz="xs" bg="var(--af-page)" bdrs="sm">
              <BeliefBar node={node} bar={bar} />
            </Box>
            <RowControls
              name={bar.title}
              index={index}
              count={bars.length}
              onMove={(to) =>
                edit("Reorder states", (diagram) => moveState(diagram, node, index, to))
              }
              onRemove={() => remove(index, bar.title)}
            />
          </Group>
        ))}
      </Stack>
      {shown.length < bars.length && (
        <Button size="compact-xs" variant="subtle" onClick={() => setUnfolded(node.id)}>
          Show all {bars.length}
        </Button>
      )}
    </Part>
  );
}
