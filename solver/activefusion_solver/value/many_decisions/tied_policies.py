"""Policies for many decisions that a risk tolerance ties together.

The best policy for one of them depends on all the others, so the exact work doubles with each. Here
a decision heeds only the readings near it, and each rule is improved while the others stand (single
policy updating; Lauritzen and Nilsson, 2001). What such a policy is worth is computed exactly.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from activefusion_solver import effort
from activefusion_solver.decision.clusters import decision_clusters, payoff_table
from activefusion_solver.decision.remaining import WIDEST_RISK
from activefusion_solver.decision.terms import has_small_terms, is_one_term
from activefusion_solver.effort import WorkBudget
from activefusion_solver.inference.engine import Elimination
from activefusion_solver.inference.plan import EliminationPlan, plan_elimination
from activefusion_solver.model.network import Factor, Scope
from activefusion_solver.model.tables import Array
from activefusion_solver.search.sets import NO_SENSORS, SensorSet, holds, numbered, set_of
from activefusion_solver.value.additive.problem import AdvantageTerm, outcomes
from activefusion_solver.value.nearness import by_distance
from activefusion_solver.value.reduction import ReducedDiagram

_REACHES = ((32, 32), (12, 4))
"""How many nearby variables a decision looks among, and how many joint readings it may heed."""
_WORK_FOR_A_DECISION = 2**16
"""Where heeding that much takes more multiplications, a decision heeds only its own sensors."""
_MOST_JOINT_READINGS = 2**8
_MOST_SWEEPS = 12
_MOST_SWEEPS_WITHOUT_READINGS = 200
_ROUNDING = 1e-12
_STEPS_IN_A_SWEEP = 1.5


class Choice(NamedTuple):
    """One decision, and its payoffs."""

    hypothesis: Scope
    losses: Array
    """[θ, action]: exp(−payoff / tolerance), with the payoff counted from its largest."""
    in_time: SensorSet


class Outcome(NamedTuple):
    """A policy, and what it is worth."""

    rules: list[np.ndarray]
    """For each decision, its action for each joint state of the readings that it heeds."""
    worth: float
    """The certain equivalent, up to a constant of the diagram."""
    weights: list[Array]
    """[θ, readings]: the derivative of the expected loss by each decision's, over that loss."""


class _Layout(NamedTuple):
    heeded: list[Scope]
    fixed: list[Factor]
    plan: EliminationPlan


def separate_choices(diagram: ReducedDiagram) -> tuple[list[Choice], list[Factor]] | None:
    """Return the decisions, and the losses that none changes, if only risk ties them together."""
    network, findings = diagram.timeline.network, diagram.timeline.findings
    tolerance = network.risk_tolerance
    span = sum(np.ptp(table) for table in network.utilities.values())
    if not tolerance or span > WIDEST_RISK * tolerance:
        return None
    neutral = replace(diagram.timeline, network=replace(network, risk_tolerance=None))
    is_blind = not any(stage.observed for stage in neutral.stages)
    if not (is_blind and neutral.influenced(neutral.decisions).isdisjoint(diagram.readings)):
        return None
    choices, unchanged = [], set(network.utilities)
    for cluster in decision_clusters(neutral):
        is_small = is_one_term(neutral, cluster) and has_small_terms(neutral, cluster)
        if not (is_small and cluster.consequences <= unchanged):
            return None
        unchanged -= cluster.consequences
        losses = _losses(payoff_table(neutral, cluster), tolerance)
        in_time = set_of(s for s, time in numbered(diagram.times) if time <= cluster.span.start)
        choices.append(Choice(cluster.hypothesis, losses, in_time))
    payoffs = (network.factor(utility).given(findings) for utility in sorted(unchanged))
    return choices, [Factor(scope, _losses(table, tolerance)) for scope, table in payoffs]


def _losses(payoffs: Array, tolerance: float) -> Array:
    return np.asarray(np.exp((payoffs.max() - payoffs) / tolerance))


