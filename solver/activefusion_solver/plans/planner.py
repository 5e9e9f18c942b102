"""Find the best sequential plan that an effort allows. None is worse than the best fixed set.

Dynamic programming gives the optimal plan where the sensors are few enough. Beyond that, the better
of two is taken: the optimal plan over a shortlist, and a stopping rule fitted by simulation.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

import numpy as np

from activefusion_solver.effort import QUICK_PLAN
from activefusion_solver.errors import StoppedError
from activefusion_solver.plans.lattice import Lattice, lattice_within
from activefusion_solver.plans.optimal import OptimalPolicy
from activefusion_solver.plans.policy import FixedSet, ReadingPolicy
from activefusion_solver.plans.problem import PlanningProblem
from activefusion_solver.plans.stopping import fit_stopping_rule
from activefusion_solver.plans.subproblems import plan_apart
from activefusion_solver.search.schema import SetValue
from activefusion_solver.search.sets import (
    NO_SENSORS,
    SensorIndex,
    SensorSet,
    holds,
    members,
    only,
    union,
)
from activefusion_solver.search.valuer import Estimate

SHARE_FOR_A_PLAN = 0.7
"""Of the effort that the time limit allows; the search for the best fixed set needs some too."""
_MANY_SENSORS = 16


@dataclass(frozen=True)
class ValuedPolicy:
    """A plan's policy, with its expected gain in utility (`gross`) and its expected cost."""

    policy: ReadingPolicy
    gross: float
    cost: float
    best_fixed: SetValue
    remark: str | None
    """Why a better plan may exist; None if this one is optimal."""
    margin: float = 0.0
    """The half-width of the 95% interval of its values."""


def best_plan(problem: PlanningProblem, effort: float) -> ValuedPolicy:
    """Solve over all sensors; else over the most promising; else fit a rule for stopping early."""
    catalogue, plans = problem.catalogue, list[ValuedPolicy]()
    useful = _useful(problem) | problem.best_set
    with suppress(StoppedError):
        if apart := plan_apart(problem, useful, effort):
            return _exact(problem, apart, apart.policies, None)
        if whole := lattice_within(problem, catalogue.required, useful, effort):
            return _solved(problem, whole, None)
        others = _by_promise(problem, useful & ~problem.best_set)
        # Each further sensor costs several times the work, and adds less than the one before.
        plans += _over_a_shortlist(problem, others, min(effort, max(effort / 4, QUICK_PLAN)))
        # A stopping rule is fitted to mean payoffs, so it is of no use under a risk tolerance.
        is_neutral = problem.final_decisions.risk_tolerance is None
        if effort > QUICK_PLAN and problem.reads_first and is_neutral:
            plans += _with_a_stopping_rule(problem, others)
    if not plans:
        return _fixed(problem)
    return max(plans, key=lambda plan: catalogue.net(plan.gross - plan.margin, plan.cost))


def _useful(problem: PlanningProblem) -> SensorSet:
    """Return the sensors on offer that bear on the hypothesis, and their prerequisites."""
    catalogue, problems = problem.catalogue, problem.diagram.problems
    if problems is None:
        return catalogue.offered
    relevant = union(each.groups.relevant for each in problem.valuer.problems)
    return catalogue.closure(catalogue.offered & relevant)


def _solved(problem: PlanningProblem, lattice: Lattice, remark: str | None) -> ValuedPolicy:
    policy = OptimalPolicy(problem, lattice, problem.valuer.scale)
    return _exact(problem, policy, [(problem.catalogue.everything, policy)], remark)


def _exact(
    problem: PlanningProblem,
    policy: ReadingPolicy,
    parts: Sequence[tuple[SensorSet, OptimalPolicy]],
    remark: str | None,
) -> ValuedPolicy:
    """Add up the values of `parts`, each of which plans for its own set of sensors."""
    catalogue, (best_set, estimate) = problem.catalogue, problem.search.ranking[0]
    if estimate.method != "exact":
        estimate = Estimate(max(sum(part.fixed_gross(best_set & own) for own, part in parts), 0.0))
    fixed = problem.valuer.describe(best_set, estimate, catalogue)
    gross, cost = sum(part.gross for _, part in parts), sum(part.cost for _, part in parts)
    if catalogue.net(gross, cost) <= fixed.net + 1e-13 * problem.valuer.scale:
        # The plan is worth what the set is, and rounding should not say otherwise.
        gross, cost = (fixed.gross, fixed.cost) if catalogue.priced else (fixed.gross, cost)
    return ValuedPolicy(policy, gross, cost, fixed, remark)


