import { Button, Group, Select } from "@mantine/core";
import { useState } from "react";
import { FindingInput } from "../../beliefs/FindingInput";
import type { Finding } from "../../document/framing";
import { type RunNode, stateLabel } from "./queries";

const MOST_BUTTONS = 5;

interface Props {
  node: RunNode;
  prominent?: boolean;
  disabled: boolean;
  onRead: (finding: Finding | null) => void;
}

/** Enters what a sensor showed, or that it showed nothing. */
export function StateButtons({ node, prominent, disabled, onRead }: Props) {
  const size = prominent ? "sm" : "compact-xs";
  const quiet = { size, variant: "subtle", color: "gray", fw: 400, disabled };
  const [unsure, setUnsure] = useState(false);
  const options = node.states.map((value) => ({ value, label: stateLabel(node, value) }));
  return (
    <Group gap={prominent ? "xs" : 4} role="group" aria-label={`Result of ${node.label}`}>
      {node.numeric || unsure ? (
        <FindingInput
          key={node.id}
          deliberate
          autoFocus={unsure}
          size={prominent ? "sm" : "xs"}
          w={prominent ? 220 : 132}
          aria-label={unsure ? `Likelihoods of ${node.label}` : node.label}
          placeholder={
            unsure ? node.state_labels.join(" : ") : `${node.unit || "Number"}, then Enter`
          }
          states={node.states}
          disabled={disabled}
          onEnter={(finding) => finding !== null && onRead(finding)}
        />
      ) : options.length > MOST_BUTTONS ? (
        <Select
          size="xs"
          aria-label={node.label}
          placeholder="Result"
          searchable
          limit={200}
          data={options}
          value={null}
          disabled={disabled}
          onChange={(state) => state && onRead(state)}
        />
      ) : (
        options.map(({ value, label }) => (
          <Button
            key={value}
            size={size}
            variant={prominent ? "filled" : "default"}
            fw={prominent ? undefined : 400}
            disabled={disabled}
            onClick={() => onRead(value)}
          >
            {label}
          </Button>
        ))
      )}
      {!node.numeric && node.role !== "sensor" && !prominent && (
        <Button
          {...quiet}
          title="Say how likely what you saw is in each state, as in 4 : 1"
          onClick={() => setUnsure(!unsure)}
        >
          {unsure ? "Certain" : "Uncertain"}
        </Button>
      )}
      {(prominent || node.role === "sensor") && (
        <Button {...quiet} onClick={() => onRead(null)}>
          No reading
        </Button>
      )}
    </Group>
  );
}
