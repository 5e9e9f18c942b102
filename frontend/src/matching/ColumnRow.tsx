import { Stack, Text } from "@mantine/core";
import { ChevronDown, ChevronRight } from "lucide-react";
import { useState } from "react";
import type { Schemas } from "../api/types";
import { identityOf, identityOfState } from "../document/identity";
import { asOptions, findNode, statesOf, titleOfState } from "../document/lookup";
import { IconButton } from "../ui/IconButton";
import { useWorkspace } from "../workspace";
import { type Correction, type Corrections, corrected, correctionOf } from "./corrections";
import { Pairing, ValuePairings } from "./Pairing";
import { MeasurementsLine, Thresholds } from "./Thresholds";

export interface Correcting {
  corrections: Corrections;
  onChange: (corrections: Corrections) => void;
}

export const hasUnsettledValues = ({ values, measurements }: Schemas["ColumnMatch"]) =>
  Boolean(measurements?.unplaced) || values.some(({ status }) => status === "unknown");

/** A column with its node, and below it the states of its values. */
export function ColumnRow(props: Correcting & { column: Schemas["ColumnMatch"] }) {
  const { column, corrections, onChange } = props;
  const { column: heading, measurements } = column;
  const document = useWorkspace((state) => state.document);
  const [expanded, setExpanded] = useState<boolean>();
  const [troubled, setTroubled] = useState(false);
  // Once a value has needed settling the list stays, so that it does not vanish under the hand.
  if (!troubled && hasUnsettledValues(column)) setTroubled(true);
  const node = column.node === null ? undefined : findNode(document, column.node);
  const open = (expanded ?? troubled) && node !== undefined;
  const states = statesOf(node).map((value) => ({
    value,
    label: titleOfState(node, value) ?? value,
  }));
  const scale = correctionOf(corrections, heading)?.scale;

  function correct(id: string | null, change?: Omit<Correction, "node">) {
    onChange(corrected(corrections, heading, { node: id && identityOf(document, id), ...change }));
  }

  return (
    <>
      <Pairing
        label={`Node of column ${heading}`}
        choices={asOptions(document.nodes.filter(({ kind }) => kind !== "utility"))}
        chosen={column.status === "unknown" ? undefined : column.node}
        none="Leave out"
        onChoose={correct}
      >
        <IconButton
          size="sm"
          label={`Values of ${heading}`}
          icon={open ? ChevronDown : ChevronRight}
          aria-expanded={open}
          style={{ visibility: node ? undefined : "hidden" }}
          onClick={() => setExpanded(!open)}
        />
        <Text size="sm" truncate title={heading}>
          {heading}
        </Text>
      </Pairing>
      {open && (
        <Stack gap={4} mb={4} pl={26}>
          {measurements &&
            (measurements.unplaced > 0 || scale || troubled ? (
              <Thresholds
                key={identityOf(document, node.id)}
                column={heading}
                measurements={measurements}
                choices={states.map((one) => ({ ...one, value: identityOfState(node, one.value) }))}
                scale={scale}
                onChange={(scale) => correct(node.id, { scale })}
              />
            ) : (
              <MeasurementsLine measurements={measurements} />
            ))}
          <ValuePairings
            column={column}
            choices={states}
            none="Missing"
            onChoose={(value, state) =>
              correct(node.id, { values: { [value]: state && identityOfState(node, state) } })
            }
          />
        </Stack>
      )}
    </>
  );
}
