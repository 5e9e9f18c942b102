"""The expected utility of deciding without further purchases, for many cases at once.

Plans, simulations and logs all ask what is best to do, given what has been read. The decisions that
remain are laid out as decision trees with one more axis for the cases, and rolled back.
"""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from activefusion_solver.decision.rollback import first_best, roll_back
from activefusion_solver.decision.timeline import Stage
from activefusion_solver.errors import InputError
from activefusion_solver.graph import components, reachable
from activefusion_solver.inference.cases import Cases, case_probabilities
from activefusion_solver.inference.engine import eliminate, ratio
from activefusion_solver.model.network import Factor, Network, Scope
from activefusion_solver.model.tables import Array

WIDEST_RISK = 500
"""Payoffs that span more risk tolerances than this have utilities too far apart for one table."""


class DecisionGroup(NamedTuple):
    """Decisions that can be made without regard to any others."""

    events: Scope
    """The decisions, and what is seen between them, in order of time."""
    utilities: Scope


class BestOption(NamedTuple):
    """The best option of one decision in each of many cases."""

    best: np.ndarray
    values: Array
    """The expected utility [option, case], if all other decisions are made well."""

    @property
    def margins(self) -> Array:
        """How much more the best option is worth than the next best, in each case."""
        ranked = np.sort(self.values, axis=0)[-2:]
        return ranked[-1] - ranked[0]


def best_together(decisions: Scope, values: Array, total: Array) -> dict[int, BestOption]:
    """Choose for decisions that are made at the same moment, from `values[*options, case]`.

    The values may lack a constant: they are shifted so that the best is worth `total`.
    """
    joint = values.reshape(-1, values.shape[-1])
    best = np.unravel_index(first_best(joint), values.shape[:-1])
    values = values + (total - joint.max(axis=0))
    found = {}
    for axis, decision in enumerate(decisions):
        others = tuple(other for other in range(len(decisions)) if other != axis)
        found[decision] = BestOption(best[axis], values.max(axis=others))
    return found


@dataclass(frozen=True)
class RemainingDecisions:
    """The decisions that are still to be made, and what rides on them.

    A part's table holds probability × payoff, with an axis for each event and a last one for the
    cases. Forgetting a reading is then a plain sum, and deciding is a maximum. With a risk
    tolerance the payoff is an exponential utility, which `in_money` turns back.
    """

    network: Network
    findings: Mapping[int, int]
    parts: tuple[DecisionGroup, ...]
    stakes: float | None = None
    """If set, the one part's events are hidden variables, and naming their state is worth this."""
    bits: bool = False
    """The stakes are for each bit known about those variables instead."""

    @property
    def risk_tolerance(self) -> float | None:
        """The model's risk tolerance; naming a state has none."""
        return self.network.risk_tolerance if self.stakes is None else None

    def in_money(self, worth: Array) -> Array:
        """Turn expected utilities into certain equivalents, counted from `origin`."""
        if not self.risk_tolerance:
            return worth
        return -self.risk_tolerance * np.log(np.maximum(-worth, np.finfo(float).tiny))

    def after_paying(self, worth: Array, chances: Array, price: float) -> Array:
        """Take a sure price off `worth`, which is probability × expected utility."""
        if not self.risk_tolerance:
            return worth - price * chances
        # A price above the whole span of the payoffs is never worth paying, however far above.
        return worth * math.exp(min(price / self.risk_tolerance, WIDEST_RISK + 1))

    @property
    def width(self) -> int:
        """The size of all parts' tables for one case."""
        return sum(math.prod(self.network.cards[v] for v in part.events) for part in self.parts)

    def over(self, scope: Scope) -> list[Array]:
        """Return P(scope), then each part's table, for every joint state of `scope`."""
        network, findings = self.network, self.findings
        total = eliminate(network.factors([], findings), network.cards)

        def summed(events: Scope, payoff: Sequence[Factor]) -> Array:
            wanted = [*events, *scope, *(v for factor in payoff for v in factor.scope)]
            factors = [*network.factors(wanted, findings), *payoff]
            elimination = eliminate(factors, network.cards, (*events, *scope))
            table = elimination.table * (
                np.exp(elimination.log_scale - total.log_scale) / total.table
            )
            return np.reshape(table, (*table.shape[: len(events)], -1))

        tables = [sum(summed(p.events, payoff) for payoff in self._terms(p)) for p in self.parts]
        return [summed((), []), *map(np.asarray, tables)]

    def given(self, cases: Cases, extra: Sequence[Factor] = ()) -> list[Array]:
        """Return each part's table, with probabilities that are conditional on each case."""
        mass, mass_scale = case_probabilities(self.network, cases, (), self.findings, extra)

        def summed(events: Scope, payoff: Sequence[Factor]) -> Array:
            table, scale = case_probabilities(
                self.network, cases, events, self.findings, [*extra, *payoff]
            )
            return ratio(table, mass) * np.exp(np.where(mass > 0, scale - mass_scale, 0))

        tables = [sum(summed(p.events, payoff) for payoff in self._terms(p)) for p in self.parts]
        return list(map(np.asarray, tables))

    def worth(self, tables: Sequence[Array]) -> Array:
        """Return probability × the best expected utility in each case, counted from `origin`."""
        if self.bits:
            joint = tables[0].reshape(-1, tables[0].shape[-1])
            shares = np.where(joint > 0, ratio(joint, joint.sum(axis=0)), 1)
            return (joint * np.log2(shares)).sum(axis=0)
        first, *others = map(self.rolled_back, tables, (part.events for part in self.parts))
        return sum(others, first)

    @property
    def origin(self) -> float:
        """The total of the median payoffs, from which the tables count.

        Counting from the least payoff instead would let one catastrophe round the others away.
        """
        if self.risk_tolerance:  # Utilities multiply, so nothing is rounded away.
            return sum(float(self._payoff(u).table.min()) for u in self.network.utilities)
        return sum(_median(self._payoff(u).table) for p in self.parts for u in p.utilities)

    @property
    def scale(self) -> float:
        """The size of a typical payoff, as the tables count it."""
        tables = [self._payoff(u).table for part in self.parts for u in part.utilities]
        typical = sum(_median(np.abs(table - _median(table))) for table in tables)
        return self.stakes or typical + (self.risk_tolerance or 0)

    def is_choice(self, event: int) -> bool:
        """Tell whether an event is chosen (a decision, or a state to name) and not observed."""
        return self.stakes is not None or event in self.network.decisions

    def rolled_back(self, table: Array, events: Scope) -> Array:
        """Remove the axes `events`, which precede the last: choose or average, latest first."""
        return roll_back(table, [self.is_choice(event) for event in events])

    def choices(self, tables: Sequence[Array]) -> dict[int, BestOption]:
        """Return the best option, in each case, of every decision that waits for nothing more."""
        found: dict[int, BestOption] = {}
        total = self.in_money(self.worth(tables)) + self.origin
        for (events, _), table in zip(self.parts, tables, strict=True):
            ready = tuple(takewhile(self.is_choice, events))
            if not ready or self.bits:
                continue
            values = self.in_money(self.rolled_back(table, events[len(ready) :]))
            found |= best_together(ready, values, total)
        return found

    def _payoff(self, utility: int) -> Factor:
        return self.network.factor(utility).given(self.findings)

    def _terms(self, part: DecisionGroup) -> Iterator[list[Factor]]:
        """Yield the factor of each payoff that a part adds up, counted from its median."""
        if tolerance := self.risk_tolerance:
            payoffs = map(self._payoff, part.utilities)
            utilities = [
                Factor(s, np.asarray(np.exp((t.min() - t) / tolerance))) for s, t in payoffs
            ]
            yield [Factor((), np.array(-1.0)), *utilities]
            return
        if not part.utilities:
            yield [Factor((), np.array(self.stakes or 0.0))]
        for scope, table in map(self._payoff, part.utilities):
            yield [Factor(scope, table - _median(table))]


