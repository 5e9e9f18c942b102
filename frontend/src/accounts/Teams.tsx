import { Button, MultiSelect, TextInput } from "@mantine/core";
import { Pencil, Plus, Trash2, UsersRound } from "lucide-react";
import { useState } from "react";
import { api, byId, ok } from "../api/client";
import type { Schemas } from "../api/types";
import { useChange } from "../api/useChange";
import { changedItems, changedText } from "../ui/changes";
import { confirm } from "../ui/confirm";
import { FormDialog, type Typed } from "../ui/Form";
import { IconButton } from "../ui/IconButton";
import { Row, Rows } from "../ui/Rows";
import { Section } from "../ui/Section";
import { Loaded } from "../ui/states";
import { personLabel, usePeople, useTeams } from "./directory";
import { personName, useMe } from "./session";

type Team = Schemas["Team"];

export function Teams() {
  const [editing, setEditing] = useState<{ team?: Team }>();
  const [me, teams] = [useMe(), useTeams()];
  const remove = useChange("teams", async ({ id, name }: Team) => {
    const message = "Its members lose whatever was shared with the team.";
    if (await confirm({ title: `Delete ${name}?`, message, action: "Delete team", danger: true })) {
      await ok(api.DELETE("/api/teams/{id}/", byId(id)));
    }
  });
  const leave = useChange("teams", async ({ id, name }: Team) => {
    const message = "You lose whatever is shared with the team, until its owner adds you again.";
    if (await confirm({ title: `Leave ${name}?`, message, action: "Leave team", danger: true })) {
      await ok(api.POST("/api/teams/{id}/leave/", byId(id)));
    }
  });
  return (
    <Section
      title="Teams"
      description="Share with a team once, and whoever joins it later has access too."
      actions={
        <Button variant="default" leftSection={<Plus size={16} />} onClick={() => setEditing({})}>
          New team
        </Button>
      }
    >
      <Loaded query={teams}>
        {(list) => (
          <Rows empty="You are in no team.">
            {list.map((team) => (
              <Row
                key={team.id}
                icon={UsersRound}
                title={team.name}
                detail={team.members.map(personName).join(", ")}
              >
                {team.owner.id === me?.id ? (
                  <>
                    <IconButton
                      label={`Edit ${team.name}`}
                      icon={Pencil}
                      onClick={() => setEditing({ team })}
                    />
                    <IconButton
                      label={`Delete ${team.name}`}
                      icon={Trash2}
                      onClick={() => remove.mutate(team)}
                    />
                  </>
                ) : (
                  <Button variant="subtle" color="red" size="xs" onClick={() => leave.mutate(team)}>
                    Leave
                  </Button>
                )}
              </Row>
            ))}
          </Rows>
        )}
      </Loaded>
      {editing && <TeamDialog team={editing.team} onClose={() => setEditing(undefined)} />}
    </Section>
  );
}

function TeamDialog({ team, onClose }: { team?: Team; onClose: () => void }) {
  const me = useMe();
  const [search, setSearch] = useState("");
  const [members, setMembers] = useState(team?.members.filter(({ id }) => id !== me?.id) ?? []);
  const known = new Map(
    [...members, ...usePeople(search)]
      .filter(({ id }) => id !== me?.id)
      .map((person) => [String(person.id), person]),
  );
  const save = useChange(
    "teams",
    (typed: Typed) => {
      const idsOf = (people: Team["members"] = []) =>
        people.map(({ id }) => id).filter((id) => id !== me?.id);
      const { added, removed } = changedItems(idsOf(team?.members), idsOf(members));
      if (!team) {
        return ok(api.POST("/api/teams/", { body: { name: typed("name"), add_members: added } }));
      }
      const body = {
        ...changedText(typed, team, ["name"]),
        add_members: added,
        remove_members: removed,
      };
      return ok(api.PATCH("/api/teams/{id}/", { ...byId(team.id), body }));
    },
    { inline: true, onSuccess: onClose },
  );
  return (
    <FormDialog
      title={team ? "Edit team" : "New team"}
      action="Save team"
      change={save}
      onCancel={onClose}
    >
      <TextInput name="name" label="Name" defaultValue={team?.name} required data-autofocus />
      <MultiSelect
        label="Members besides you"
        data={[...known].map(([value, person]) => ({ value, label: personLabel(person) }))}
        value={members.map(({ id }) => String(id))}
        onChange={(ids) => setMembers(ids.flatMap((id) => known.get(id) ?? []))}
        searchable
        searchValue={search}
        onSearchChange={setSearch}
        hidePickedOptions
      />
    </FormDialog>
  );
}
