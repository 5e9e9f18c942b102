import { expect, test } from "vitest";
import cases from "../../../tests/number_spellings.json";
import {
  numberReader,
  type Quantity,
  readField,
  readNumber,
  withDecimalMark,
  writeNumber,
} from "./numbers";

// The solver's tests run the same cases.
test.each(cases)("$text beside $beside", ({ text, beside = [], quantity, value, refused }) => {
  const read = numberReader([text, ...beside], (quantity ?? "amount") as Quantity);
  if (refused) expect(() => read(text)).toThrow(refused);
  else expect(read(text)).toBe(value);
});

test("a number that the page writes reads back, whatever stands beside it", () => {
  for (let thousandths = -20_000; thousandths < 1_200_000; thousandths += 997) {
    const value = thousandths / 1000;
    expect(readNumber(writeNumber(value), "amount")).toBe(value);
    expect(numberReader(["0,5"], "amount")(writeNumber(value))).toBe(value);
  }
});

test("the user's choice of decimal mark settles the doubtful cells and leaves the rest", () => {
  const cells = ["1.250 €", "(1.125)", "12", "required"];
  expect(cells.map((cell) => withDecimalMark(cell, ","))).toEqual([
    "1250",
    "-1125",
    "12",
    "required",
  ]);
  expect(cells.map((cell) => withDecimalMark(cell, "."))).toEqual([
    "1.25",
    "-1.1250",
    "12",
    "required",
  ]);
});

test("a field names itself and its range", () => {
  expect(() => readField("The cost", "-1", 0)).toThrow("The cost is -1. Give 0 or more.");
  expect(() => readField("The dropout", "15", 0, 1)).toThrow("from 0% to 100%");
});
