"""A ranking says in a sentence how far it can be trusted."""

import pytest

import activefusion_solver as af
from activefusion_solver.selection.schema import Selection
from activefusion_solver.selection.verdict import with_verdict


@pytest.fixture(scope="module")
def ranking():
    return af.select(af.example("pump"))


def test_select_gives_its_verdict(ranking):
    assert ranking.verdict.startswith("No other set does better (branch and bound, ")


@pytest.mark.parametrize(
    ("facts", "claim"),
    [
        (
            {"optimality": "confident"},
            "With 95% confidence, no other set does better by more than the tolerance",
        ),
        (
            {"upper_bound": 47},
            "A better set may exist, but none above 47: it would add at most 7, or 10% of perfect "
            "information",
        ),
        ({"upper_bound": 40}, "No set seems to be above 40, but that is not proven"),
        ({"proven_sets": 2}, "No other set does better; the order below place 2 is not proven"),
        (
            {"optimality": "proven", "proof_tolerance": 0.0001},
            "No other set does better by more than 0.007, or 0.01% of perfect information",
        ),
    ],
)
def test_a_verdict_says_what_could_be_left(ranking, facts, claim):
    unproven = {"optimality": "unproven", "proven_sets": 0, "search": "greedy", "sets_valued": 1}
    first = ranking.sets[0].model_copy(update={"net": 40})
    figures = {"sets": [first], "perfect_information": 70}
    verdict = with_verdict(ranking.model_copy(update=unproven | figures | facts)).verdict
    assert verdict == f"{claim} (greedy, 1 set valued)."


def test_a_ranking_stored_without_a_verdict_is_read(ranking):
    assert Selection.model_validate(ranking.model_dump(exclude={"verdict"})).sets == ranking.sets
