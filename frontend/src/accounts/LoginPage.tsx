import { Alert, Anchor, Stack, Text, TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { useSearchParams } from "wouter";
import { api, ok } from "../api/client";
import { Form, type Typed } from "../ui/Form";
import { Doorway } from "./Doorway";
import { ServerCommand, useLoginHelp } from "./ServerCommand";

/** Only a name that a shell would pass on unchanged is put into the command. */
const PLAIN_NAME = /^[\p{L}\p{N}_][\p{L}\p{N}_@.+-]*$/u;

function ForgottenPassword({ username }: { username: string }) {
  const [open, setOpen] = useState(false);
  return (
    <Stack gap="xs" align="stretch">
      <Anchor
        component="button"
        type="button"
        size="sm"
        ta="left"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
      >
        Forgot your password?
      </Anchor>
      {open && (
        <>
          <Text size="sm">
            Ask whoever runs this server for a link to a new one. This prints the link, in the
            folder where the server was started:
          </Text>
          <ServerCommand block>
            {`user reset ${PLAIN_NAME.test(username) ? username : "USERNAME"}`}
          </ServerCommand>
          <Text size="sm" c="dimmed">
            If the server is yours, your username is <b>owner</b>.
          </Text>
        </>
      )}
    </Stack>
  );
}

export default function LoginPage() {
  const [search] = useSearchParams();
  const [username, setUsername] = useState("");
  const printsLink = useLoginHelp()?.prints_link;
  const login = useMutation({
    mutationFn: (typed: Typed) =>
      ok(
        api.POST("/api/auth/login/", {
          body: { username: typed("username"), password: typed("password") },
        }),
      ),
    // Loading the page afresh leaves nothing of an earlier user in memory.
    onSuccess: () => (location.pathname === "/login" ? location.assign("/") : location.reload()),
    meta: { inline: true },
  });
  return (
    <Doorway
      title="Log in"
      footnote={
        <>
          No account? Ask a colleague for an invitation.
          {printsLink &&
            " If this is your server, it prints a login link each time that it starts."}
        </>
      }
    >
      <Form change={login} action="Log in">
        {search.get("link") === "expired" && (
          <Alert color="yellow" p="sm">
            That login link was already used, or has expired.
          </Alert>
        )}
        <TextInput
          name="username"
          label="Username"
          autoComplete="username"
          required
          autoFocus
          onChange={(event) => setUsername(event.target.value.trim())}
        />
        <TextInput
          name="password"
          type="password"
          label="Password"
          autoComplete="current-password"
          required
        />
        <ForgottenPassword username={username} />
      </Form>
    </Doorway>
  );
}
