import type { ReactNode } from "react";
import type { OptionsOf, ResultOf } from "../../api/types";
import { decisionsInOrder } from "../../document/arcs";
import { hasImpacts, type Question } from "../../document/framing";
import { titleOf, titleOfId } from "../../document/lookup";
import type { Diagram } from "../../document/types";
import { DiagramSvg } from "../../drawing/DiagramSvg";
import { formatDate } from "../../ui/format";
import { type Computed, withNumbers } from "../../workspace/computed";
import { ANALYSES, REPORTED, type Reported, reportPartOf } from "../analyses";
import { UnconfirmedCaveat } from "../stamp/Stamped";
import { questionRows } from "../stamp/stamp";
import { Assumptions } from "../views/Assumptions";
import { ExplanationView } from "../views/ExplanationView";
import { RankingView } from "../views/RankingView";
import { isRiskAverse } from "../views/units";

const DECISION_VALUES =
  "Gross value is the expected value of sample information (EVSI): the gain in expected utility " +
  "from reading a set and then following the best policy. Net value is that less the set's cost. " +
  "No set is worth more than perfect information (EVPI).";
const IMPACT_VALUES =
  "Gross value is the mean impact that a set avoids, when each event stops at its first detection. " +
  "Net value is that less the set's cost.";

type Parts = { [A in Reported]?: ResultOf<A> };

/** Everything in a report. It is all about one revision and one question. */
export interface ReportContent extends Parts {
  diagram: Diagram;
  computed?: Computed;
  revision: number;
  written: string;
  question: Question;
  /** Those of the ranking, which say how it was solved. */
  options: OptionsOf<"select">;
  solver: string;
  ranking: ResultOf<"select">;
  explanation: ResultOf<"explain">;
  /** The solver's reason for each section that was wanted and could not be computed. */
  refusals: { [A in Reported]?: string };
}

/** The section of each analysis that has a result or was refused, in the order of printing. */
export function loadSections(content: ReportContent): Promise<ReactNode[]> {
  async function section<A extends Reported>(analysis: A, result?: ResultOf<A>) {
    const refusal = content.refusals[analysis];
    if (!result && !refusal) return null;
    const View = await ANALYSES[analysis].view();
    return (
      <Section key={analysis} title={reportPartOf(analysis).heading}>
        {result ? (
          <View result={result} diagram={content.diagram} />
        ) : (
          <p className="refusal">This section could not be computed. {refusal}</p>
        )}
      </Section>
    );
  }
  return Promise.all(REPORTED.map((analysis) => section(analysis, content[analysis])));
}

export function Report({ content, sections }: { content: ReportContent; sections: ReactNode[] }) {
  const { diagram, revision, question, ranking, explanation } = content;
  const asked = questionRows(question, diagram);
  return (
    <main>
      <header>
        <h1>{diagram.name || "Untitled model"}</h1>
        <p>
          Revision {revision} · {formatDate(content.written)}
        </p>
      </header>
      <Section title="The question">
        <p>{purpose(content)}</p>
        <Facts rows={[["Revision", revision], ...asked]} />
      </Section>
      <Section title="Recommendation">
        <UnconfirmedCaveat diagram={diagram} />
        <ExplanationView result={explanation} diagram={diagram} ranking={ranking} />
      </Section>
      <Section title="The ranking">
        <RankingView result={ranking} diagram={diagram} />
      </Section>
      {sections}
      <Section title="The model">
        {diagram.description && <p className="description">{diagram.description}</p>}
        <figure>
          <DiagramSvg
            document={withNumbers(diagram, content.computed)}
            highlighted={explanation.sensors}
            densities={content.computed?.densities}
          />
        </figure>
      </Section>
      <Section title="The numbers assumed">
        <Assumptions diagram={diagram} computed={content.computed?.parameters} />
      </Section>
      <Section title="The options">
        <Facts rows={optionRows(content)} />
        <p className="description">
          {hasImpacts(diagram) ? IMPACT_VALUES : DECISION_VALUES}{" "}
          {isRiskAverse(diagram)
            ? "The decision maker is risk averse, so these gains are in the certain equivalent."
            : "The decision maker is taken to be risk neutral."}
        </p>
      </Section>
    </main>
  );
}

function Section({ title, children }: { title: string; children: ReactNode }) {
  return (
    <section>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

function Facts({ rows }: { rows: [string, ReactNode][] }) {
  return (
    <dl className="options">
      {rows.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

function purpose({ diagram, question: { objective, target } }: ReportContent): string {
  const opening = "Which sensors are worth their cost";
  if (hasImpacts(diagram)) return `${opening} in detecting events before they do harm?`;
  if (target === null) {
    const [first, ...later] = decisionsInOrder(diagram);
    // A table's lone decision has no name but "Decision".
    if (diagram.table && first?.kind === "decision" && later.length === 0) {
      return `${opening} in choosing between ${new Intl.ListFormat("en").format(first.states)}?`;
    }
    const decisions = decisionsInOrder(diagram).map(titleOf);
    return `${opening} in deciding ${new Intl.ListFormat("en").format(decisions)}?`;
  }
  const aim = objective === "information" ? "learning about" : "naming the state of";
  return `${opening} in ${aim} ${titleOfId(diagram, target)}?`;
}

function optionRows({ options, solver }: ReportContent) {
  return Object.entries({
    Search: options.search ?? "default",
    Method: options.method ?? "default",
    Tolerance: options.tolerance ?? "default",
    Seed: options.seed ?? "default",
    "Time limit": options.time_limit ? `${options.time_limit} s` : "default",
    ActiveFusion: solver,
  });
}