def _median(table: Array) -> float:
    """Return the middle entry; of two, the one nearer to 0, which is seldom a catastrophe."""
    ranked = np.sort(table, axis=None)
    return float(min(ranked[(len(ranked) - 1) // 2], ranked[len(ranked) // 2], key=abs))


def remaining_decisions(
    network: Network, findings: Mapping[int, int], stages: Sequence[Stage]
) -> RemainingDecisions:
    """Return the decisions of `stages`, at the moment when the first is about to be made."""
    events = [v for observed, decision in stages for v in (*observed, decision)]
    events = events[len(stages[0].observed) :] if stages else []
    if tolerance := network.risk_tolerance:
        _refuse_wide_risk(network, findings, tolerance)
        together = DecisionGroup(tuple(events), tuple(network.utilities))
        return RemainingDecisions(network, findings, (together,))
    decisions = {stage.decision for stage in stages}
    # Decisions belong together if they share a payoff; or, once something is seen between them,
    # if any arcs link them, since what is seen may then bear on either.
    bonds = {d: reachable(network.effects, [d]) & network.utilities.keys() | {d} for d in decisions}
    if len(events) > len(decisions):
        for linked in components([(v, *own) for v, own in enumerate(network.causes)]):
            if not decisions.issuperset(among := set(linked).intersection(events)):
                bonds |= {event: bonds.get(event, set()) | among for event in among}
    parts = []
    for members in components([bonds[event] for event in events]):
        own = tuple(events[position] for position in members)
        bound_to = {variable for event in own for variable in bonds[event]}
        parts.append(DecisionGroup(own, _utilities_in(network, bound_to)))
    unmoved = network.utilities.keys() - {u for part in parts for u in part.utilities}
    if unmoved or not parts:
        parts.append(DecisionGroup((), _utilities_in(network, unmoved)))
    return RemainingDecisions(network, findings, tuple(parts))


def _refuse_wide_risk(network: Network, findings: Mapping[int, int], tolerance: float) -> None:
    span = sum(float(np.ptp(network.factor(u).given(findings).table)) for u in network.utilities)
    if span > WIDEST_RISK * tolerance:
        message = (
            f"The payoffs span {span:,.6g}, over {WIDEST_RISK} times the risk tolerance, which is "
            "too much for plans, simulations and decisions over time. Raise the tolerance to "
            f"{span / WIDEST_RISK:,.6g} or more, or rank fixed sets instead."
        )
        raise InputError("risk_not_supported", message)


def _utilities_in(network: Network, variables: Collection[int]) -> Scope:
    return tuple(utility for utility in network.utilities if utility in variables)
