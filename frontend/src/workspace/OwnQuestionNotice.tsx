import { Alert, Button, Group, Text } from "@mantine/core";
import { asksOwnQuestion, dropOwnQuestion, setQuestion } from "./question";
import { useWorkspace } from "./store";

/** Says that the question on the screen is not the one saved with the model. */
export function OwnQuestionNotice() {
  const own = useWorkspace(asksOwnQuestion);
  const readOnly = useWorkspace((state) => state.readOnly);
  if (!own) return null;
  return (
    <Alert p="xs" role="status">
      <Group gap="xs">
        <Text size="xs" w="100%">
          This question is your own. It is kept in this browser, and not with the model.
        </Text>
        {!readOnly && (
          <Button size="compact-xs" onClick={() => setQuestion({}, "Save the question")}>
            Save with the model
          </Button>
        )}
        <Button variant="default" size="compact-xs" onClick={dropOwnQuestion}>
          Use the model's
        </Button>
      </Group>
    </Alert>
  );
}
