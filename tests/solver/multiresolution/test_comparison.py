import math

import numpy as np
import pytest

from activefusion_solver.multiresolution.comparison import SimulationOptions, compare_searches
from activefusion_solver.multiresolution.descent import descend
from activefusion_solver.multiresolution.items import Items
from activefusion_solver.multiresolution.samples import sample
from activefusion_solver.multiresolution.schema import LocateOptions
from activefusion_solver.multiresolution.simulation import GroundTruth


@pytest.mark.parametrize(
    ("response", "expected"),
    [
        # Node 3 holds item 0, and weighs 0.5 + 0.3 / 4; node 2, item 3 and 0.2 + 0.3 / 2.
        ("choice", [0.7 * 0.575 + 0.1, 0.7 * 0.35 + 0.1]),
        ("threshold", [0.7, 0.3]),
        ("noisy_or", [1 - 0.7 * 0.5] * 2),
    ],
)
def test_simulated_answers_come_as_often_as_the_model_says(response, expected):
    truth, random = GroundTruth(Items.numbered(4), [0, 3], [0.5, 0.2]), np.random.default_rng(0)
    options = LocateOptions(k=2, noise=0.3, detection=0.5, response=response)
    named = [index for _ in range(4000) for index in truth.answer([3, 2], options, random)]
    assert np.bincount(named) / 4000 == pytest.approx(expected, abs=0.025)


def test_descent_asks_only_about_folders_and_items():
    items = sample("racks")

    def ask(shown):
        assert len(shown) <= 3
        assert items.addressable[shown].all()
        return [i for i, n in enumerate(shown) if items.tree.start[n] <= 3071 < items.tree.stop[n]]

    # Pages of three among 4 halls, 6 rows, 8 racks and 16 units.
    found, queries = descend(items, 3, ask, 100)
    assert found == 3071
    assert 4 <= queries <= 2 + 2 + 3 + 6


def test_methods_are_compared_beside_the_bound():
    result = compare_searches(Items.numbered(729), SimulationOptions(runs=4, noise=0))
    [usual] = [each for each in result.settings if (each.varied, each.value) == ("k", 8)]
    assert usual.bound == pytest.approx(math.log(729, 9))
    queries = {outcome.method: outcome.queries for outcome in usual.outcomes}
    assert usual.bound <= queries["default"] <= queries["descent"] < queries["greedy"]


def test_a_cancelled_comparison_keeps_what_it_has():
    result = compare_searches(None, SimulationOptions(runs=10_000), lambda progress: True)
    assert result.cut_short
