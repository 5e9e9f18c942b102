import { Progress, Stack, Text } from "@mantine/core";
import { STATES } from "../jobs/StateBadge";
import { formatNumber, plural } from "../ui/format";
import type { Experiment } from "./types";

const ORDER = ["done", "failed", "cancelled", "running", "queued"] as const;

export function BatchProgress({ counts, size }: Pick<Experiment, "counts" | "size">) {
  const states = ORDER.map((state) => ({
    words: state as string,
    count: counts[state],
    color: STATES[state].color,
  }));
  // A model takes its jobs with it. They are over too, and must not look as if they were waiting.
  const erased = size - states.reduce((sum, { count }) => sum + count, 0);
  const parts = [
    { words: "erased with their model", count: erased, color: "gray" },
    ...states,
  ].filter(({ count }) => count > 0);
  return (
    <Stack gap={4}>
      <Progress.Root size="sm" aria-hidden>
        {parts.map(({ words, count, color }) => (
          <Progress.Section
            key={words}
            value={words === "queued" ? 0 : (100 * count) / size}
            color={`${color}.6`}
            withAria={false}
          />
        ))}
      </Progress.Root>
      <Text size="xs" c="dimmed">
        {plural(size, "job")}:{" "}
        {parts.map(({ words, count }) => `${formatNumber(count)} ${words}`).join(", ")}
      </Text>
    </Stack>
  );
}
