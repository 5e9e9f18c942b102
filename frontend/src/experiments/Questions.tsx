import { Stack, Text } from "@mantine/core";
import { hashKey } from "@tanstack/react-query";
import { useModel, useRevision } from "../api/library";
import { asDiagram } from "../document/types";
import { UnconfirmedCaveat } from "../results/stamp/Stamped";
import { questionLine, questionOfJob } from "../results/stamp/stamp";
import { findingOf } from "./design/draft";
import type { Design } from "./types";

interface Props extends Pick<Design, "analysis" | "options"> {
  models: Design["models"];
  /** What the cases and the grid set, and so is left unsaid here. */
  varied: string[];
}

/** For each revision of an experiment, the question that its jobs start from. */
export function Questions({ models, ...shared }: Props) {
  const distinct = new Map(models.map((entry) => [hashKey([entry]), entry]));
  return (
    <Stack gap={2}>
      {[...distinct].map(([key, entry]) => (
        <RevisionQuestion key={key} {...entry} {...shared} />
      ))}
    </Stack>
  );
}

function RevisionQuestion(props: Omit<Props, "models"> & Design["models"][number]) {
  const { model, analysis = "select", options = {}, varied } = props;
  const latest = useModel(props.revision ? null : model).data?.revision;
  const revision = props.revision ?? latest;
  const document = useRevision(model, revision).data?.document;
  if (!document) return null;

  const diagram = asDiagram(document);
  const { evidence = {}, ...parts } = questionOfJob({ analysis, options }, diagram);
  const variedFindings = varied.flatMap((name) => findingOf(name) ?? []);
  const findings = Object.entries(evidence).filter(([node]) => !variedFindings.includes(node));
  const fixed = Object.fromEntries(
    Object.entries(parts).filter(([name]) => !varied.includes(name)),
  );
  const saysFindings = findings.length > 0 || variedFindings.length === 0;
  const question = { ...fixed, ...(saysFindings && { evidence: Object.fromEntries(findings) }) };
  const source = `${diagram.name || "Untitled model"}, revision ${revision}`;
  return (
    <Text size="sm" c="dimmed" role="note">
      {[source, questionLine(question, diagram)].filter(Boolean).join(" · ")}
      <UnconfirmedCaveat diagram={diagram} />
    </Text>
  );
}
