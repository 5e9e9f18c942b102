import type { ReactNode } from "react";
import type { Schemas } from "../../api/types";
import { formatNumber, plural } from "../../ui/format";
import { Gap } from "./Gap";
import { bestTitle, mayBeBeaten, ResultFrame, SetCard, Standing } from "./parts";
import { SetTable } from "./SetTable";
import type { Choice, ViewProps } from "./types";

type Props = ViewProps<"select"> & Choice & { actions?: ReactNode };

export function RankingView({ result, diagram, ...table }: Props) {
  const [best, ...others] = result.sets;
  return (
    <ResultFrame result={result} withStanding={Boolean(best)}>
      {best && (
        <SetCard
          title={bestTitle(result)}
          diagram={diagram}
          value={best}
          of={result}
          footer={mayBeBeaten(result) && <Gap found={best.net} of={result} />}
        >
          <Standing of={result} />
        </SetCard>
      )}
      <SetTable
        label="Ranked sets"
        diagram={diagram}
        sets={result.sets}
        of={result}
        ranked
        like={best && { name: "Best", sensors: best.sensors, listed: true }}
        {...table}
      />
      <p className="quiet">
        {result.verdict || bareFacts(result)} Perfect information (EVPI) is worth{" "}
        {formatNumber(result.perfect_information)}.
        {others.some((set) => set.tied_with_best) &&
          " A set marked =1 cannot be told from the best."}
        {result.sets.some((set) => set.idle.length) &&
          " A dashed sensor adds nothing to the rest of its set."}
      </p>
    </ResultFrame>
  );
}

/** A stored result may have no verdict. Its badge says how sure it is, and this says the rest. */
function bareFacts({ search, sets_valued, upper_bound }: Schemas["Selection"]): string {
  const work = `${search}, ${plural(sets_valued, "set")} valued`;
  return `The upper bound on net value is ${formatNumber(upper_bound)} (${work}).`;
}

export function ValueView({ result, diagram }: ViewProps<"voi">) {
  return (
    <ResultFrame result={result}>
      <SetCard title="Value of the set" diagram={diagram} value={result} of={result} />
    </ResultFrame>
  );
}
