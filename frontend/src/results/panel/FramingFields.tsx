import { Group, NativeSelect, Select, Stack } from "@mantine/core";
import { useMemo } from "react";
import { Findings } from "../../beliefs/Findings";
import { decisionsInOrder } from "../../document/arcs";
import { asksFraming, needsTarget, type Question } from "../../document/framing";
import { asOptions, hasDecision } from "../../document/lookup";
import { readField } from "../../document/numbers";
import { EditError } from "../../document/types";
import { questionOf, setQuestion } from "../../workspace/question";
import { useWorkspace } from "../../workspace/store";
import { OptionField } from "./OptionField";

export function readStakes(text: string): number | null {
  if (!text.trim()) return null;
  const stakes = readField("The worth", text, 0);
  if (stakes === 0)
    throw new EditError("The worth is 0. Give an amount above 0, or leave it blank.");
  return stakes;
}

/** Which of several decisions the readings arrive in time for, where no arc says so. */
export function BeforeField({ size }: { size?: "xs" }) {
  const document = useWorkspace((state) => state.document);
  const { before } = useWorkspace(questionOf);
  const decisions = useMemo(() => asOptions(decisionsInOrder(document)), [document]);
  return (
    <NativeSelect
      size={size}
      label="Read sensors before"
      title="A sensor with an arc into a decision is read just before that decision instead."
      data={decisions.map(({ value, label }, index) => ({
        value: index ? value : "",
        label: `Decision ${index + 1}: ${label}`,
      }))}
      value={before === decisions[0]?.value ? "" : (before ?? "")}
      onChange={({ target }) => setQuestion({ before: target.value || null })}
    />
  );
}

/** What sensors are valued for: the question's objective, target, stakes and findings. */
export function FramingFields() {
  const document = useWorkspace((state) => state.document);
  const question = useWorkspace(questionOf);
  const targeted = needsTarget(document, question);
  return (
    <Stack gap="xs">
      <Group gap="xs" align="flex-start" grow>
        <NativeSelect
          size="xs"
          label="Value"
          value={question.objective}
          data={[
            {
              value: "decision",
              label: hasDecision(document) ? "Better decisions" : "Right answers",
            },
            { value: "information", label: "Information" },
          ]}
          onChange={({ target }) =>
            setQuestion({ objective: target.value as Question["objective"] })
          }
        />
        {targeted && (
          <Select
            size="xs"
            label="Target"
            placeholder="Choose a node"
            searchable
            limit={200}
            allowDeselect={false}
            data={asOptions(document.nodes.filter(({ kind }) => kind === "chance"))}
            value={question.target}
            onChange={(target) => setQuestion({ target })}
          />
        )}
        {targeted && (
          <OptionField
            allowZero={false}
            label={question.objective === "information" ? "Worth of a bit" : "Worth if right"}
            placeholder="Not in money"
            value={question.stakes}
            onChange={(stakes) => setQuestion({ stakes: stakes ?? null })}
          />
        )}
        {!targeted && asksFraming(document) && <BeforeField size="xs" />}
      </Group>
      <Findings />
    </Stack>
  );
}
