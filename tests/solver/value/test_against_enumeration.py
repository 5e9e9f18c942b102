"""Every evaluator against the plain enumerator, on diagrams with every feature mixed in."""

from itertools import product

import numpy as np
import pytest

import activefusion_solver as af
from activefusion_solver import effort
from activefusion_solver.decision import clusters
from activefusion_solver.decision.payoff import SingleDecision
from activefusion_solver.effort import WorkBudget
from activefusion_solver.value import (
    exact,
    groups,
    importance_sampling,
    kernels,
    sample_batch,
    untabulated,
)
from activefusion_solver.value.separator import Cut
from activefusion_solver.value.stream import Streamer
from activefusion_solver.value.whole_diagram import WholeDiagramValuer
from tests import oracle
from tests.solver.questions import random_question
from tests.solver.spying import spy


def picked(document, seed):
    sensors = oracle.sensors.on_offer(document)
    return [
        name
        for name in sensors
        if np.random.default_rng([seed, len(name), ord(name[-1])]).random() < 0.8
    ]


def check_exact(seed):
    document, options = random_question(seed)
    sensors = picked(document, seed)
    found = af.voi(document, sensors, "exact", **options)
    assert found.gross == pytest.approx(oracle.gross(document, sensors, **options), abs=1e-9)
    assert found.method == "exact"
    assert found.cost == pytest.approx(oracle.cost(document, sensors))
    assert 0 <= found.gross <= found.perfect_information + 1e-9


@pytest.mark.parametrize("seed", range(150))
def test_exact(seed):
    check_exact(seed)


PATHS = {
    "cut groups": [(exact, "_LARGEST_WHOLE_GROUP", 0), (groups, "SMALL_TABLE", 0)],
    "merged outcomes": [(exact, "_WORTH_MERGING", 0)],
    "kernel": [(exact, "_WORTH_COMPILING", 0)],
    "sorting": [(effort, "SORTING", 0), (effort, "SORTED_COLUMN", 0)],
}
ENTRANCES = {
    "cut groups": (Cut, "tables"),
    "merged outcomes": (exact, "merge_proportional"),
    "kernel": (kernels, "total_of_three"),
    "sorting": (Streamer, "_by_sorting"),
}


@pytest.mark.parametrize("path", PATHS)
def test_the_paths_meant_for_large_problems(path, monkeypatch):
    for setting in PATHS[path]:
        monkeypatch.setattr(*setting)
    calls = spy(monkeypatch, *ENTRANCES[path])
    taken = 0
    for seed in range(60):
        calls.clear()
        check_exact(seed)
        if calls:
            taken += 1
    assert taken >= 5


@pytest.mark.parametrize("compiled", [True, False])
def test_many_actions_gain_what_the_best_of_them_does(compiled):
    rng = np.random.default_rng(0)
    for states, actions in product((2, 3), (2, 5, 6, 7, 8, 200)):
        # Many points of a sphere are best somewhere. Copies and lowered copies add nothing.
        utilities = rng.normal(size=(states, actions))
        utilities /= np.linalg.norm(utilities, axis=0)
        utilities = np.hstack([utilities, utilities[:, :3], utilities[:, :3] - 1])
        prior = rng.dirichlet(np.ones(states))
        left, right = (rng.random((states, 1, size)) ** 4 for size in (3, 1100))
        joint = (left.transpose(0, 2, 1) * right).reshape(states, -1)
        scores = utilities.T @ joint
        truth = (scores.max(axis=0) - scores[(prior @ utilities).argmax()]).sum()
        streamer = Streamer(SingleDecision(prior, utilities), WorkBudget(), compiled=compiled)
        assert streamer.total(left, right) == pytest.approx(truth)
        assert streamer.total_of(joint) == pytest.approx(truth)


def test_solving_the_whole_diagram_for_each_set(monkeypatch):
    monkeypatch.setattr(clusters, "MAX_HYPOTHESIS_STATES", 0)
    monkeypatch.setattr(untabulated, "_is_additive", lambda _: False)
    solves = spy(monkeypatch, WholeDiagramValuer, "_solve")
    for seed in range(60):
        if "target" not in random_question(seed)[1]:
            check_exact(seed)
    assert len(solves) >= 20


@pytest.mark.parametrize("tabulated", [True, False])
def test_sampled_intervals_hold_the_truth(tabulated, monkeypatch):
    if not tabulated:
        for module in (groups, importance_sampling, sample_batch):
            monkeypatch.setattr(module, "SMALL_TABLE", 0)
        monkeypatch.setattr(sample_batch.SampleBatch, "_is_tabled", lambda *_: False)
    in_network = spy(monkeypatch, importance_sampling.ImportanceSampler, "_draw_network")
    eliminations = spy(monkeypatch, sample_batch.SampleBatch, "_eliminate")
    held = 0
    for seed in range(80):
        document, options = random_question(seed)
        sensors = picked(document, seed)
        truth = oracle.gross(document, sensors, **options)
        found = af.voi(document, sensors, "sampled", seed=seed, **options)
        low, high = found.interval
        held += low - 1e-9 <= truth <= high + 1e-9
        assert abs(found.gross - truth) <= 0.015 * found.perfect_information + 1e-9
    assert held >= 72
    assert (bool(in_network), bool(eliminations)) == (not tabulated, not tabulated)
