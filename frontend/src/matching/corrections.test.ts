import { expect, test } from "vitest";
import { asDiagram } from "../document/types";
import { corrected, matchOptions, NO_CORRECTIONS, onlyFor } from "./corrections";

const model = (node: object) =>
  asDiagram({ nodes: [{ id: "Heat", kind: "chance", states: ["yes", "no"], ...node }] });
const valued = corrected(NO_CORRECTIONS, "temp", { node: "Heat", values: { H: "yes", x: null } });
const scaled = corrected(valued, "temp", { node: "Heat", scale: ["no", 70, "yes"] });

test("corrections follow a renamed node and state", () => {
  const renamed = { id: "Hot", identity: "Heat", states: ["on", "no"] };
  expect(matchOptions(scaled, model({ ...renamed, state_identities: { on: "yes" } }))).toEqual({
    columns: { temp: "Hot" },
    ignore: [],
    missing: [],
    values: { temp: { H: "on", x: null } },
    thresholds: { temp: ["no", 70, "on"] },
  });
});

test("what names a removed state is asked about again", () => {
  const { values, thresholds } = matchOptions(scaled, model({ states: ["maybe", "no"] }));
  expect([values, thresholds]).toEqual([{ temp: { x: null } }, {}]);
});

test("matching a column anew forgets how its values were matched", () => {
  expect(corrected(scaled, "temp", { node: null }).columns).toEqual({
    temp: { node: null, values: {} },
  });
});

test("corrections go with their data set", () => {
  expect(onlyFor(scaled, new Set(["temp"]))).toEqual(scaled);
  expect(onlyFor(scaled, new Set(["noise"]))).toEqual(NO_CORRECTIONS);
});
