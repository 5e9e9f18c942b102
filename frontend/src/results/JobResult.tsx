import { Stack } from "@mantine/core";
import { type ComponentType, lazy, Suspense, useMemo } from "react";
import type { AnalysisName, ModelDocument, Schemas } from "../api/types";
import { asDiagram } from "../document/types";
import { Loading } from "../ui/states";
import { ComparisonView } from "./fusion/ComparisonView";
import { PlanView } from "./fusion/PlanView";
import { TrackView } from "./fusion/TrackView";
import { Stamp } from "./stamp/Stamped";
import { BuiltView } from "./views/BuiltView";
import { ExplanationView } from "./views/ExplanationView";
import { FrontierView } from "./views/FrontierView";
import { PolicyView, PosteriorsView } from "./views/PolicyView";
import { RankingView, ValueView } from "./views/RankingView";
import { SweepView } from "./views/SweepView";
import { TornadoView } from "./views/TornadoView";
import type { Choice, ViewProps } from "./views/types";
import { UncertaintyView } from "./views/UncertaintyView";

const LearningResult = lazy(async () => ({
  default: (await import("./learning/LearningResult")).LearningResult,
}));

const VIEWS: { [A in AnalysisName]: ComponentType<ViewProps<A> & Choice> } = {
  infer: PosteriorsView,
  solve: PolicyView,
  voi: ValueView,
  select: RankingView,
  explain: ExplanationView,
  frontier: FrontierView,
  sweep: SweepView,
  tornado: TornadoView,
  uncertainty: UncertaintyView,
  plan: PlanView,
  compare: ComparisonView,
  track: TrackView,
  learn: LearningResult,
};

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
    job.analysis === "build" ? BuiltView : VIEWS[job.analysis as AnalysisName]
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
