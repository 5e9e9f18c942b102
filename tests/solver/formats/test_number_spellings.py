"""The solver reads each spelling as the page does: `numbers.test.ts` runs the same cases."""

import json
from pathlib import Path

import pytest

from activefusion_solver.formats.sheets import read_sheet
from activefusion_solver.formats.sheets.numbers import decimal_marks, parse_number

CASES = json.loads((Path(__file__).parents[2] / "number_spellings.json").read_bytes())


def on_its_own(text, beside, quantity):
    return parse_number(text, decimal_marks([text, *beside]), quantity)


def in_a_sheet(text, beside, quantity):
    header = "\t".join(["name", "number", *(f"other {n}" for n in range(len(beside)))])
    sheet = read_sheet("\t".join([f"{header}\nrow", text, *beside]).encode(), expect=["number"])
    return sheet.numbers([1], quantity).item()


@pytest.mark.parametrize("read", [on_its_own, in_a_sheet])
def test_every_spelling(read):
    for case in CASES:
        try:
            found = read(case["text"], case.get("beside", []), case.get("quantity", "amount"))
        except ValueError as refusal:
            assert str(refusal).endswith(case.get("refused", "no refusal")), case  # noqa: PT017
        else:
            assert found == case.get("value"), case
