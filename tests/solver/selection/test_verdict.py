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
    ("optimality", "claim"),
    [
        ("confident", "With 95% confidence, no other set does better by more than the tolerance"),
        ("unproven", "A better set may exist, but none above 1,235"),
    ],
)
def test_a_ranking_without_a_proof_says_what_could_be_left(ranking, optimality, claim):
    facts = {"optimality": optimality, "upper_bound": 1234.6, "search": "greedy", "sets_valued": 1}
    verdict = with_verdict(ranking.model_copy(update=facts)).verdict
    assert verdict == f"{claim} (greedy, 1 set valued)."


def test_a_ranking_stored_without_a_verdict_is_read(ranking):
    assert Selection.model_validate(ranking.model_dump(exclude={"verdict"})).sets == ranking.sets
