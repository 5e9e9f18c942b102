import { Avatar, Menu, UnstyledButton, VisuallyHidden } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { BookOpen, LogOut, UserRound, UsersRound } from "lucide-react";
import { Link } from "wouter";
import { api, ok } from "../api/client";
import { confirm } from "../ui/confirm";
import { personName, useMe } from "./session";

const withoutPassword = (isOwner: boolean) => ({
  title: "Log out without a password?",
  message: isOwner
    ? "You have not set a password. To come back you will need the login link that the server prints when it starts."
    : "You have not set a password. To come back you will need a new link from whoever runs the server.",
  action: "Log out",
});

export function AccountMenu() {
  const me = useMe();
  const logOut = useMutation({
    async mutationFn() {
      if (me && !me.has_password && !(await confirm(withoutPassword(me.is_owner)))) return;
      await ok(api.POST("/api/auth/logout/"));
      location.assign("/login");
    },
  });
  if (!me) return null;
  const name = personName(me);
  return (
    <Menu position="right-end" width={220}>
      <Menu.Target>
        <UnstyledButton style={{ borderRadius: "50%" }}>
          <Avatar name={name} color="blue" size={32} aria-hidden />
          <VisuallyHidden>Your account</VisuallyHidden>
        </UnstyledButton>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Label>{name}</Menu.Label>
        <Menu.Item component={Link} href="/account" leftSection={<UserRound size={16} />}>
          Account and tokens
        </Menu.Item>
        <Menu.Item component={Link} href="/people" leftSection={<UsersRound size={16} />}>
          People and teams
        </Menu.Item>
        <Menu.Item
          component="a"
          href="/api/docs/"
          target="_blank"
          leftSection={<BookOpen size={16} />}
        >
          REST reference
        </Menu.Item>
        <Menu.Divider />
        <Menu.Item leftSection={<LogOut size={16} />} onClick={() => logOut.mutate()}>
          Log out
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}
