"""`uncertainty` gives the same answer from a batch of draws as from a search in each."""

import pytest

import activefusion_solver as af
from activefusion_solver.explanation import simulation
from activefusion_solver.value.grid import drawn_best
from tests.solver.grid.models import Problem
from tests.solver.questions import random_question
from tests.solver.spying import spy


def questions():
    for seed in range(12):
        problem = Problem(seed)
        if problem.nets():
            yield problem.document, problem.limits
    for seed in range(36):
        yield random_question(seed, sensors=4, hidden=2)


def test_draws_scored_together_agree_with_draws_searched_apart(monkeypatch):
    monkeypatch.setattr(drawn_best, "_OUTCOMES_IN_A_BLOCK", 8)
    monkeypatch.setattr(simulation, "_BATCH", 5)
    batches, combined = (
        spy(monkeypatch, simulation, "best_sets"),
        spy(monkeypatch, drawn_best, "_combined"),
    )
    compared = 0
    for document, options in questions():
        options = options | {"sample_size": 30, "draws": 8, "top": 2, "time_limit": None}
        batches.clear()
        together = af.uncertainty(document, **options)
        if not batches:
            continue
        with monkeypatch.context() as patch:
            patch.setattr(simulation, "has_few_sets", lambda *_: False)
            apart = af.uncertainty(document, **options)
        assert together.optimality == apart.optimality == "proven"
        assert [own.sensors for own in together.sets] == [own.sensors for own in apart.sets]
        assert figures(together) == pytest.approx(figures(apart), rel=1e-6, abs=1e-7)
        compared += 1
    assert compared >= 18
    assert combined


def figures(result):
    each = ([own.chance_best, own.expected_regret, *own.net_range] for own in result.sets)
    return [result.margin, *(figure for own in each for figure in own)]
