import type { ResultOf } from "../../api/types";
import { isSensor } from "../../document/lookup";
import { asDiagram } from "../../document/types";
import { DiagramSvg } from "../../drawing/DiagramSvg";
import { plural } from "../../ui/format";
import { Assumptions } from "./Assumptions";
import { Disclosure, ResultFrame } from "./parts";

/** A `build` job is no analysis, but its result is the part of a learning that holds the model. */
type Built = Pick<ResultOf<"learn">, "model" | "notes" | "cut_short">;

export function BuiltView({ result }: { result: Built }) {
  const diagram = asDiagram(result.model);
  const sensors = plural(diagram.nodes.filter(isSensor).length, "sensor");
  const summary = `The data gave a model of ${plural(diagram.nodes.length, "node")}, with ${sensors}.`;
  return (
    <ResultFrame result={{ ...result, summary }}>
      <DiagramSvg document={diagram} style={{ maxHeight: "50dvh" }} />
      <Disclosure label="Its numbers">
        <Assumptions diagram={diagram} />
      </Disclosure>
    </ResultFrame>
  );
}
