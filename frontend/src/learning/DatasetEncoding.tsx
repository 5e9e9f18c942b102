import { Stack, Text } from "@mantine/core";
import { api, byId, ok } from "../api/client";
import { useChange } from "../api/useChange";
import { EncodingSelect } from "../ui/EncodingSelect";
import { DATASETS, type Dataset } from "./datasets";

/** Names the code page of a file that is not Unicode, and lets an editor give another. */
export function DatasetEncoding({ dataset: { id, name, encoding, role } }: { dataset: Dataset }) {
  const change = useChange(DATASETS, (encoding: string) =>
    ok(api.PATCH("/api/datasets/{id}/", { ...byId(id), body: { encoding } })),
  );
  if (!encoding) return null;
  return (
    <Stack gap={4} maw={420}>
      {role !== "viewer" && <EncodingSelect value={encoding} onChange={change.mutate} />}
      <Text size="xs" c="dimmed">
        “{name}” is read as {encoding}. If its letters look wrong, it needs another encoding.
      </Text>
    </Stack>
  );
}
