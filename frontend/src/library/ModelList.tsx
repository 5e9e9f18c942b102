import { Group, NativeSelect, Stack, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { LibraryBig, Search, SearchX } from "lucide-react";
import { useState } from "react";
import { type ModelSearch, useModels } from "../api/library";
import { Pager } from "../ui/Pager";
import type { Shelf } from "../ui/shelf";
import { Empty, Loaded } from "../ui/states";
import { ModelTile } from "./ModelTile";
import { Tiles } from "./Tile";

const PAGE_SIZE = 24;
const ORDERS = [
  { value: "-updated", label: "Last changed" },
  { value: "-created", label: "Newest" },
  { value: "name", label: "Name" },
];

function advice({ scope, collection, tag }: Shelf): string {
  if (collection) return "To add a model, choose “Details and tags” in its menu.";
  if (scope === "shared") return "Models that colleagues share with you appear here.";
  return tag ? "No model has this tag." : "Start a new model, or drop a model file on this page.";
}

export function ModelList({ shelf }: { shelf: Shelf }) {
  const [typed, setTyped] = useState("");
  const [search] = useDebouncedValue(typed.trim(), 150);
  const [ordering, setOrdering] = useState<ModelSearch["ordering"]>("-updated");
  const [page, setPage] = useState(1);
  const models = useModels({ ...shelf, search, ordering, page, page_size: PAGE_SIZE });
  return (
    <Stack>
      <Group gap="xs">
        <TextInput
          type="search"
          aria-label="Search the library"
          placeholder="Search names, descriptions, tags and nodes"
          leftSection={<Search size={16} />}
          flex={1}
          value={typed}
          onChange={(event) => {
            setTyped(event.target.value);
            setPage(1);
          }}
        />
        <NativeSelect
          aria-label="Order"
          data={ORDERS}
          value={ordering}
          onChange={(event) => {
            setOrdering(event.target.value as typeof ordering);
            setPage(1);
          }}
        />
      </Group>
      <Loaded query={models}>
        {({ count, results }) =>
          count > 0 ? (
            <>
              <Tiles label="Models">
                {results.map((model) => (
                  <ModelTile key={model.id} model={model} />
                ))}
              </Tiles>
              <Pager page={page} size={PAGE_SIZE} count={count} onChange={setPage} />
            </>
          ) : search ? (
            <Empty icon={SearchX} title="No model matches" hint="Try fewer words, or other ones." />
          ) : (
            <Empty icon={LibraryBig} title="No models here yet" hint={advice(shelf)} />
          )
        }
      </Loaded>
    </Stack>
  );
}
