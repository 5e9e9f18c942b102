import { Button, Card, Group, Stack, Text, ThemeIcon, Title } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Check, CircleHelp, Download } from "lucide-react";
import { formatNumber, formatPercent, plural } from "../ui/format";
import { IconButton } from "../ui/IconButton";
import type { Asking } from "./asking";
import classes from "./locate.module.css";
import { type Cluster, downloadQuery, type Search } from "./searches";

type Props = { search: Search; asking: Asking };

/** Longer names, such as ranges of longitude and latitude, take two lines. */
const LONG_NAME = 28;

/** The clusters to ask about now, each a button; or the outcome, once there is one. */
export function QueryCard({ search, asking }: Props) {
  const { summary } = search.state;
  const save = useMutation({ mutationFn: () => downloadQuery(search) });
  if (asking.finished) return <Outcome {...{ search, asking }} />;
  const { yesOrNo, ticked, locked } = asking;
  const question = yesOrNo
    ? "Which clusters say yes?"
    : search.options.goal === "one"
      ? "Which cluster holds the item?"
      : "Which cluster responds?";
  return (
    <Card component="section" aria-label="Query" padding="sm">
      <Group justify="space-between" mb="xs" wrap="nowrap">
        <Title order={2} size="h4" aria-live="polite">
          Query {summary.queries + 1}: {question}
        </Title>
        <IconButton
          label="Download the items of these clusters"
          icon={Download}
          loading={save.isPending}
          onClick={() => save.mutate()}
        />
      </Group>
      <Stack gap={4}>
        {asking.clusters.map((cluster, index) => (
          <button
            // biome-ignore lint/suspicious/noArrayIndexKey: focus stays on a slot as queries change.
            key={index}
            type="button"
            className={classes.choice}
            title={cluster.name}
            aria-disabled={locked}
            aria-pressed={yesOrNo ? ticked.includes(index) : undefined}
            data-lit={asking.pointed === index || undefined}
            onPointerEnter={() => asking.point(index)}
            onPointerLeave={() => asking.point(undefined)}
            onFocus={() => asking.point(index)}
            onBlur={() => asking.point(undefined)}
            onClick={() => asking.pick(index)}
          >
            <span className={classes.number}>{index + 1}</span>
            <Text
              span
              size={cluster.name.length > LONG_NAME ? "xs" : "sm"}
              lh={1.2}
              flex={1}
              lineClamp={2}
            >
              {cluster.name}
            </Text>
            {ticked.includes(index) && <Check size={16} />}
            <Text span size="xs" c="dimmed" flex="none">
              {details(cluster, search)}
            </Text>
          </button>
        ))}
        <Button
          mt={4}
          variant={ticked.length ? "filled" : "default"}
          disabled={locked}
          onClick={() => asking.send(ticked)}
        >
          {ticked.length ? `Send ${plural(ticked.length, "yes", "yeses")}` : "None of these"}
        </Button>
      </Stack>
    </Card>
  );
}

function details({ size, cost, probability }: Cluster, { options }: Search): string {
  const belief =
    options.response === "noisy_or"
      ? `${formatNumber(probability, 2)} expected`
      : formatPercent(probability, 0);
  const parts = [
    size > 1 && plural(size, "item"),
    cost != null && `costs ${formatNumber(cost, 3)}`,
  ];
  return [...parts, belief].filter(Boolean).join(" · ");
}

function Outcome({ search, asking }: Props) {
  const { ranking, queries, measure, cost, undecided } = search.state.summary;
  const found =
    measure === "weight"
      ? ranking.slice(0, undecided ? 3 : 1)
      : ranking.filter((i) => i.value >= 0.5);
  const leading = undecided ? "No clear leader" : "Heaviest item";
  const title = measure === "weight" ? leading : found.length ? "Found" : "Nothing found";
  const clear = found.length > 0 && !undecided;
  return (
    <Card component="section" aria-label="Outcome" padding="lg" role="status">
      <Stack gap="xs" align="center" ta="center" my="auto">
        <ThemeIcon color={clear ? "green" : "gray"} variant="light" size="xl" radius="xl">
          {clear ? <Check /> : <CircleHelp />}
        </ThemeIcon>
        <Title order={2} size="h4">
          {title} after {plural(queries, "query", "queries")}
          {cost != null && `, costing ${formatNumber(cost)}`}
        </Title>
        {found.map(({ id, place, value }) => (
          <div key={id} style={{ overflowWrap: "anywhere" }}>
            <Text size="xl" fw={700}>
              {id}
            </Text>
            <Text size="sm" c="dimmed">
              {place && `${place} · `}
              {measure === "weight" ? "estimated weight" : measure} {formatPercent(value)}
            </Text>
          </div>
        ))}
        {search.role !== "viewer" && (
          <Button variant="subtle" size="xs" onClick={asking.goOn}>
            Keep asking, to be surer
          </Button>
        )}
      </Stack>
    </Card>
  );
}
