import { Anchor, Box, Button, Flex, NavLink, Stack, Switch, Text } from "@mantine/core";
import { Bookmark } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { personName } from "../../accounts/session";
import { revisionTitle, useRevisions } from "../../api/library";
import type { Schemas } from "../../api/types";
import { formatDate } from "../../ui/format";
import { Loaded } from "../../ui/states";
import { WorkDialog } from "../../ui/WorkDialog";
import { Comparison } from "./Comparison";
import { RevisionActions } from "./RevisionActions";

const STEP = 100;
const MOST_LISTED = 1000;

interface Props {
  model: Pick<Schemas["Model"], "id" | "role" | "origin">;
  onRestored: () => Promise<void>;
  onClose: () => void;
}

export default function HistoryDialog({ model, onRestored, onClose }: Props) {
  const [named, setNamed] = useState(false);
  const [listed, setListed] = useState(STEP);
  const [chosen, setChosen] = useState<number>();
  const all = useRevisions(model.id, { page_size: listed });
  const versions = useRevisions(model.id, { named: true, page_size: MOST_LISTED });
  // A named version is always on offer, however far back it lies.
  const known = new Map(
    [...(all.data?.results ?? []), ...(versions.data?.results ?? [])].map((r) => [r.number, r]),
  );
  const revisions = [...known.values()];
  const latest = all.data?.results[0];
  const shown = (chosen && known.get(chosen)) || latest;
  return (
    <WorkDialog inlineForms onClose={onClose} title="History" size={1080}>
      <Loaded query={all}>
        {({ next }) => (
          <Flex
            gap="lg"
            direction={{ base: "column", sm: "row" }}
            h={{ sm: "calc(90dvh - 80px)" }}
            mah={{ sm: 720 }}
          >
            <Stack gap="xs" w={{ sm: 260 }} mah={{ base: 190, sm: "none" }} flex="none">
              <Switch
                label="Only named versions"
                checked={named}
                onChange={(event) => setNamed(event.target.checked)}
              />
              <Box flex={1} style={{ overflowY: "auto" }}>
                {revisions
                  .filter(({ name }) => name || !named)
                  .map((revision) => (
                    <NavLink
                      key={revision.number}
                      component="button"
                      label={revisionTitle(revision)}
                      description={[
                        formatDate(revision.created),
                        revision.author && personName(revision.author),
                        revision.imported_author &&
                          `imported, credited to ${revision.imported_author}`,
                      ]
                        .filter(Boolean)
                        .join(" · ")}
                      rightSection={revision.name && <Bookmark size={14} />}
                      active={revision.number === shown?.number}
                      aria-pressed={revision.number === shown?.number}
                      onClick={() => setChosen(revision.number)}
                      py={6}
                      bdrs="md"
                    />
                  ))}
                {next && !named && listed < MOST_LISTED && (
                  <Button variant="subtle" fullWidth onClick={() => setListed(listed + STEP)}>
                    Show older
                  </Button>
                )}
              </Box>
              {model.origin && <Origin {...model.origin} onLeave={onClose} />}
            </Stack>
            {shown && latest && (
              <Stack key={shown.number} gap="sm" flex={1} miw={0}>
                <RevisionActions
                  model={model}
                  revision={shown}
                  isLatest={shown.number === latest.number}
                  onRestored={() => onRestored().then(onClose)}
                />
                <Comparison id={model.id} revision={shown.number} revisions={revisions} />
              </Stack>
            )}
          </Flex>
        )}
      </Loaded>
    </WorkDialog>
  );
}

function Origin({ model, name, revision, onLeave }: Schemas["Origin"] & { onLeave: () => void }) {
  return (
    <Text size="xs" c="dimmed">
      Forked from revision {revision} of{" "}
      {model ? (
        <Anchor
          component={Link}
          href={`/models/${model}`}
          inherit
          underline="always"
          onClick={onLeave}
        >
          {name}
        </Anchor>
      ) : (
        name
      )}
    </Text>
  );
}
