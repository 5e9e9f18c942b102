"""Every evaluator against the plain enumerator, on diagrams with every feature mixed in."""

import numpy as np
import pytest

import activefusion_solver as af
from activefusion_solver.decision import clusters
from activefusion_solver.value import exact, groups, importance_sampling, sample_batch, stream
from tests import oracle
from tests.solver.questions import random_question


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
    assert found.cost == pytest.approx(oracle.cost(document, sensors))
    assert 0 <= found.gross <= found.perfect_information + 1e-9


@pytest.mark.parametrize("seed", range(150))
def test_exact(seed):
    check_exact(seed)


PATHS = {
    "cut groups": [(exact, "_LARGEST_WHOLE_GROUP", 0), (groups, "SMALL_TABLE", 0)],
    "merged outcomes": [(exact, "_WORTH_MERGING", 0)],
    "kernel": [(exact, "_WORTH_COMPILING", 0)],
    "sorting": [(stream, "_SORTING_OVERHEAD", 0), (stream, "_SORTING_PER_COLUMN", 0)],
}


@pytest.mark.parametrize("path", PATHS)
def test_the_paths_meant_for_large_problems(path, monkeypatch):
    for setting in PATHS[path]:
        monkeypatch.setattr(*setting)
    for seed in range(60):
        check_exact(seed)


def test_solving_the_whole_diagram_for_each_set(monkeypatch):
    monkeypatch.setattr(clusters, "MAX_HYPOTHESIS_STATES", 0)
    for seed in range(60):
        if "target" not in random_question(seed)[1]:
            check_exact(seed)


@pytest.mark.parametrize("tabulated", [True, False])
def test_sampled_intervals_hold_the_truth(tabulated, monkeypatch):
    if not tabulated:
        for module in (groups, importance_sampling, sample_batch):
            monkeypatch.setattr(module, "SMALL_TABLE", 0)
        monkeypatch.setattr(sample_batch.Bank, "_is_tabled", lambda *_: False)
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
