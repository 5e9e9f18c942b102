import { Stack } from "@mantine/core";
import { type ComponentType, lazy, Suspense, useMemo } from "react";
import type { ModelDocument, Schemas } from "../api/types";
import { asDiagram } from "../document/types";
import { Loading } from "../ui/states";
import { ANALYSES, ANALYSIS_NAMES } from "./analyses";
import { Stamp } from "./stamp/Stamped";
import { BuiltView } from "./views/BuiltView";
import type { Choice } from "./views/types";

const VIEWS = Object.fromEntries(
  ANALYSIS_NAMES.map((name) => [
    name,
    lazy(async () => ({ default: (await ANALYSES[name].view()) as ComponentType<object> })),
  ]),
);

interface Props extends Choice {
  job: Pick<Schemas["Job"], "analysis" | "revision" | "options" | "result"> &
    Partial<Pick<Schemas["Job"], "best">>;
  /** The revision that the job ran on. Without it, nodes go by their ids. */
  document?: ModelDocument;
}

/** The result of a stored job, or its best so far. It needs no workspace and no login. */
export function JobResult({ job, document, ...choice }: Props) {
  const diagram = useMemo(() => asDiagram(document ?? { nodes: [] }), [document]);
  const result = job.result ?? job.best;
  if (!result) return null;
  const View = (
    job.analysis === "build" ? BuiltView : VIEWS[job.analysis]
  ) as ComponentType<object>;
  return (
    <Stack gap="xs" data-stamped>
      {document && <Stamp job={job} diagram={diagram} />}
      <Suspense fallback={<Loading />}>
        <View {...{ result, diagram, document, ...choice }} />
      </Suspense>
    </Stack>
  );
}
