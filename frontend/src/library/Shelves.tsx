import { Box, FileButton, Group, NavLink, Text } from "@mantine/core";
import {
  ArchiveRestore,
  Folder,
  FolderPlus,
  LayoutGrid,
  type LucideIcon,
  Tag,
  Trash2,
  UserRound,
  UsersRound,
} from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { Link, useLocation } from "wouter";
import { api, multipart, ok } from "../api/client";
import { LIBRARY, useCollections, useTags } from "../api/library";
import { useChange } from "../api/useChange";
import { formatNumber } from "../ui/format";
import { IconButton } from "../ui/IconButton";
import { type Shelf, shelfAddress } from "../ui/shelf";
import { CollectionDialog } from "./CollectionHeader";

const SHOWN_TAGS = 30;

/** The library's own navigation: whose models, collections, tags and the bin. */
export function Shelves({ shelf }: { shelf: Shelf }) {
  const [, navigate] = useLocation();
  const [creating, setCreating] = useState(false);
  const [collections, tags] = [useCollections().data, useTags().data];
  const forgetFile = useRef<() => void>(null);
  const importArchive = useChange(
    LIBRARY,
    (file: File) =>
      ok(api.POST("/api/collections/import/", multipart({ file }))).finally(forgetFile.current),
    { onSuccess: ({ id }) => navigate(shelfAddress({ collection: id })) },
  );
  const entry = (to: Shelf, label: string, Icon: LucideIcon, count?: number) => {
    const href = shelfAddress(to);
    return (
      <NavLink
        key={href}
        component={Link}
        href={href}
        label={label}
        aria-current={href === shelfAddress(shelf) ? "page" : undefined}
        leftSection={<Icon size={16} />}
        rightSection={count !== undefined && <Text size="xs">{formatNumber(count)}</Text>}
        noWrap
        py={6}
        bdrs="md"
      />
    );
  };
  return (
    <Box component="nav" aria-label="Library" w={{ base: "100%", sm: 210 }} flex="none">
      {entry({}, "All models", LayoutGrid)}
      {entry({ scope: "mine" }, "Mine", UserRound)}
      {entry({ scope: "shared" }, "Shared with me", UsersRound)}
      {entry({ bin: "open" }, "Bin", Trash2)}
      <Heading title="Collections">
        <FileButton
          accept=".zip"
          resetRef={forgetFile}
          onChange={(file) => file && importArchive.mutate(file)}
        >
          {(props) => (
            <IconButton
              label="Import a collection"
              icon={ArchiveRestore}
              loading={importArchive.isPending}
              {...props}
            />
          )}
        </FileButton>
        <IconButton label="New collection" icon={FolderPlus} onClick={() => setCreating(true)} />
      </Heading>
      {collections?.map(({ id, name, model_count }) =>
        entry({ collection: id }, name, Folder, model_count),
      )}
      {collections?.length === 0 && (
        <Text size="xs" c="dimmed" px="sm">
          Group models to share or export them together.
        </Text>
      )}
      {tags && tags.length > 0 && <Heading title="Tags" />}
      {tags?.slice(0, SHOWN_TAGS).map(({ name, count }) => entry({ tag: name }, name, Tag, count))}
      {creating && <CollectionDialog onClose={() => setCreating(false)} />}
    </Box>
  );
}

function Heading({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <Group gap={0} mt="md" pl="sm" h={30}>
      <Text size="xs" fw={600} c="dimmed" flex={1}>
        {title}
      </Text>
      {children}
    </Group>
  );
}
