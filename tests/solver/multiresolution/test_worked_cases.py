"""Cases worked by hand. Four items hang as (3, 4) under node 1 and (5, 6) under node 2."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import dirichlet

from activefusion_solver.multiresolution.hierarchy import regrow
from activefusion_solver.multiresolution.items import Items
from activefusion_solver.multiresolution.schema import LocateOptions
from activefusion_solver.multiresolution.search import AnsweredQuery, ItemSearch
from tests.oracle.queries import information

FLAT = {"method": "published", "goal": "several", "noise": 0, "concentration": 4}
TREE = {"goal": "several", "noise": 0, "concentration": 4}


def four(*steps, **options):
    return ItemSearch(Items.numbered(4), LocateOptions(**options), steps)


def values(search):
    return [item.value for item in sorted(search.ranking(), key=lambda item: item.id)]


def branch_counts(search, node):
    left, belief = search.items.tree.left[node], search.belief
    return belief.masses.share[left : left + 2] * belief.counts[node]


@pytest.mark.parametrize("belief", [FLAT, TREE])
@pytest.mark.parametrize(
    ("concentration", "shown", "expected"),
    [(2, [1], math.log(2) - 0.5), (4, [1], 0.109814), (4, [3, 4], 0.206387), (4, [3, 2], 0.206387)],
)
def test_information_of_cell_counts(belief, concentration, shown, expected):
    search = four(**belief | {"concentration": concentration})
    assert information(search, [shown])[0] == pytest.approx(expected, abs=5e-7)


def test_flat_projection():
    counts = four(AnsweredQuery([1], [0]), **FLAT).belief.item_counts
    assert counts == pytest.approx([1.220496, 1.220496, 0.895625, 0.895625], abs=5e-7)
    assert dirichlet(counts).entropy() == pytest.approx(-1.870307, abs=5e-7)


def test_flat_projection_forgets_a_large_cluster():
    search = ItemSearch(Items.numbered(1024), LocateOptions(method="published", noise=0))
    search.record(AnsweredQuery([7], [0]))
    assert search.belief.masses.of(7) == pytest.approx(0.1259, abs=5e-5)


def test_tree_is_conjugate_to_a_named_cluster():
    search = four(AnsweredQuery([1], [0]), **TREE)
    assert branch_counts(search, 0) == pytest.approx([3, 2])
    assert branch_counts(search, 1) == pytest.approx([1, 1])


def test_tree_matches_moments_after_none():
    search = four(AnsweredQuery([3], []), **TREE)
    assert branch_counts(search, 0) == pytest.approx([21 / 11, 24 / 11])
    assert branch_counts(search, 1) == pytest.approx([12 / 13, 15 / 13])


def test_single_target_with_noise():
    search = four(AnsweredQuery([3, 4], [0]), k=2, noise=0.3)
    assert values(search) == pytest.approx(np.array([8, 1, 1, 1]) / 11)


def test_tree_search_gains_three_bits_where_greedy_gains_under_two():
    def bits(method):
        query = ItemSearch(Items.numbered(1024), LocateOptions(noise=0, method=method)).query()
        cells = [len(cluster) / 1024 for cluster in query]
        return -sum(p * math.log2(p) for p in [*cells, 1 - sum(cells)] if p)

    assert 3 <= bits("default") <= math.log2(9)
    assert bits("greedy") == pytest.approx(1.97, abs=0.005)


def test_threshold():
    search = four(goal="several", response="threshold", concentration=6, threshold=0.3, noise=0.1)
    assert information(search, [[3]])[0] == pytest.approx(0.333785, abs=5e-7)
    search.record(AnsweredQuery([3], [0]))
    assert values(search)[0] == pytest.approx(0.388531, abs=5e-7)


@pytest.mark.parametrize(
    ("named", "expected"),
    [([], [0.010989, 0.041096, 0.005236]), ([0], [0.235021, 0.692732, 0.117903])],
)
def test_noisy_or(named, expected):
    # The first three of five items, which are node 1, have relevance 0.1, 0.3 and 0.05.
    priors = np.array([0.1, 0.3, 0.05, 0.25, 0.3])
    items = replace(Items.numbered(5), tree=regrow(np.array([3, 1, 4, 2])), priors=priors)
    search = ItemSearch(items, LocateOptions(response="noisy_or", detection=0.9, noise=0.05))
    search.record(AnsweredQuery([1], named))
    assert values(search) == pytest.approx([*expected, 0.25, 0.3], abs=5e-7)


def test_noisy_or_information_rests_on_the_chance_of_no():
    def h(p):
        return -p * math.log(p) - (1 - p) * math.log(1 - p)

    priors = np.array([0.1, 0.3, 0.05, 0.25, 0.3])
    items = replace(Items.numbered(5), tree=regrow(np.array([3, 1, 4, 2])), priors=priors)
    search = ItemSearch(items, LocateOptions(response="noisy_or", detection=0.9, noise=0.05))
    clear = 0.9 * 0.7 * 0.95
    expected = h(0.602686) - clear * h(0.05) - (1 - clear) * h(0.95 * 0.1)
    assert information(search, [[1]])[0] == pytest.approx(expected, abs=5e-7)
