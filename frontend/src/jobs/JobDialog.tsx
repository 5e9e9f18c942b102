import { Modal, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { ApiError } from "../api/errors";
import { isUnfinished } from "../api/jobs";
import { useRevision } from "../api/library";
import type { Schemas } from "../api/types";
import { JobResult } from "../results/JobResult";
import { ErrorNotice, Loaded } from "../ui/states";
import { optionsLine, otherOptionsLine } from "./names";
import { STATES } from "./StateBadge";

interface Props {
  /** Names the job among all queries. */
  jobKey: unknown;
  fetchJob: () => Promise<Schemas["Job"]>;
  title: string;
  /** What else was set for it, besides its options. */
  note?: string | null;
  onClose: () => void;
}

/** A result has its revision and question in its stamp, if that revision can be read. */
function captionOf(job: Schemas["Job"], readable: boolean): string {
  const parts =
    readable && (job.result ?? job.best)
      ? [job.model_name, otherOptionsLine(job.options)]
      : [job.model_name && `${job.model_name}, revision ${job.revision}`, optionsLine(job.options)];
  return parts.filter(Boolean).join(" · ");
}

/** One job's options and its whole result, which it follows while the job runs. */
export default function JobDialog({ jobKey, fetchJob, title, note, onClose }: Props) {
  const query = useQuery({
    queryKey: ["jobs", "one", jobKey],
    queryFn: fetchJob,
    refetchInterval: ({ state }) => (state.data && isUnfinished(state.data) ? 1000 : false),
  });
  const document = useRevision(query.data?.model, query.data?.revision).data?.document;
  return (
    <Modal opened onClose={onClose} title={title} size={860}>
      <Loaded query={query}>
        {(job) => (
          <Stack gap="sm">
            <Text size="sm" c="dimmed">
              {captionOf(job, Boolean(document))}
            </Text>
            {note && <Text size="sm">{note}</Text>}
            {job.error && (
              <ErrorNotice error={new ApiError(400, job.error)} title="The job failed" />
            )}
            {job.state !== "done" && !job.error && (
              <Text size="sm">
                {STATES[job.state].label}. {isUnfinished(job) && job.message}
              </Text>
            )}
            <JobResult job={job} document={document} />
          </Stack>
        )}
      </Loaded>
    </Modal>
  );
}
