import { Button, Group, Stack, Text } from "@mantine/core";
import { Plus, X } from "lucide-react";
import { useState } from "react";
import type { Schemas } from "../api/types";
import { OptionalNumber } from "../results/panel/fields";
import { formatNumber, plural } from "../ui/format";
import { IconButton } from "../ui/IconButton";
import type { Scale } from "./corrections";
import { type Choice, Pairing } from "./Pairing";

/** A state, and the number at which it begins. The lowest has no such number. */
interface Band {
  from?: number;
  state?: string;
}

function bandsOf(scale: Scale): Band[] {
  return scale.flatMap((state, place) => {
    const from = scale[place - 1];
    return typeof state === "string"
      ? { state, from: typeof from === "number" ? from : undefined }
      : [];
  });
}

const outOfOrder = (bands: Band[], place: number) =>
  place > 1 && Number(bands[place]?.from) <= Number(bands[place - 1]?.from);

/** The scale, once every band is filled in and they rise. */
function scaleOf(bands: Band[]): Scale | undefined {
  const parts = bands.flatMap(({ from, state }) => [from, state]).slice(1);
  const given = parts.filter((part) => part !== undefined);
  const rising = !bands.some((_, place) => outOfOrder(bands, place));
  return rising && given.length === parts.length ? given : undefined;
}

interface Props {
  column: string;
  measurements: Schemas["Measurements"];
  /** The node's states, by identity. */
  choices: Choice[];
  scale: Scale | undefined;
  onChange: (scale: Scale | undefined) => void;
}

/** Cuts a column of numbers into states. No order is assumed: "high" is often listed first. */
export function Thresholds({ column, measurements, choices, scale, onChange }: Props) {
  const [bands, setBands] = useState<Band[]>(() =>
    scale ? bandsOf(scale) : choices.map(() => ({})),
  );

  function change(next: Band[]) {
    setBands(next);
    onChange(scaleOf(next));
  }

  function choose(place: number, state: string | undefined) {
    const next = bands.with(place, { ...bands[place], state });
    const unused = choices.filter(({ value }) => !next.some((band) => band.state === value));
    // The last state that is left goes in the last place that is left.
    const last = unused.length === 1 && next.filter((band) => !band.state).length === 1;
    change(last ? next.map((band) => ({ ...band, state: band.state ?? unused[0]?.value })) : next);
  }

  return (
    <Stack gap={4} role="group" aria-label={`Thresholds of ${column}`}>
      {bands.map(({ from, state }, place) => (
        <Pairing
          // biome-ignore lint/suspicious/noArrayIndexKey: a band is known only by its place.
          key={place}
          label={`State of ${column} in range ${place + 1}`}
          choices={choices}
          chosen={state}
          onChoose={(state) => choose(place, state ?? undefined)}
        >
          {place === 0 ? (
            <Text size="xs">Lowest numbers</Text>
          ) : (
            <>
              <Text size="xs">From</Text>
              <OptionalNumber
                aria-label={`Threshold ${place} of ${column}`}
                miw={0}
                value={from}
                onChange={(from) => change(bands.with(place, { state, from }))}
              />
              {bands.length > 2 && (
                <IconButton
                  size="sm"
                  icon={X}
                  label={`Remove threshold ${place} of ${column}`}
                  onClick={() => change(bands.toSpliced(place, 1))}
                />
              )}
            </>
          )}
        </Pairing>
      ))}
      <Group gap="xs" justify="space-between" wrap="nowrap">
        {bands.some((_, place) => outOfOrder(bands, place)) ? (
          <Text size="xs" c="var(--af-bad)" role="alert">
            Each threshold must be above the one before it.
          </Text>
        ) : (
          <MeasurementsLine measurements={measurements} />
        )}
        <Button
          variant="subtle"
          size="compact-xs"
          flex="none"
          leftSection={<Plus size={12} />}
          onClick={() => change([...bands, {}])}
        >
          Threshold
        </Button>
      </Group>
    </Stack>
  );
}

export function MeasurementsLine({ measurements }: Pick<Props, "measurements">) {
  const { lowest, highest, rows } = measurements;
  const counts = Object.entries(rows).filter(([, count]) => count > 0);
  return (
    <Text size="xs" c="dimmed">
      Numbers from {formatNumber(lowest)} to {formatNumber(highest)}
      {counts.length > 0 && ": "}
      {counts.map(([state, count]) => `${state} in ${plural(count, "row")}`).join(", ")}
    </Text>
  );
}
