import { expect, test } from "vitest";
import { completeQuestion, withFittingQuestion, withQuestion } from "./framing";
import { addNodes, blankNode } from "./nodes";
import { asDiagram } from "./types";

const HERE = { x: 0, y: 0 };
const NETWORK = asDiagram({ nodes: [blankNode("chance", "Fault", HERE)] });

test("a document stores only the parts of a question that are set", () => {
  const blank = completeQuestion(NETWORK);
  expect(withQuestion(NETWORK, blank)).toBe(NETWORK);
  expect(withQuestion(NETWORK, { ...blank, budget: 0 }).question).toEqual({ budget: 0 });
});

test("a network that gains a decision loses the target and stakes that the solver would refuse", () => {
  const asked = withQuestion(NETWORK, { target: "Fault", stakes: 100, budget: 5 });
  expect(withFittingQuestion(asked)).toBe(asked);
  const deciding = addNodes(asked, [blankNode("decision", "Repair", HERE)]);
  expect(withFittingQuestion(deciding).question).toEqual({ budget: 5 });
});
