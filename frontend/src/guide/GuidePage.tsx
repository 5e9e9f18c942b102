import {
  Button,
  Card,
  Center,
  Group,
  SimpleGrid,
  Stack,
  Stepper,
  Text,
  TextInput,
  Title,
} from "@mantine/core";
import { useSessionStorage } from "@mantine/hooks";
import { useRef, useState } from "react";
import { useLocation } from "wouter";
import { type Document, refusalOf } from "../document/types";
import { DiagramSvg } from "../drawing/DiagramSvg";
import { useCreateModel } from "../library/createModel";
import { Page } from "../ui/Page";
import { checkStep, finished, OUTLINE, partsOf } from "./outline";
import { Actions, Hypothesis, Payoffs, Sensors } from "./steps";

const STEPS = [
  {
    label: "Hypothesis",
    question: "What are you unsure about?",
    hint: "A fault, a disease, an intruder: the thing that you would like to know before you act.",
    Fields: Hypothesis,
  },
  {
    label: "Actions",
    question: "What can you do about it?",
    hint: "A reading is worth something only if it can change what you do. Include doing nothing.",
    Fields: Actions,
  },
  {
    label: "Payoffs",
    question: "What is each action worth?",
    hint: "A row for each true state and a column for each action, in the money that sensors cost. A loss is negative.",
    Fields: Payoffs,
  },
  {
    label: "Sensors",
    question: "What could you measure first?",
    hint: "Each test or sensor with its cost and its accuracy.",
    Fields: Sensors,
  },
] as const;

export default function GuidePage() {
  const [{ diagram, step }, setProgress, forget] = useSessionStorage({
    key: "activefusion.guide",
    defaultValue: { diagram: OUTLINE, step: 0 },
    getInitialValueInEffect: false,
  });
  const [refusal, setRefusal] = useState<string | null>(null);
  const heading = useRef<HTMLHeadingElement>(null);
  const creation = useCreateModel();
  const [, navigate] = useLocation();
  const { question, hint, Fields } = STEPS[step] ?? STEPS[0];
  const { hypothesis, decision, payoff, sensors } = partsOf(diagram);
  const last = step === STEPS.length - 1;

  function goTo(next: number) {
    const refused = next > step ? refusalOf(() => checkStep(diagram, step)) : null;
    setRefusal(refused);
    if (refused) return;
    setProgress({ diagram, step: next });
    heading.current?.focus();
  }

  function create(document: Document, query: string) {
    creation.mutate(document, {
      onSuccess({ id }) {
        forget();
        navigate(`/models/${id}${query}`, { replace: true });
      },
    });
  }

  const finish = () => create(finished(diagram), sensors.length ? "?solve" : "");

  return (
    <Page
      title="New model"
      description="Four questions, and the diagram draws itself. You can change everything afterwards."
      actions={
        <Button variant="default" onClick={() => create({ name: "", nodes: [] }, "")}>
          Start from a blank page
        </Button>
      }
    >
      <SimpleGrid cols={{ base: 1, md: 2 }} spacing="lg">
        <Card padding="lg" pb="xs" mih={480} style={{ overflow: "visible" }}>
          <Stack gap="md" flex={1}>
            <Stepper
              size="xs"
              iconSize={26}
              active={step}
              onStepClick={goTo}
              allowNextStepsSelect={false}
            >
              {STEPS.map(({ label }) => (
                <Stepper.Step key={label} label={label} />
              ))}
            </Stepper>
            <div>
              <Title order={2} ref={heading} tabIndex={-1} style={{ outline: "none" }}>
                {question}
              </Title>
              <Text size="sm" c="dimmed">
                {hint}
              </Text>
            </div>
            <Fields
              diagram={diagram}
              onChange={(changed) => {
                setProgress({ diagram: changed, step });
                setRefusal(null);
              }}
            />
            {/* The way on stays in sight below a long list of sensors. */}
            <Group
              gap="xs"
              mt="auto"
              wrap="nowrap"
              pos="sticky"
              bottom={0}
              py="xs"
              bg="var(--af-surface)"
            >
              {last ? (
                <TextInput
                  flex={1}
                  aria-label="Model name"
                  placeholder="A name for the model"
                  value={diagram.name}
                  onChange={({ target }) =>
                    setProgress({ diagram: { ...diagram, name: target.value }, step })
                  }
                />
              ) : (
                <Text role="alert" size="sm" c="var(--af-bad)" flex={1}>
                  {refusal}
                </Text>
              )}
              {step > 0 && (
                <Button variant="default" onClick={() => goTo(step - 1)}>
                  Back
                </Button>
              )}
              <Button loading={creation.isPending} onClick={last ? finish : () => goTo(step + 1)}>
                {last ? "Create the model" : "Next"}
              </Button>
            </Group>
          </Stack>
        </Card>
        <Card bg="var(--af-canvas)" padding="xs">
          <Center flex={1}>
            <DiagramSvg
              document={diagram}
              highlighted={[hypothesis, decision, payoff].slice(step, step + 1).map(({ id }) => id)}
              style={{ maxHeight: 460 }}
            />
          </Center>
        </Card>
      </SimpleGrid>
    </Page>
  );
}
