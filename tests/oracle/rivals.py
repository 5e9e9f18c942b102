"""Two rivals for choosing sensors, written apart from the solver's search: greedy, and HiGHS."""

import math
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

Names = frozenset[str]


def greedy_with_swaps(
    gross: Callable[[Names], float],
    costs: Mapping[str, float],
    budget: float = math.inf,
    max_size: float = math.inf,
    should_stop: Callable[[], bool] = lambda: False,
) -> Names:
    """Add the best sensor while that pays; then add, drop and swap until nothing does.

    Under a budget it grows one set by gain and one by gain for the price, and keeps the better.
    `should_stop` cuts short only the swaps.
    """

    def cost(chosen: Names) -> float:
        return math.fsum(costs[name] for name in chosen)

    @cache
    def net(chosen: Names) -> float:
        is_allowed = len(chosen) <= max_size and cost(chosen) <= budget * (1 + 1e-12)
        return gross(chosen) - cost(chosen) if is_allowed else -math.inf

    def grown(prices: Mapping[str, float]) -> Names:
        chosen = Names()
        while True:
            rates = {name: (net(chosen | {name}) - net(chosen)) / prices[name] for name in costs}
            best = max(rates, key=rates.__getitem__)
            if rates[best] <= 0:
                return chosen
            chosen |= {best}

    by_gain = grown(dict.fromkeys(costs, 1.0))
    chosen = max(by_gain, grown(costs) if math.isfinite(budget) else by_gain, key=net)
    before = None
    while chosen != before:
        before = chosen
        for rest in [before, *(before - {member} for member in sorted(before))]:
            if should_stop():
                return chosen
            best = max([rest, *(rest | {name} for name in costs)], key=net)
            if net(best) > net(chosen) + 1e-9:
                chosen = best
                break
    return chosen


def highs_coverage(
    document: Mapping[str, Any], budget: float = math.inf, max_size: float = math.inf
) -> Names:
    """Solve a model of perfect alarms, as `generators.coverage` makes them, as an integer program.

    Its variables say which alarms are bought, and then which events are heard.
    """
    hypothesis, *alarms, _, utility = document["nodes"]
    payoff = np.reshape(utility["table"], (-1, 2))
    saved = (np.array(hypothesis["table"][0]) * (payoff[:, 0] - payoff[:, 1]))[1:]
    hears = np.array([alarm["table"] for alarm in alarms])[:, 1:, 0].T
    costs = np.array([alarm["sensor"]["cost"] for alarm in alarms])
    limits = np.pad([costs, np.ones_like(costs)], ((0, 0), (0, len(saved))))
    heard = sparse.hstack([-sparse.csr_array(hears), sparse.eye_array(len(saved))])
    found = milp(
        np.r_[costs, -saved],
        constraints=[
            LinearConstraint(heard, ub=0),
            LinearConstraint(limits, ub=[budget, max_size]),
        ],
        integrality=np.r_[np.ones_like(costs), np.zeros_like(saved)],
        bounds=Bounds(0, 1),
        options={"mip_rel_gap": 0},
    )
    bought = found.x[: len(alarms)] > 0.5
    return Names(alarm["id"] for alarm, is_bought in zip(alarms, bought, strict=True) if is_bought)
