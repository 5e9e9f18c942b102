"""The solver reads each spelling as the page does: `numbers.test.ts` runs the same cases."""

import json
from pathlib import Path

import pytest

from activefusion_solver.errors import InputError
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


@pytest.mark.parametrize(
    ("text", "cost"),
    [
        ('sensor,cost,requires\nA,1.250,"1,2"', 1.25),
        ("host,cost\n192.168.100.200,1.250\n10.0.0.1,2", 1.25),
        ('sensor,cost,rooms\nA,1.250,"1,2"\nB,2,hall', 1.25),
        ("sensor;cost\n1.1;1.250 €\n1.2;2", None),
        ("sensor;cost;Part no.\nA;1.250 €;2.1", None),
        ("sensor;cost;release\nA;1.250 €;2.1\nB;2;3.0.1", None),
        ("sensor;cost;dropout\n1.1;1.250 €;7,5%\n1.2;2;n/a", 1250),
    ],
)
def test_only_columns_of_numbers_settle_a_separator(text, cost):
    sheet = read_sheet(text.encode(), expect=["cost"])
    if cost is None:
        with pytest.raises(InputError, match="could mean 1250 or 1"):
            sheet.numbers([1])
    else:
        assert sheet.numbers([1])[0, 0] == cost
