"""The ways of choosing sensors that `compare` sets side by side."""

from collections.abc import Iterable

import numpy as np

from activefusion_solver.fusion.planner import best_plan
from activefusion_solver.fusion.schema import StrategyName
from activefusion_solver.fusion.situation import FixedSet, Policy, Situation
from activefusion_solver.value.market import Market
from activefusion_solver.value.masks import members

LABELS: dict[StrategyName, str] = {
    "none": "No sensors",
    "all": "All sensors",
    "random": "Random set",
    "ranking": "One-at-a-time ranking",
    "best_set": "Best set",
    "plan": "Sequential plan",
}
_RANDOM_SETS = 256


def policies_of(
    name: StrategyName, situation: Situation, effort: float, size: int, rng: np.random.Generator
) -> tuple[list[Policy], str | None]:
    """Return a strategy's policies, and any doubt that it is the best of its kind.

    Each keeps every constraint. Only the random strategy has several: sets of `size` sensors.
    """
    market = situation.market
    offered, doubt = members(market.offered), None
    match name:
        case "plan":
            planned = best_plan(situation, effort)
            doubt = planned.remark and "The sequential plan is not proven optimal."
            return [planned.policy], doubt
        case "random":
            orders = (rng.permutation(offered).tolist() for _ in range(_RANDOM_SETS))
            sets = [_filled(market, order, size) for order in orders]
        case "best_set":
            sets = [situation.best_set]
            if situation.search.optimality == "unproven":
                doubt = "The best set is not proven optimal."
        case "all":
            sets = [_filled(market, sorted(offered, key=market.costs.__getitem__), len(offered))]
        case "ranking":
            sets = [_filled(market, _paying_alone(situation), len(offered))]
        case "none":
            sets = [market.required]
    policies = {chosen: FixedSet(situation, members(chosen)) for chosen in sets}
    return [policies[chosen] for chosen in sets], doubt


def _paying_alone(situation: Situation) -> list[int]:
    """Return the sensors that are worth their price by themselves, the best first."""
    market, judge = situation.market, situation.judge
    required = market.required
    base, nets = judge.value(required).gross, {}
    for sensor in members(market.offered & ~required):
        alone = required | market.needs[sensor]
        nets[sensor] = market.net(judge.value(alone).gross - base, market.cost(alone, required))
    worthwhile = [s for s, net in nets.items() if net > 1e-12 * situation.valuer.ceiling]
    return sorted(worthwhile, key=lambda sensor: -nets[sensor])


def _filled(market: Market, order: Iterable[int], size: int) -> int:
    """Add each sensor of `order` that the constraints allow, up to `size`."""
    chosen = market.required
    for sensor in order:
        if chosen.bit_count() >= size:
            break
        if market.allows(larger := chosen | market.needs[sensor]):
            chosen = larger
    return chosen
