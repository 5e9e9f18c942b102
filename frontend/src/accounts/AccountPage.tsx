import { SimpleGrid, TextInput } from "@mantine/core";
import { useReducer } from "react";
import { api, ok } from "../api/client";
import { fieldError } from "../api/errors";
import type { Schemas } from "../api/types";
import { useChange } from "../api/useChange";
import { Form, type Typed } from "../ui/Form";
import { notify } from "../ui/notify";
import { Page } from "../ui/Page";
import { Section } from "../ui/Section";
import { NewPassword } from "./NewPassword";
import { Storage } from "./Storage";
import { useMe } from "./session";
import { Tokens } from "./Tokens";

export default function AccountPage() {
  const me = useMe();
  if (!me) return null;
  return (
    <Page title="Account" description={`You are logged in as ${me.username}.`}>
      <SimpleGrid cols={{ base: 1, md: 2 }} spacing="lg">
        <Profile me={me} />
        <Password me={me} />
      </SimpleGrid>
      <Tokens />
      <Storage />
    </Page>
  );
}

function Profile({ me }: { me: Schemas["Me"] }) {
  const save = useChange(
    "me",
    (typed: Typed) => ok(api.PATCH("/api/me/", { body: { name: typed("name") } })),
    { inline: true, onSuccess: () => notify("Your name is saved.") },
  );
  return (
    <Section title="Profile" description="Colleagues see this name on what you share.">
      <Form change={save} action="Save name">
        <TextInput label="Username" value={me.username} readOnly variant="filled" />
        <TextInput name="name" label="Full name" defaultValue={me.name} maxLength={150} />
      </Form>
    </Section>
  );
}

function Password({ me }: { me: Schemas["Me"] }) {
  const [changes, countChange] = useReducer((count) => count + 1, 0);
  const save = useChange(
    "me",
    (typed: Typed) =>
      ok(
        api.POST("/api/auth/password/", {
          body: { current_password: typed("current"), new_password: typed("password") },
        }),
      ),
    {
      inline: true,
      onSuccess() {
        notify("Your password is set.");
        countChange();
      },
    },
  );
  return (
    <Section
      title="Password"
      description={
        me.has_password
          ? "Changing it logs out your other browsers."
          : "You have none yet. Set one to log in without a link."
      }
    >
      <Form
        key={changes}
        change={save}
        action={me.has_password ? "Change password" : "Set password"}
        explained={["new_password"]}
      >
        {me.has_password && (
          <TextInput
            name="current"
            type="password"
            label="Current password"
            autoComplete="current-password"
            required
          />
        )}
        <NewPassword label="New password" error={fieldError(save.error, "new_password")} />
      </Form>
    </Section>
  );
}
