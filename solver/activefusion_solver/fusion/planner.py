"""Find the best sequential plan that an effort allows. None is worse than the best fixed set."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

import numpy as np

from activefusion_solver.errors import StoppedError
from activefusion_solver.fusion.families import plan_apart
from activefusion_solver.fusion.lattice import Lattice, lattice_within
from activefusion_solver.fusion.optimal import OptimalPolicy
from activefusion_solver.fusion.situation import FixedSet, Policy, Situation
from activefusion_solver.fusion.stopping import fit_stopping_rule
from activefusion_solver.value.masks import mask_of, members
from activefusion_solver.value.schema import SetValue
from activefusion_solver.value.valuer import Estimate

QUICK = 1.6e7
"""An effort, in rough nanoseconds, for a plan that is made again after every reading."""
_EFFORT_A_SECOND = 3.5e8
_LONGEST_PLAN = 120
_MANY_SENSORS = 16


@dataclass(frozen=True)
class Planned:
    policy: Policy
    gross: float
    cost: float
    best_fixed: SetValue
    remark: str | None
    """Why a better plan may exist; None if this one is optimal."""
    margin: float = 0.0
    """The half-width of the 95% interval of its values."""


def effort_within(time_limit: float | None) -> float:
    """Ration the effort to a third of a time limit, so that the clock seldom decides the answer."""
    return _EFFORT_A_SECOND * min(time_limit or math.inf, _LONGEST_PLAN)


def best_plan(situation: Situation, effort: float) -> Planned:
    """Solve over all sensors; else over the most promising; else fit a rule for stopping early."""
    market, plans = situation.market, list[Planned]()
    useful = _useful(situation) | situation.best_set
    with suppress(StoppedError):
        if apart := plan_apart(situation, useful, effort):
            return _exact(situation, apart, apart.policies, None)
        if whole := lattice_within(situation, market.required, useful, effort):
            return _solved(situation, whole, None)
        others = _by_promise(situation, useful & ~situation.best_set)
        # Each further sensor costs several times the work, and adds less than the one before.
        plans += _over_a_shortlist(situation, others, min(effort, max(effort / 4, QUICK)))
        if effort > QUICK and situation.reads_first:
            plans += _with_a_stopping_rule(situation, others)
    if not plans:
        return _fixed(situation)
    return max(plans, key=lambda plan: market.net(plan.gross - plan.margin, plan.cost))


def _useful(situation: Situation) -> int:
    """Return the sensors on offer that bear on the hypothesis, and their prerequisites."""
    market, questions = situation.market, situation.problem.questions
    if questions is None:
        return market.offered
    relevant = mask_of(s for q in situation.valuer.questions for s in members(q.groups.relevant))
    return market.closure(market.offered & relevant)


def _solved(situation: Situation, lattice: Lattice, remark: str | None) -> Planned:
    policy = OptimalPolicy(situation, lattice, situation.clock)
    return _exact(situation, policy, [(-1, policy)], remark)


def _exact(
    situation: Situation,
    policy: Policy,
    parts: Sequence[tuple[int, OptimalPolicy]],
    remark: str | None,
) -> Planned:
    """Add up the values of `parts`, each of which plans for its own set of sensors."""
    market, (mask, estimate) = situation.market, situation.search.ranking[0]
    if estimate.method != "exact":
        estimate = Estimate(max(sum(part.fixed_gross(mask & own) for own, part in parts), 0.0))
    fixed = situation.valuer.describe(mask, estimate, market)
    gross, cost = sum(part.gross for _, part in parts), sum(part.cost for _, part in parts)
    if market.net(gross, cost) <= fixed.net + 1e-13 * situation.valuer.ceiling:
        # The plan is worth what the set is, and rounding should not say otherwise.
        gross, cost = (fixed.gross, fixed.cost) if market.priced else (fixed.gross, cost)
    return Planned(policy, gross, cost, fixed, remark)


def _over_a_shortlist(situation: Situation, others: Sequence[int], effort: float) -> list[Planned]:
    market, fixed = situation.market, situation.best_set
    # Each further sensor doubles the work, so all but the last of these tries are nearly free.
    lattice, shortlist = None, fixed
    for addition in [0, *(market.needs[sensor] for sensor in others)]:
        situation.clock.check()
        wider = lattice_within(situation, market.required, shortlist | addition, effort)
        if wider is None:
            break
        lattice, shortlist = wider, shortlist | addition
    if lattice is None:
        return []
    remark = (
        f"There are too many sensors to try every plan. This is the best that uses the "
        f"{shortlist.bit_count()} most promising, among them the best fixed set."
    )
    return [_solved(situation, lattice, remark)]


def _with_a_stopping_rule(situation: Situation, others: Sequence[int]) -> list[Planned]:
    market, fixed = situation.market, _fixed_value(situation)
    order, chosen = _by_worth(situation), situation.best_set
    for sensor in others[: max(len(order), _MANY_SENSORS)]:
        if market.allows(larger := chosen | market.needs[sensor]):
            order, chosen = order + situation.in_turn(larger & ~chosen), larger
    rule, advantage, margin, cost = fit_stopping_rule(situation, order)
    if advantage <= max(margin, 1e-9 * situation.valuer.ceiling):
        return []
    gross = fixed.net + advantage - market.net(0.0, cost)
    remark = (
        "There are too many sensors to try every plan. This one reads them in a fixed order and "
        "stops once the best action is clear enough; its values are simulated."
    )
    return [Planned(rule, gross, cost, fixed, remark, math.hypot(margin, _doubt(situation)))]


def _fixed(situation: Situation) -> Planned:
    remark = "No plan better than reading the whole of the best fixed set was found."
    order, fixed = _by_worth(situation), _fixed_value(situation)
    policy = FixedSet(situation, order)
    return Planned(policy, fixed.gross, fixed.cost, fixed, remark, _doubt(situation))


def _fixed_value(situation: Situation) -> SetValue:
    return situation.valuer.describe(*situation.search.ranking[0], situation.market)


def _doubt(situation: Situation) -> float:
    return situation.search.ranking[0][1].margin


def _by_worth(situation: Situation) -> list[int]:
    """Order the best set: what is required, then what says most for its price."""
    market = situation.market
    order, read = situation.in_turn(market.required), market.required
    for sensor in sorted(members(situation.best_set), key=lambda s: -_yield(situation, s)):
        order += situation.in_turn(market.needs[sensor] & ~read)
        read |= market.needs[sensor]
    return order


def _by_promise(situation: Situation, sensors: int) -> list[int]:
    """Take turns between those that add most to the best set, and those that say most alone.

    A dear, decisive test belongs to no good set, yet may be just what a doubtful case needs.
    """
    market, fixed, judge = situation.market, situation.best_set, situation.judge
    listed = members(sensors)
    if len(listed) > _MANY_SENSORS:
        gains = judge.gains(fixed, listed).tolist()
    else:
        gains = [judge.value(fixed | 1 << sensor).gross for sensor in listed]
    situation.clock.check()
    nets = [
        market.net(g, market.cost(market.needs[s], fixed))
        for s, g in zip(listed, gains, strict=True)
    ]
    by_net = [listed[place] for place in np.argsort(np.negative(nets), kind="stable")]
    by_yield = sorted(listed, key=lambda sensor: -_yield(situation, sensor))
    return list(dict.fromkeys(chain.from_iterable(zip(by_yield, by_net, strict=True))))


def _yield(situation: Situation, sensor: int) -> float:
    """Return how far a sensor's results differ between the states at stake, for its price."""
    told = 0.0
    for question in situation.valuer.questions:
        groups = question.groups
        if groups.relevant >> sensor & 1:
            roots = np.sqrt(groups.table(1 << sensor))
            told += question.perfect * (1 - groups.prior @ (roots @ roots.T) @ groups.prior)
    market = situation.market
    price = market.cost(market.needs[sensor], situation.best_set & ~(1 << sensor))
    return told / (price + 1e-6 * situation.valuer.ceiling + 1e-300)
