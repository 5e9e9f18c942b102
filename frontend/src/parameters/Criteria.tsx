import { Box, Group, NativeSelect } from "@mantine/core";
import { X } from "lucide-react";
import { readCell } from "../document/cells";
import { addCriterion, criteriaOf, removeCriterion, updateCriterion } from "../document/criteria";
import { type Criterion, type Diagram, EditError } from "../document/types";
import { FormulaInput } from "../tables/FormulaInput";
import { IconButton } from "../ui/IconButton";
import { CommitInput } from "../workspace/CommitInput";
import { edit, editOrThrow } from "../workspace/history";
import { Part } from "../workspace/Part";
import { useWorkspace } from "../workspace/store";

const SIGNS = [
  { value: "1", label: "Counts gains" },
  { value: "-1", label: "Counts costs" },
];

function CriterionRow({ criterion, index }: { criterion: Criterion; index: number }) {
  const readOnly = useWorkspace((state) => state.readOnly);
  const { id, unit, weight } = criterion;
  const change = (part: Partial<Criterion>) =>
    editOrThrow("Edit criterion", (diagram) => updateCriterion(diagram, index, part));
  return (
    <Group gap={6} align="flex-start" wrap="nowrap">
      <CommitInput
        flex={1}
        aria-label={`Criterion ${index + 1}`}
        value={id}
        onCommit={(id) => change({ id })}
      />
      <CommitInput
        w={72}
        aria-label={`Unit of ${id}`}
        placeholder="Unit"
        value={unit ?? ""}
        onCommit={(text) => change({ unit: text || undefined })}
      />
      {index === 0 ? (
        <NativeSelect
          w={140}
          size="xs"
          aria-label={`What ${id} counts`}
          disabled={readOnly}
          data={SIGNS}
          value={weight === -1 ? "-1" : "1"}
          onChange={({ target }) => change({ weight: Number(target.value) })}
        />
      ) : (
        <FormulaInput
          w={140}
          aria-label={`Weight of ${id}`}
          placeholder="Money per unit"
          words={`weight of ${id}`}
          value={weight}
          place={{ field: `criteria.${index}.weight` }}
          read={(text) => (text ? readCell("The weight", text) : undefined)}
          put={(diagram, weight) => updateCriterion(diagram, index, { weight })}
        />
      )}
      <Box w={28}>
        {!readOnly && index > 0 && (
          <IconButton
            label={`Remove ${id}`}
            icon={X}
            onClick={() => edit("Remove criterion", (diagram) => removeCriterion(diagram, index))}
          />
        )}
      </Box>
    </Group>
  );
}

export function Criteria({ diagram }: { diagram: Diagram }) {
  const criteria = criteriaOf(diagram);
  return (
    <Part
      title="Criteria"
      hint={
        criteria.length > 0
          ? "The first is money, and pays for the sensors. A weight is what one unit of another is worth in that money; leave it blank if there is no such rate."
          : "Keep kinds of payoff apart, such as costs and QALYs."
      }
      add={{ label: "Add criterion", run: () => edit("Add criterion", addCriterion) }}
    >
      {criteria.map((criterion, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a row keeps the focus while it is renamed
        <CriterionRow key={index} criterion={criterion} index={index} />
      ))}
    </Part>
  );
}

function readTolerance(text: string) {
  const tolerance = text ? readCell("The risk tolerance", text) : undefined;
  if (typeof tolerance !== "number" || tolerance > 0) return tolerance;
  throw new EditError("Give a risk tolerance above 0, or leave it blank to be risk neutral.");
}

export function RiskTolerance({ diagram }: { diagram: Diagram }) {
  return (
    <Part
      title="Risk tolerance"
      hint="About the largest sum for which you would take an even chance of winning it or losing half of it. With one, values are certain equivalents."
    >
      <FormulaInput
        w={190}
        aria-label="Risk tolerance"
        placeholder="Blank if risk neutral"
        words="risk tolerance"
        value={diagram.risk_tolerance}
        place={{ field: "risk_tolerance" }}
        read={readTolerance}
        put={(now, risk_tolerance) => ({ ...now, risk_tolerance })}
      />
    </Part>
  );
}
