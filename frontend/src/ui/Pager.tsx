import { Group, Pagination, Text } from "@mantine/core";
import { useEffect } from "react";
import { formatNumber } from "./format";

interface Props {
  /** From 1. */
  page: number;
  size: number;
  count: number;
  onChange: (page: number) => void;
}

/** Moves through a long list, and shows nothing for one that fits a page. */
export function Pager({ page, size, count, onChange }: Props) {
  const total = Math.max(1, Math.ceil(count / size));
  useEffect(() => {
    if (page > total) onChange(total);
  }, [page, total, onChange]);
  if (total === 1) return null;
  const [first, last] = [(page - 1) * size + 1, Math.min(page * size, count)];
  return (
    <Group justify="space-between">
      <Text size="sm" c="dimmed">
        {formatNumber(first)}–{formatNumber(last)} of {formatNumber(count)}
      </Text>
      <Pagination
        data-repeatable
        size="sm"
        value={page}
        total={total}
        onChange={onChange}
        getControlProps={(control) => ({ "aria-label": `Go to the ${control} page` })}
      />
    </Group>
  );
}