class TiedPolicies:
    def __init__(
        self,
        diagram: ReducedDiagram,
        choices: Sequence[Choice],
        unchanged: Sequence[Factor],
        work: WorkBudget,
    ) -> None:
        self._diagram, self._choices, self._unchanged = diagram, choices, unchanged
        self._network, self._work = diagram.timeline.network, work
        assert self._network.risk_tolerance
        self._tolerance = self._network.risk_tolerance
        self.sensor_of = {diagram.readings[sensor]: sensor for sensor, _ in numbered(diagram.times)}
        self._unread = self._layout([()] * len(choices))

    @property
    def is_affordable(self) -> bool:
        return effort.TABLE_CELL * self._unread.plan.work <= effort.ONE_CLIMB

    def gain(self, sensors: SensorSet) -> float:
        """Return what a policy for the readings gains over the best one found without them."""
        layout, cards = self._layout_for(sensors), self._network.cards
        usual = zip(self._blind.rules, layout.heeded, strict=True)
        rules = [rule.repeat(outcomes(cards, heeded)) for rule, heeded in usual]
        return self._improved(layout, rules, _MOST_SWEEPS).worth - self._blind.worth

    def clairvoyant_gain(self) -> float:
        """Return what knowing every hypothesis gains over the same policy."""
        least = [choice.losses.min(axis=1) for choice in self._choices]
        return self._worth(self._sweep(self._unread, least)) - self._blind.worth

    @cached_property
    def doubt(self) -> float:
        """The most by which the best policy without readings could beat the one that was found.

        By Jensen's inequality, another policy gains no more than its mean gain under the
        distribution that is weighted by this one's losses. That mean is a sum over the decisions.
        """
        gains = (term.prior @ np.log(ratios) for term, ratios in self._weighted_terms())
        return -self._tolerance * sum(float(own.min()) for own in gains)

    def terms(self) -> Iterator[tuple[AdvantageTerm, SensorSet]]:
        """Yield each decision as it looks while the others stand, with the sensors in time."""
        for (term, _), choice in zip(self._weighted_terms(), self._choices, strict=True):
            yield term, choice.in_time

    def _weighted_terms(self) -> Iterator[tuple[AdvantageTerm, Array]]:
        """Yield each term with its losses [θ, action], as multiples of the usual action's."""
        blind = self._blind
        for place, (hypothesis, losses, _) in enumerate(self._choices):
            usual = losses[:, blind.rules[place]]
            prior, ratios = (blind.weights[place] * usual)[:, 0], losses / usual
            advantages = self._tolerance * (1 - ratios.T)
            yield AdvantageTerm(place, hypothesis, prior, advantages, 0 * prior), ratios

    @cached_property
    def _blind(self) -> Outcome:
        """Start from the actions that are safest in the worst case."""
        rules = [choice.losses.max(axis=0).argmin(keepdims=True) for choice in self._choices]
        return self._improved(self._unread, rules, _MOST_SWEEPS_WITHOUT_READINGS)

    def _improved(self, layout: _Layout, rules: list[np.ndarray], sweeps: int) -> Outcome:
        """Change all the rules that would gain alone; if together they lose, the better half."""
        best, at_once = self._outcome(layout, rules), len(rules)
        for _ in range(sweeps):
            better = []
            for place, choice in enumerate(self._choices):
                expected = best.weights[place].T @ choice.losses
                if (saved := 1 - float(expected.min(axis=1).sum())) > _ROUNDING:
                    better.append((-saved, place, expected.argmin(axis=1)))
            changes = {place: rule for _, place, rule in sorted(better)[:at_once]}
            if not changes:
                break
            trial = self._outcome(layout, [changes.get(*own) for own in enumerate(best.rules)])
            if trial.worth > best.worth:
                best = trial
            else:
                at_once = len(changes) // 2
        return best

    def _outcome(self, layout: _Layout, rules: list[np.ndarray]) -> Outcome:
        losses = [own.losses[:, rule] for own, rule in zip(self._choices, rules, strict=True)]
        sweep = self._sweep(layout, losses)
        gradients = sweep.gradients(1 / sweep.table)
        weights = [g.reshape(own.shape) for own, g in zip(losses, gradients, strict=False)]
        return Outcome(rules, self._worth(sweep), weights)

    def _sweep(self, layout: _Layout, losses: Sequence[Array]) -> Elimination:
        cards, plan = self._network.cards, layout.plan
        tables = [
            table.reshape([cards[variable] for variable in scope])
            for table, scope in zip(losses, plan.scopes, strict=False)
        ]
        tables += [factor.table for factor in layout.fixed]
        steps = _STEPS_IN_A_SWEEP * effort.ELIMINATION_STEP * len(plan.steps)
        self._work.spent += steps + effort.TABLE_CELL * plan.work
        return Elimination(plan, tables, reversible=True, work=self._work)

    def _worth(self, sweep: Elimination) -> float:
        return -self._tolerance * (math.log(sweep.table) + float(sweep.log_scale))

    def _layout_for(self, sensors: SensorSet) -> _Layout:
        """Heed as many readings as an elimination can afford."""
        if sensors == NO_SENSORS:
            return self._unread
        for reach, most in _REACHES:
            nearby = zip(self._choices, self._nearby, strict=True)
            layout = self._layout(
                [self._heeded(c, own[:reach], sensors, most) for c, own in nearby]
            )
            if layout.plan.work <= _WORK_FOR_A_DECISION * len(self._choices):
                return layout
        causes, heeded = self._network.causes, []
        for choice, own in zip(self._choices, self._nearby, strict=True):
            direct = [v for v in own if set(causes[v]) <= set(choice.hypothesis)]
            heeded.append(self._heeded(choice, direct, sensors, _MOST_JOINT_READINGS))
        return self._layout(heeded)

    @cached_property
    def _nearby(self) -> list[list[int]]:
        reach = _REACHES[0][0]
        return [[*islice(by_distance(self._network, c.hypothesis), reach)] for c in self._choices]

    def _heeded(self, choice: Choice, nearby: Sequence[int], bought: SensorSet, most: int) -> Scope:
        """Return the nearest readings that have no more than `most` joint states; at least one."""
        heeded: Scope = ()
        for variable in nearby:
            sensor = self.sensor_of.get(variable)
            is_read = sensor is not None and holds(bought & choice.in_time, sensor)
            if is_read and (
                not heeded or outcomes(self._network.cards, (*heeded, variable)) <= most
            ):
                heeded += (variable,)
        return heeded

    def _layout(self, heeded: list[Scope]) -> _Layout:
        self._work.check()
        scopes = [c.hypothesis + own for c, own in zip(self._choices, heeded, strict=True)]
        needed = [v for scope in (*scopes, *(own.scope for own in self._unchanged)) for v in scope]
        fixed = [*self._network.factors(needed, self._diagram.timeline.findings), *self._unchanged]
        scopes += [factor.scope for factor in fixed]
        self._work.spent += effort.PLANNED_FACTOR * len(scopes)
        return _Layout(heeded, fixed, plan_elimination(scopes, self._network.cards, ()))
