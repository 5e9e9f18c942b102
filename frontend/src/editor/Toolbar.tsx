import { ActionIcon, Anchor, Button, Divider, Tooltip } from "@mantine/core";
import { useViewportStore } from "@xyflow/react";
import { useMemo } from "react";
import { isCrowded } from "../drawing/layout/spacing";
import { useWorkspace } from "../workspace/store";
import { makeRoom } from "./actions";
import classes from "./Canvas.module.css";
import { type Command, EDITING, placedBy, TOOLS, VIEWING } from "./commands";
import { spell } from "./keys";
import { focusCanvas, useEditor } from "./store";

interface ButtonProps {
  command: Command;
  pressed?: boolean;
  small?: boolean;
}

function runOnCanvas(command: Command) {
  focusCanvas();
  command.run();
}

function CommandButton({ command, pressed, small }: ButtonProps) {
  const readOnly = useWorkspace((state) => state.readOnly);
  const { label, keys, icon: Icon, edits } = command;
  if (edits && readOnly) return null;
  return (
    <Tooltip label={`${label} (${spell(keys[0])})`} position={small ? "top" : "bottom"}>
      <ActionIcon
        size={small ? 26 : 32}
        variant="subtle"
        color="gray"
        c={pressed ? "var(--af-accent)" : undefined}
        bg={pressed ? "var(--af-accent-fill)" : undefined}
        aria-label={label}
        aria-pressed={pressed}
        onClick={() => runOnCanvas(command)}
      >
        {Icon && <Icon size={small ? 15 : 17} />}
      </ActionIcon>
    </Tooltip>
  );
}

const DIVIDER = <Divider orientation="vertical" m={4} />;

export function Toolbar() {
  const inHand = useEditor((editor) => editor.tool);
  const keepTool = useEditor((editor) => editor.keepTool);
  const showBeliefs = useEditor((editor) => editor.showBeliefs);
  const readOnly = useWorkspace((state) => state.readOnly);
  const { addSensor } = EDITING;
  return (
    <div className={classes.bar} role="toolbar" aria-label="Tools">
      {TOOLS.map((command) => (
        <CommandButton key={command.tool} command={command} pressed={command.tool === inHand} />
      ))}
      <CommandButton command={EDITING.keepTool} pressed={keepTool} />
      {DIVIDER}
      {!readOnly && (
        <Tooltip
          label={`Measure the selected node (${spell(addSensor.keys[0])})`}
          position="bottom"
        >
          <Button
            size="compact-sm"
            h={32}
            fz={13}
            variant="subtle"
            color="teal"
            c="var(--af-sensor)"
            leftSection={<addSensor.icon size={17} />}
            onClick={() => runOnCanvas(addSensor)}
          >
            {addSensor.label}
          </Button>
        </Tooltip>
      )}
      {!readOnly && DIVIDER}
      <CommandButton command={VIEWING.beliefs} pressed={showBeliefs} />
      <CommandButton command={EDITING.layOut} />
      <CommandButton command={VIEWING.find} />
    </div>
  );
}

/** One line on how to use the tool in hand, or on how to uncover the bars. */
export function Hint() {
  const tool = useEditor((editor) => editor.tool);
  const showBeliefs = useEditor((editor) => editor.showBeliefs);
  const nodes = useWorkspace((state) => (state.readOnly ? null : state.document.nodes));
  const crowded = useMemo(() => showBeliefs && nodes && isCrowded(nodes), [showBeliefs, nodes]);
  let hint = null;
  if (placedBy(tool)) hint = "Click where it should go, or press Enter.";
  else if (tool === "arc") hint = "Drag from the cause to its effect.";
  else if (tool === "time arc") {
    hint = "Drag to what the node affects one step later. Click a node twice if that is itself.";
  } else if (crowded) {
    hint = (
      <>
        Some nodes overlap.{" "}
        <Anchor component="button" inherit underline="always" onClick={makeRoom}>
          Make room
        </Anchor>
      </>
    );
  }
  return hint && <div className={classes.hint}>{hint}</div>;
}

export function ViewControls() {
  const showMap = useEditor((editor) => editor.showMap);
  const percent = useViewportStore(({ transform }) => Math.round(100 * transform[2]));
  return (
    <div
      className={classes.bar}
      style={{ flex: "none", marginLeft: "auto" }}
      role="toolbar"
      aria-label="View"
    >
      <div style={{ display: "contents" }} data-repeatable>
        <CommandButton small command={VIEWING.zoomOut} />
        <Tooltip label={VIEWING.naturalSize.label}>
          <Button
            size="compact-xs"
            w={46}
            px={0}
            fw={500}
            variant="subtle"
            color="gray"
            onClick={() => runOnCanvas(VIEWING.naturalSize)}
          >
            {percent}%
          </Button>
        </Tooltip>
        <CommandButton small command={VIEWING.zoomIn} />
      </div>
      <CommandButton small command={VIEWING.fitAll} />
      <CommandButton small command={VIEWING.map} pressed={showMap} />
      <CommandButton small command={VIEWING.help} />
    </div>
  );
}
