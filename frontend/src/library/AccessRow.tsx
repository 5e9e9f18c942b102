import { Badge, Button, NativeSelect, Text } from "@mantine/core";
import { Building2, UserRound, UsersRound, X } from "lucide-react";
import { personLabel } from "../accounts/directory";
import { personName, useMe } from "../accounts/session";
import type { Schemas } from "../api/types";
import { IconButton } from "../ui/IconButton";
import { Row } from "../ui/Rows";

export type Access = Schemas["Access"];
export type Grant = Schemas["NewShareRequest"];

export const EVERYONE = "Everyone on this server";
export const ROLES = [
  { value: "viewer", label: "Can view" },
  { value: "editor", label: "Can edit" },
];

const roleLabel = (role: Access["role"]) => ROLES.find(({ value }) => value === role)?.label;

/** How the access comes about, and to whom exactly it goes. */
function explain({ collection, share, members, offered }: Access, me?: number): string {
  const parts = members.length > 0 ? [`${members.map(personName).join(", ")}.`] : [];
  if (!collection) return parts.join(" ");
  const owner = personName(collection.owner);
  if (!share) return `Owns the collection “${collection.name}”.`;
  if (offered) {
    const verb = offered === "editor" ? "edit" : "view";
    parts.push(`${owner} lets them ${verb} the collection “${collection.name}”.`);
  } else {
    const whose = collection.owner.id === me ? "your" : `${owner}’s`;
    parts.push(`Through ${whose} collection “${collection.name}”.`);
  }
  return parts.join(" ");
}

interface Props {
  access: Access;
  onGrant: (grant: Grant) => void;
  onRevoke: (share: string) => void;
  /** Lets a share of another person's collection reach the model, up to a role or not at all. */
  onAccept: (share: string, role: Grant["role"] | null) => void;
}

/** One way into a thing, with the controls that its owner has over that way. */
export function AccessRow({ access, onGrant, onRevoke, onAccept }: Props) {
  const me = useMe()?.id;
  const { user, team, role, share, collection, offered } = access;
  const title = user ? personLabel(user) : (team?.name ?? EVERYONE);
  const party = { user: user?.id, team: team?.id, everyone: !user && !team };
  const isForeign = collection !== null && collection.owner.id !== me;
  const stop = (revoke: () => void) => (
    <IconButton label={`Stop sharing with ${title}`} icon={X} onClick={revoke} />
  );
  return (
    <Row
      icon={user ? UserRound : team ? UsersRound : Building2}
      title={title}
      detail={explain(access, me)}
      unabridged
    >
      {share && !collection ? (
        <>
          <NativeSelect
            size="xs"
            flex="none"
            aria-label={`Access of ${title}`}
            data={ROLES}
            value={role ?? ""}
            onChange={(event) => onGrant({ ...party, role: event.target.value as Grant["role"] })}
          />
          {stop(() => onRevoke(share))}
        </>
      ) : role ? (
        <Text size="xs" c="dimmed" flex="none">
          {roleLabel(role) ?? "Owner"}
        </Text>
      ) : (
        <Badge color="yellow" flex="none">
          No access
        </Badge>
      )}
      {share && offered && (
        <Button
          size="xs"
          variant="default"
          flex="none"
          onClick={() => onAccept(share, offered as Grant["role"])}
        >
          Let them {offered === "editor" ? "edit" : "view"}
        </Button>
      )}
      {share && isForeign && role && stop(() => onAccept(share, null))}
    </Row>
  );
}
