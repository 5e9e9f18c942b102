import { Button, Group, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { useState } from "react";
import { api, byId, ok } from "../api/client";
import { LIBRARY, type ListedModel } from "../api/library";
import { pageOrFirst } from "../api/paging";
import { useChange } from "../api/useChange";
import { confirm } from "../ui/confirm";
import { formatAgo } from "../ui/format";
import { Pager } from "../ui/Pager";
import { Empty, Loaded } from "../ui/states";
import { Tile, Tiles } from "./Tile";

const PAGE_SIZE = 24;
const PROMISE = "Deleted models stay here until you erase them, and nobody else can open them.";

export function Bin() {
  const [page, setPage] = useState(1);
  const binned = useQuery({
    queryKey: [LIBRARY, "bin", page],
    queryFn: () =>
      pageOrFirst(page, (page) =>
        ok(api.GET("/api/bin/", { params: { query: { page, page_size: PAGE_SIZE } } })),
      ),
  });
  const restore = useChange(LIBRARY, (id: string) =>
    ok(api.POST("/api/bin/{id}/restore/", byId(id))),
  );
  const erase = useChange(LIBRARY, async ({ id, name }: ListedModel) => {
    const message = "Its history, its links and its results go with it. This cannot be undone.";
    if (
      await confirm({ title: `Erase ${name}?`, message, action: "Erase for good", danger: true })
    ) {
      await ok(api.DELETE("/api/bin/{id}/", byId(id)));
    }
  });
  return (
    <Loaded query={binned}>
      {({ count, results }) =>
        count === 0 ? (
          <Empty icon={Trash2} title="The bin is empty" hint={PROMISE} />
        ) : (
          <Stack>
            <Text size="sm" c="dimmed">
              {PROMISE}
            </Text>
            <Tiles label="Deleted models">
              {results.map((model) => (
                <Tile
                  key={model.id}
                  title={model.name}
                  model={model}
                  detail={`deleted ${formatAgo(model.binned ?? model.updated)}`}
                >
                  <Group gap="xs" mt={4}>
                    <Button variant="default" size="xs" onClick={() => restore.mutate(model.id)}>
                      Restore
                    </Button>
                    <Button
                      variant="subtle"
                      color="red"
                      size="xs"
                      onClick={() => erase.mutate(model)}
                    >
                      Erase
                    </Button>
                  </Group>
                </Tile>
              ))}
            </Tiles>
            <Pager page={page} size={PAGE_SIZE} count={count} onChange={setPage} />
          </Stack>
        )
      }
    </Loaded>
  );
}
