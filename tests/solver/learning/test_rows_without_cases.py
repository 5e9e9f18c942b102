import pytest

import activefusion_solver as af

MODEL = {
    "nodes": [
        {
            "id": "Wear",
            "kind": "chance",
            "states": ["low", "some", "bad"],
            "table": [[0.7, 0.2, 0.1]],
        },
        {
            "id": "Heat",
            "kind": "chance",
            "states": ["yes", "no"],
            "parents": ["Wear"],
            "table": [[0.1, 0.9], [0.5, 0.5], [0.95, 0.05]],
            "unconfirmed": [1, 2],
        },
    ]
}
CASES = ["Wear,Heat", *["low,no"] * 6, "low,yes", *["some,yes"] * 3]


@pytest.mark.parametrize(
    ("more", "options"),
    [([], {}), ([], {"prior_rows": 20}), (["bad,", "low,"], {"rule": "em"}), (["low,"] * 9, {})],
)
def test_a_row_that_no_case_bears_on_stays_as_it_is(sheet, more, options):
    result = af.learn(MODEL, sheet(*CASES, *more), **options)
    heat = result.model.nodes[1]
    assert (heat.table[2], heat.unconfirmed, result.kept_rows) == ([0.95, 0.05], [2], 1)
    assert "No case bears on 1 table row, which stays as it is, in 'Heat'." in result.notes


def test_each_change_gives_the_cases_behind_it(sheet):
    changes = af.learn(MODEL, sheet(*CASES)).changes
    assert {c.given.get("Wear"): c.cases for c in changes} == {None: 10, "low": 7, "some": 3}
    assert changes[0].after == pytest.approx([3.2 / 3.4, 0.2 / 3.4])


def test_a_row_that_only_incomplete_cases_bear_on_moves_from_where_it_was(sheet):
    result = af.learn(MODEL, sheet(*CASES, ",yes"), rule="em")
    rows = [change for change in result.changes if change.node == "Heat"]
    assert sum(row.inferred_cases for row in rows) == pytest.approx(1)
    assert 0.95 < result.model.nodes[1].table[2][0] < 0.97