def _over_a_shortlist(
    problem: PlanningProblem, others: Sequence[SensorIndex], effort: float
) -> list[ValuedPolicy]:
    """Solve over the best fixed set and as many of `others` as fit; empty if nothing does."""
    catalogue, fixed = problem.catalogue, problem.best_set
    # Each further sensor doubles the work, so all but the last of these tries are nearly free.
    lattice, shortlist = None, fixed
    for addition in [NO_SENSORS, *(catalogue.needs[sensor] for sensor in others)]:
        problem.work.check()
        wider = lattice_within(problem, catalogue.required, shortlist | addition, effort)
        if wider is None:
            break
        lattice, shortlist = wider, shortlist | addition
    if lattice is None:
        return []
    remark = (
        f"There are too many sensors to try every plan. This is the best that uses the "
        f"{shortlist.bit_count()} most promising, among them the best fixed set."
    )
    return [_solved(problem, lattice, remark)]


def _with_a_stopping_rule(
    problem: PlanningProblem, others: Sequence[SensorIndex]
) -> list[ValuedPolicy]:
    """Fit a rule for stopping early; empty unless it clearly beats the best fixed set."""
    catalogue, fixed = problem.catalogue, _fixed_value(problem)
    order, chosen = _best_set_in_order(problem), problem.best_set
    for sensor in others[: max(len(order), _MANY_SENSORS)]:
        if catalogue.allows(larger := chosen | catalogue.needs[sensor]):
            order, chosen = order + problem.prerequisites_first(larger & ~chosen), larger
    rule, advantage, margin, cost = fit_stopping_rule(problem, order)
    if advantage <= max(margin, 1e-9 * problem.valuer.scale):
        return []
    gross = fixed.net + advantage - catalogue.net(0.0, cost)
    remark = (
        "There are too many sensors to try every plan. This one reads them in a fixed order and "
        "stops once the best action is clear enough; its values are simulated."
    )
    return [
        ValuedPolicy(rule, gross, cost, fixed, remark, math.hypot(margin, _fixed_margin(problem)))
    ]


def _fixed(problem: PlanningProblem) -> ValuedPolicy:
    """Return the plan that always reads the whole of the best fixed set."""
    remark = "No plan better than reading the whole of the best fixed set was found."
    order, fixed = _best_set_in_order(problem), _fixed_value(problem)
    policy = FixedSet(problem, order)
    return ValuedPolicy(policy, fixed.gross, fixed.cost, fixed, remark, _fixed_margin(problem))


def _fixed_value(problem: PlanningProblem) -> SetValue:
    return problem.valuer.describe(*problem.search.ranking[0], problem.catalogue)


def _fixed_margin(problem: PlanningProblem) -> float:
    """Return the half-width of the 95% interval of the best fixed set's value."""
    return problem.search.ranking[0][1].margin


def _best_set_in_order(problem: PlanningProblem) -> list[SensorIndex]:
    """NextReadings the best set: what is required, then what says most for its price."""
    catalogue = problem.catalogue
    order, read = problem.prerequisites_first(catalogue.required), catalogue.required
    for sensor in sorted(
        members(problem.best_set), key=lambda s: -_separation_per_cost(problem, s)
    ):
        order += problem.prerequisites_first(catalogue.needs[sensor] & ~read)
        read |= catalogue.needs[sensor]
    return order


def _by_promise(problem: PlanningProblem, sensors: SensorSet) -> list[SensorIndex]:
    """Take turns between those that add most to the best set, and those that say most alone.

    A dear, decisive test belongs to no good set, yet may be just what a doubtful case needs.
    """
    catalogue, fixed, valuer = problem.catalogue, problem.best_set, problem.valuer
    listed = members(sensors)
    if len(listed) > _MANY_SENSORS:
        gains = valuer.gains(fixed, listed)
    else:
        gains = [valuer.quick_value(fixed | only(sensor)).gross for sensor in listed]
    problem.work.check()
    nets = [
        catalogue.net(g, catalogue.cost(catalogue.needs[s], fixed))
        for s, g in zip(listed, gains, strict=True)
    ]
    by_net = [listed[place] for place in np.argsort(np.negative(nets), kind="stable")]
    by_yield = sorted(listed, key=lambda sensor: -_separation_per_cost(problem, sensor))
    return list(dict.fromkeys(chain.from_iterable(zip(by_yield, by_net, strict=True))))


def _separation_per_cost(problem: PlanningProblem, sensor: SensorIndex) -> float:
    """Score a sensor for the shortlist: how well it tells the states apart, per unit of cost.

    The measure is the mean squared Hellinger distance between its results in two states of the
    hypothesis, weighted by the EVPI. Unlike the EVSI, it is not 0 for a sensor too weak to act on
    alone.
    """
    separation = 0.0
    for each in problem.valuer.problems:
        groups = each.groups
        if holds(groups.relevant, sensor):
            roots = np.sqrt(groups.table(only(sensor)))
            separation += each.evpi * (1 - groups.prior @ (roots @ roots.T) @ groups.prior)
    catalogue = problem.catalogue
    price = catalogue.cost(catalogue.needs[sensor], problem.best_set & ~only(sensor))
    return separation / (price + 1e-6 * problem.valuer.scale + 1e-300)
