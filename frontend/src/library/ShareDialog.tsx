import { Button, type ButtonProps, Group, NativeSelect, Select, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Share2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { personLabel, usePeople, useTeams } from "../accounts/directory";
import { useMe } from "../accounts/session";
import { api, byId, ok } from "../api/client";
import type { paths } from "../api/schema";
import { useChange } from "../api/useChange";
import { Rows } from "../ui/Rows";
import { Loaded } from "../ui/states";
import { WorkDialog } from "../ui/WorkDialog";
import { AccessRow, EVERYONE, type Grant, ROLES } from "./AccessRow";

type KindOf<Path> = Path extends `/api/${infer Kind}/{id}/shares/` ? Kind : never;
type Party = Omit<Grant, "role">;

interface Thing {
  /** The thing's place in the API, such as "models". */
  kind: KindOf<keyof paths>;
  id: string;
  name: string;
  /** What sharing this kind of thing does or does not give. */
  note?: string;
  /** Further ways to share it. */
  children?: ReactNode;
}

/** Only a thing's owner can share it, so show this to nobody else. */
export function ShareButton({ size, ...thing }: Thing & Pick<ButtonProps, "size">) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button
        variant="default"
        size={size}
        leftSection={<Share2 size={15} />}
        onClick={() => setOpen(true)}
      >
        Share
      </Button>
      {open && <ShareDialog {...thing} onClose={() => setOpen(false)} />}
    </>
  );
}

export function ShareDialog({
  kind,
  id,
  name,
  note,
  children,
  onClose,
}: Thing & { onClose: () => void }) {
  const path = `/api/${kind}/{id}/shares/` as const;
  const access = useQuery({
    queryKey: ["shares", id],
    queryFn: () => ok(api.GET(`${path}access/`, byId(id))),
    // A list from the last time that this was open could say that nobody has access.
    gcTime: 0,
  });
  const grant = useChange("shares", (body: Grant) => ok(api.POST(path, { ...byId(id), body })));
  const revoke = useChange("shares", (share: string) =>
    ok(api.DELETE(`${path}{share}/`, { params: { path: { id, share } } })),
  );
  const accept = useChange("shares", (body: { share: string; role: Grant["role"] | null }) =>
    ok(api.POST("/api/models/{id}/shares/accept/", { ...byId(id), body })),
  );
  return (
    <WorkDialog inlineForms onClose={onClose} title={`Share “${name}”`} size="lg">
      <Stack gap="sm">
        <NewShare onAdd={grant.mutate} />
        <Loaded query={access}>
          {(list) => (
            <section aria-label="Who has access">
              <Rows>
                {list.map((each) => (
                  <AccessRow
                    key={each.share ?? each.user?.id}
                    access={each}
                    onGrant={grant.mutate}
                    onRevoke={revoke.mutate}
                    onAccept={(share, role) => accept.mutate({ share, role })}
                  />
                ))}
              </Rows>
              {list.length === 1 && (
                <Text size="sm" c="dimmed">
                  It is not shared with any person or team.
                </Text>
              )}
            </section>
          )}
        </Loaded>
        {note && (
          <Text size="xs" c="dimmed">
            {note}
          </Text>
        )}
        {children}
      </Stack>
    </WorkDialog>
  );
}

function NewShare({ onAdd }: { onAdd: (grant: Grant) => void }) {
  const me = useMe();
  const [search, setSearch] = useState("");
  const [chosen, setChosen] = useState<{ value: string; label: string } | null>(null);
  const [role, setRole] = useState<Grant["role"]>("viewer");
  const option = (party: Party, label: string) => ({ value: JSON.stringify(party), label });
  const people = usePeople(search === chosen?.label ? "" : search)
    .filter(({ id }) => id !== me?.id)
    .map((person) => option({ user: person.id }, personLabel(person)));
  const teams = useTeams().data?.map((team) => option({ team: team.id }, team.name)) ?? [];
  return (
    <Group gap="xs" align="flex-end">
      <Select
        label="Share with"
        placeholder="A person or a team"
        flex="1 1 12rem"
        data={[
          { group: "People", items: people },
          { group: "Teams", items: [...teams, option({ everyone: true }, EVERYONE)] },
        ]}
        value={chosen?.value ?? null}
        onChange={(_, picked) => setChosen(picked)}
        searchable
        searchValue={search}
        onSearchChange={setSearch}
        nothingFoundMessage="Nobody by that name. Invite them under People and teams."
      />
      <NativeSelect
        aria-label="Access"
        data={ROLES}
        value={role}
        onChange={(event) => setRole(event.target.value as Grant["role"])}
      />
      <Button
        disabled={!chosen}
        onClick={() => {
          if (chosen) onAdd({ ...JSON.parse(chosen.value), role });
          setChosen(null);
          setSearch("");
        }}
      >
        Add
      </Button>
    </Group>
  );
}
