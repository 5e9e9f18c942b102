import { Stack } from "@mantine/core";
import type { ReactNode } from "react";
import { withLabels } from "../../document/lookup";
import { JobProgress } from "../../ui/JobProgress";
import { ErrorNotice } from "../../ui/states";
import { useWorkspace } from "../../workspace";
import { type Tabulated, tabulate } from "../analyses";
import { Notice, Stamped } from "../stamp/Stamped";
import type { Answer, KeptAnalysis } from "./useKeptAnalysis";

interface Props<A extends Tabulated> {
  by: KeptAnalysis<A>;
  /** What is being done meanwhile, such as "Searching". */
  doing: string;
  askAgain: () => void;
  /** Shown before anything has been asked. */
  empty?: ReactNode;
  children: (answer: Answer<A>) => ReactNode;
}

/** An analysis's progress, its error, and its answer with where that came from. */
export function Answered<A extends Tabulated>({ by, doing, askAgain, empty, children }: Props<A>) {
  const { answer, running, restoring, error, job, analysis } = by;
  const diagram = useWorkspace((state) => state.document);
  const idle = !(running || restoring || error);
  const answersLatest = answer?.job.id === job?.id;
  const cancelled = idle && job?.state === "cancelled" && !answer?.stale;
  const again = { verb: "Solve again", onClick: askAgain };
  return (
    <Stack gap="sm">
      <JobProgress run={by} label={doing} />
      <ErrorNotice error={error} reword={(text) => withLabels(diagram, text)} onRetry={askAgain} />
      {cancelled && (
        <Notice
          text={`Cancelled before ${answersLatest ? "it was finished" : "there was an answer"}.`}
          {...again}
        />
      )}
      {answer && !error && (
        <Stamped
          job={answer.job}
          outdated={answer.stale && "The options have changed"}
          onUpdate={askAgain}
          updating={running && !(answersLatest && !answer.job.result)}
          table={() => tabulate(analysis, answer.result)}
        >
          {() => children(answer)}
        </Stamped>
      )}
      {idle && !answer && !job && (empty ?? <Notice text="Not solved yet." {...again} />)}
    </Stack>
  );
}
