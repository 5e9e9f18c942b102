"""Foresee, from shapes and prices alone, which kind of branch and bound can finish."""

import math

import numpy as np

from activefusion_solver.effort import AFFORDABLE, CHEAP
from activefusion_solver.search.bounds import AffordableBounds, Bounds, SampledBounds
from activefusion_solver.search.catalogue import SensorCatalogue
from activefusion_solver.search.leaderboard import Leaderboard
from activefusion_solver.search.sets import members, set_of
from activefusion_solver.search.valuer import SetValuer
from activefusion_solver.value.common_sample import Judge

_GROWTH = 1.7
"""Each further sensor multiplies the nodes by about this much, on models in the paper's style."""
_COST_STEPS = 500
_PROOF_EFFORT = 3e9
_QUICK_PROOF_EFFORT = 2.5e8
_LISTING_EFFORT = 1e10
_EFFORT_OF_A_NODE = 6e4
_EFFORT_OF_A_SET = 2e4
_SAVED_BY_GOOD_SETS = 10
"""Starting from the sets of a local search divides the nodes by about this much."""
_SHARE_FOR_A_BOUND = 1 / 30
"""A search that is not expected to finish still tightens the upper bound, for this much effort."""


def expected_nodes(sensors: int) -> float:
    return _GROWTH ** min(sensors, 500)


def proof_is_quick(catalogue: SensorCatalogue) -> bool:
    """Tell whether a search on exact bounds would end before a local search could help it."""
    return expected_nodes(catalogue.optional.bit_count()) * _EFFORT_OF_A_NODE <= _QUICK_PROOF_EFFORT


def choose_bounds(
    judge: Judge, board: Leaderboard, separate: int, ration: float, *, exact: bool
) -> Bounds | None:
    """Return the bounds most likely to rule on all sets within the effort `ration`, if any.

    The sensors `separate` are bounded in parts of their own, and add few nodes.
    """
    valuer, catalogue = judge.valuer, board.catalogue
    tangled = (catalogue.optional & ~separate).bit_count()
    branching = expected_nodes(tangled) * _EFFORT_OF_A_NODE / _SAVED_BY_GOOD_SETS
    listing = _contenders(board, valuer.evpi.gross) * _EFFORT_OF_A_SET
    hopeful = min(branching, listing) <= ration
    allowance = ration if hopeful else ration * _SHARE_FOR_A_BOUND
    if exact or (separate and not tangled and valuer.effort(catalogue.offered) <= AFFORDABLE):
        return Bounds(judge, allowance)
    if valuer.method == "exact" or (valuer.method == "auto" and listing <= _LISTING_EFFORT):
        return AffordableBounds(judge, allowance)
    return SampledBounds(judge, board, allowance) if hopeful else None


def exact_bounds_are_affordable(valuer: SetValuer, catalogue: SensorCatalogue) -> bool:
    """Tell whether bounding by exact values is quick, or no slower than by sampled ones."""
    if valuer.method == "sampled":
        return False
    whole = valuer.effort(catalogue.offered)
    free = members(catalogue.optional)
    nodes = expected_nodes(len(free))
    if whole * nodes <= _PROOF_EFFORT:
        return True
    if 10 * whole > _PROOF_EFFORT:
        return False
    # A typical node has ruled out about a third of the sensors.
    typical = valuer.effort(catalogue.offered & ~set_of(free[::3]))
    return typical <= CHEAP or typical * nodes <= _PROOF_EFFORT


def _contenders(board: Leaderboard, scale: float) -> float:
    """Bound the number of allowed sets cheap enough to earn a place, were they worth `scale`."""
    catalogue = board.catalogue
    costs = [catalogue.costs[sensor] for sensor in members(catalogue.optional)]
    room = min(catalogue.max_size - catalogue.required.bit_count(), len(costs))
    by_size = min(sum(math.comb(len(costs), size) for size in range(min(int(room), 40) + 1)), 1e99)
    limit = min(catalogue.budget, scale - board.least_net if catalogue.priced else math.inf)
    slack = limit - catalogue.cost(catalogue.required)
    if not 0 < slack < math.inf:
        return by_size if slack > 0 else min(by_size, 2.0 ** min(costs.count(0), 300))
    counts = np.zeros(_COST_STEPS + 1)
    counts[0] = 1
    for cost in costs:
        if (steps := int(min(cost / slack, 2) * _COST_STEPS)) <= _COST_STEPS:
            counts[steps:] = np.minimum(counts[steps:] + counts[: len(counts) - steps], 1e99)
    return min(by_size, float(counts.sum()))
