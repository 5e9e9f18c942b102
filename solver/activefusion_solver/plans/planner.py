"""Find the best sequential plan that an effort allows. None is worse than the best fixed set."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

import numpy as np

from activefusion_solver.errors import StoppedError
from activefusion_solver.plans.families import plan_apart
from activefusion_solver.plans.lattice import Lattice, lattice_within
from activefusion_solver.plans.optimal import OptimalPolicy
from activefusion_solver.plans.problem import FixedSet, PlanningProblem, ReadingPolicy
from activefusion_solver.plans.stopping import fit_stopping_rule
from activefusion_solver.search.schema import SetValue
from activefusion_solver.search.sets import members, set_of
from activefusion_solver.search.valuer import Estimate

QUICK_PLAN = 1.6e7
"""An effort, in rough nanoseconds, for a plan that is made again after every reading."""
_EFFORT_A_SECOND = 3.5e8
_LONGEST_PLAN = 120
_MANY_SENSORS = 16


@dataclass(frozen=True)
class Planned:
    policy: ReadingPolicy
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


def best_plan(planning: PlanningProblem, effort: float) -> Planned:
    """Solve over all sensors; else over the most promising; else fit a rule for stopping early."""
    catalogue, plans = planning.catalogue, list[Planned]()
    useful = _useful(planning) | planning.best_set
    with suppress(StoppedError):
        if apart := plan_apart(planning, useful, effort):
            return _exact(planning, apart, apart.policies, None)
        if whole := lattice_within(planning, catalogue.required, useful, effort):
            return _solved(planning, whole, None)
        others = _by_promise(planning, useful & ~planning.best_set)
        # Each further sensor costs several times the work, and adds less than the one before.
        plans += _over_a_shortlist(planning, others, min(effort, max(effort / 4, QUICK_PLAN)))
        if effort > QUICK_PLAN and planning.reads_first:
            plans += _with_a_stopping_rule(planning, others)
    if not plans:
        return _fixed(planning)
    return max(plans, key=lambda plan: catalogue.net(plan.gross - plan.margin, plan.cost))


def _useful(planning: PlanningProblem) -> int:
    """Return the sensors on offer that bear on the hypothesis, and their prerequisites."""
    catalogue, problems = planning.catalogue, planning.diagram.problems
    if problems is None:
        return catalogue.offered
    relevant = set_of(s for q in planning.valuer.problems for s in members(q.groups.relevant))
    return catalogue.closure(catalogue.offered & relevant)


def _solved(planning: PlanningProblem, lattice: Lattice, remark: str | None) -> Planned:
    policy = OptimalPolicy(planning, lattice, planning.work)
    return _exact(planning, policy, [(-1, policy)], remark)


def _exact(
    planning: PlanningProblem,
    policy: ReadingPolicy,
    parts: Sequence[tuple[int, OptimalPolicy]],
    remark: str | None,
) -> Planned:
    """Add up the values of `parts`, each of which plans for its own set of sensors."""
    catalogue, (mask, estimate) = planning.catalogue, planning.search.ranking[0]
    if estimate.method != "exact":
        estimate = Estimate(max(sum(part.fixed_gross(mask & own) for own, part in parts), 0.0))
    fixed = planning.valuer.describe(mask, estimate, catalogue)
    gross, cost = sum(part.gross for _, part in parts), sum(part.cost for _, part in parts)
    if catalogue.net(gross, cost) <= fixed.net + 1e-13 * planning.valuer.scale:
        # The plan is worth what the set is, and rounding should not say otherwise.
        gross, cost = (fixed.gross, fixed.cost) if catalogue.priced else (fixed.gross, cost)
    return Planned(policy, gross, cost, fixed, remark)


def _over_a_shortlist(
    planning: PlanningProblem, others: Sequence[int], effort: float
) -> list[Planned]:
    catalogue, fixed = planning.catalogue, planning.best_set
    # Each further sensor doubles the work, so all but the last of these tries are nearly free.
    lattice, shortlist = None, fixed
    for addition in [0, *(catalogue.needs[sensor] for sensor in others)]:
        planning.work.check()
        wider = lattice_within(planning, catalogue.required, shortlist | addition, effort)
        if wider is None:
            break
        lattice, shortlist = wider, shortlist | addition
    if lattice is None:
        return []
    remark = (
        f"There are too many sensors to try every plan. This is the best that uses the "
        f"{shortlist.bit_count()} most promising, among them the best fixed set."
    )
    return [_solved(planning, lattice, remark)]


def _with_a_stopping_rule(planning: PlanningProblem, others: Sequence[int]) -> list[Planned]:
    catalogue, fixed = planning.catalogue, _fixed_value(planning)
    order, chosen = _by_worth(planning), planning.best_set
    for sensor in others[: max(len(order), _MANY_SENSORS)]:
        if catalogue.allows(larger := chosen | catalogue.needs[sensor]):
            order, chosen = order + planning.in_turn(larger & ~chosen), larger
    rule, advantage, margin, cost = fit_stopping_rule(planning, order)
    if advantage <= max(margin, 1e-9 * planning.valuer.scale):
        return []
    gross = fixed.net + advantage - catalogue.net(0.0, cost)
    remark = (
        "There are too many sensors to try every plan. This one reads them in a fixed order and "
        "stops once the best action is clear enough; its values are simulated."
    )
    return [Planned(rule, gross, cost, fixed, remark, math.hypot(margin, _doubt(planning)))]


def _fixed(planning: PlanningProblem) -> Planned:
    remark = "No plan better than reading the whole of the best fixed set was found."
    order, fixed = _by_worth(planning), _fixed_value(planning)
    policy = FixedSet(planning, order)
    return Planned(policy, fixed.gross, fixed.cost, fixed, remark, _doubt(planning))


def _fixed_value(planning: PlanningProblem) -> SetValue:
    return planning.valuer.describe(*planning.search.ranking[0], planning.catalogue)


def _doubt(planning: PlanningProblem) -> float:
    return planning.search.ranking[0][1].margin


def _by_worth(planning: PlanningProblem) -> list[int]:
    """Order the best set: what is required, then what says most for its price."""
    catalogue = planning.catalogue
    order, read = planning.in_turn(catalogue.required), catalogue.required
    for sensor in sorted(members(planning.best_set), key=lambda s: -_yield(planning, s)):
        order += planning.in_turn(catalogue.needs[sensor] & ~read)
        read |= catalogue.needs[sensor]
    return order


def _by_promise(planning: PlanningProblem, sensors: int) -> list[int]:
    """Take turns between those that add most to the best set, and those that say most alone.

    A dear, decisive test belongs to no good set, yet may be just what a doubtful case needs.
    """
    catalogue, fixed, judge = planning.catalogue, planning.best_set, planning.judge
    listed = members(sensors)
    if len(listed) > _MANY_SENSORS:
        gains = judge.gains(fixed, listed).tolist()
    else:
        gains = [judge.value(fixed | 1 << sensor).gross for sensor in listed]
    planning.work.check()
    nets = [
        catalogue.net(g, catalogue.cost(catalogue.needs[s], fixed))
        for s, g in zip(listed, gains, strict=True)
    ]
    by_net = [listed[place] for place in np.argsort(np.negative(nets), kind="stable")]
    by_yield = sorted(listed, key=lambda sensor: -_yield(planning, sensor))
    return list(dict.fromkeys(chain.from_iterable(zip(by_yield, by_net, strict=True))))


def _yield(planning: PlanningProblem, sensor: int) -> float:
    """Return how far a sensor's results differ between the states at stake, for its price."""
    told = 0.0
    for problem in planning.valuer.problems:
        groups = problem.groups
        if groups.relevant >> sensor & 1:
            roots = np.sqrt(groups.table(1 << sensor))
            told += problem.evpi * (1 - groups.prior @ (roots @ roots.T) @ groups.prior)
    catalogue = planning.catalogue
    price = catalogue.cost(catalogue.needs[sensor], planning.best_set & ~(1 << sensor))
    return told / (price + 1e-6 * planning.valuer.scale + 1e-300)
