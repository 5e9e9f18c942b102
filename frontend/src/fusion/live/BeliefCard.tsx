import { Progress, ScrollArea, Select, Stack, Text } from "@mantine/core";
import { useMemo, useState } from "react";
import type { Schemas } from "../../api/types";
import { entry } from "../../document/framing";
import { BeliefChart } from "../../results/fusion/BeliefChart";
import { formatPercent, plural } from "../../ui/format";
import { usePalette } from "../../ui/palette";
import { Section } from "../../ui/Section";
import { type Run, type RunNode, stateLabel } from "./queries";

const MOST_STATES_WORDED = 6;

type Step = Schemas["RunStep"];

const chanceOf = ({ posteriors }: Step, node: RunNode, state: string) =>
  entry(entry(posteriors, node.id), state) ?? 0;

/** What is believed now about every hypothesis, and at each step about one node. */
export function BeliefCard({ run: { nodes, current }, ended }: { run: Run; ended: Step[] }) {
  const [id, setId] = useState<string | null>(null);
  const chance = nodes.filter(({ role }) => role !== "decision");
  const followed = chance.find((node) => (id ? node.id === id : node.hypothesis)) ?? chance[0];
  const history = useMemo(() => {
    if (!followed) return null;
    // Until a step that has just ended arrives, the open one would leave a gap.
    const steps = (ended.at(-1)?.number ?? 0) === current.number - 1 ? [...ended, current] : ended;
    return {
      title: followed.label,
      first: steps[0]?.number ?? 1,
      states: followed.states.map((state) => ({
        title: stateLabel(followed, state),
        chances: steps.map((step) => chanceOf(step, followed, state)),
      })),
    };
  }, [followed, ended, current]);
  return (
    <Section title="Belief">
      <ScrollArea.Autosize mah={260} type="auto" offsetScrollbars="present">
        <Stack gap="sm" role="list" aria-label="Belief now">
          {chance
            .filter((node) => node.hypothesis || node === followed)
            .map((node) => (
              <BeliefNow key={node.id} node={node} step={current} />
            ))}
        </Stack>
      </ScrollArea.Autosize>
      <Select
        size="xs"
        maw={260}
        label="Node to follow"
        searchable
        limit={200}
        allowDeselect={false}
        data={chance.map(({ id, label }) => ({ value: id, label }))}
        value={followed?.id}
        onChange={setId}
      />
      {history && <BeliefChart history={history} height={190} />}
    </Section>
  );
}

function BeliefNow({ node, step }: { node: RunNode; step: Step }) {
  const { series } = usePalette();
  const states = node.states.map((state, place) => ({
    state,
    share: chanceOf(step, node, state),
    color: series[place % series.length],
  }));
  const likeliest = states.toSorted((a, b) => b.share - a.share).slice(0, MOST_STATES_WORDED);
  const unworded = states.length - likeliest.length;
  return (
    <Stack gap={4} role="listitem">
      <Text size="sm" style={{ overflowWrap: "anywhere" }}>
        <b>{node.label}</b>:{" "}
        {likeliest
          .map(({ state, share }) => `${stateLabel(node, state)}\u00a0${formatPercent(share)}`)
          .join(" · ")}
        {unworded > 0 && ` · ${plural(unworded, "less likely state")}`}
      </Text>
      <Progress.Root size="sm" aria-hidden>
        {states.map(({ state, share, color }) => (
          <Progress.Section key={state} value={100 * share} color={color} withAria={false} />
        ))}
      </Progress.Root>
    </Stack>
  );
}
