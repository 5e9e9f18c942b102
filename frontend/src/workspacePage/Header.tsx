import { Badge, Button, Group, Text, Tooltip, VisuallyHidden } from "@mantine/core";
import { Check, CloudOff, Eye, LoaderCircle, Play, Redo2, Undo2 } from "lucide-react";
import { spell } from "../editor/keys";
import { IconButton } from "../ui/IconButton";
import { usePageTitle } from "../ui/Page";
import { useSaving } from "../workspace/autosave";
import { CommitInput } from "../workspace/CommitInput";
import { editOrThrow, redo, undo } from "../workspace/history";
import { UNTITLED } from "../workspace/modelServer";
import { requestSolve, useWorkspace } from "../workspace/store";
import { headerItems } from "./registry";
import classes from "./Workspace.module.css";

function SaveStatus() {
  const unsaved = useWorkspace((state) => state.unsaved);
  const trouble = useSaving((state) => state.trouble);
  const [Icon, text] = !unsaved
    ? [Check, "Saved"]
    : trouble
      ? [CloudOff, trouble.kind === "offline" ? "Offline" : "Not saved"]
      : [LoaderCircle, "Saving…"];
  return (
    <Group gap={4} c="dimmed" role="status" aria-live="off" aria-label="Saving">
      <Icon size={14} />
      <Text size="xs">{text}</Text>
    </Group>
  );
}

function UndoButtons() {
  const last = useWorkspace((state) => state.past.at(-1)?.label);
  const next = useWorkspace((state) => state.future.at(-1)?.label);
  const steps = [
    { verb: "Undo", step: last, icon: Undo2, run: undo },
    { verb: "Redo", step: next, icon: Redo2, run: redo },
  ];
  return (
    <Group gap={2} data-repeatable>
      {steps.map(({ verb, step, icon, run }) => (
        <IconButton
          key={verb}
          label={step ? `${verb}: ${step}` : verb}
          icon={icon}
          disabled={!step}
          bg={step ? undefined : "transparent"}
          onClick={run}
        />
      ))}
    </Group>
  );
}

export function Header() {
  const name = useWorkspace((state) => state.document.name);
  const readOnly = useWorkspace((state) => state.readOnly);
  usePageTitle(name || UNTITLED);
  return (
    <div className={classes.header}>
      <VisuallyHidden component="h1">{name || UNTITLED}</VisuallyHidden>
      <CommitInput
        className={classes.name}
        variant="unstyled"
        size="sm"
        aria-label="Model name"
        placeholder={UNTITLED}
        value={name}
        onCommit={(name) => editOrThrow("Rename model", (diagram) => ({ ...diagram, name }))}
      />
      {readOnly ? (
        <Badge color="gray" leftSection={<Eye size={12} />}>
          View only
        </Badge>
      ) : (
        <SaveStatus />
      )}
      <Group gap={8} ml="auto" wrap="nowrap">
        {!readOnly && <UndoButtons />}
        {headerItems.map(({ id, component: Item }) => (
          <Item key={id} />
        ))}
        <Tooltip label={`Rank the sensor sets (${spell("mod+enter")})`}>
          <Button size="xs" px="md" leftSection={<Play size={14} />} onClick={requestSolve}>
            Solve
          </Button>
        </Tooltip>
      </Group>
    </div>
  );
}
