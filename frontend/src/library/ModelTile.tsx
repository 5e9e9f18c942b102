import { Badge, Group } from "@mantine/core";
import { personName } from "../accounts/session";
import type { ListedModel } from "../api/library";
import { formatAgo, plural } from "../ui/format";
import { useUnsent } from "../workspace/unsent";
import { ModelMenu } from "./ModelMenu";
import { Tile } from "./Tile";

const SHOWN_TAGS = 4;

export function ModelTile({ model }: { model: ListedModel }) {
  const { id, name, tags, role, owner, flaw_count, updated } = model;
  const unsent = useUnsent(({ drafts }) => drafts.some(({ modelId }) => modelId === id));
  const badges = [
    ...(unsent ? [["yellow", "Unsent edits"]] : []),
    ...(flaw_count > 0 ? [["yellow", plural(flaw_count, "problem")]] : []),
    ...(role === "owner" ? [] : [["blue", `Shared by ${personName(owner)}`]]),
    ...tags.slice(0, SHOWN_TAGS).map((tag) => ["gray", tag]),
    ...(tags.length > SHOWN_TAGS ? [["gray", `+${tags.length - SHOWN_TAGS}`]] : []),
  ];
  return (
    <Tile
      title={name}
      model={model}
      open={`/models/${id}`}
      detail={formatAgo(updated)}
      corner={<ModelMenu model={model} />}
    >
      {badges.length > 0 && (
        <Group gap={4} mt={2}>
          {badges.map(([color, text]) => (
            <Badge key={`${color} ${text}`} color={color} size="sm" fw={500}>
              {text}
            </Badge>
          ))}
        </Group>
      )}
    </Tile>
  );
}
