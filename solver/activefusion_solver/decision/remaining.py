"""What it is worth to stop reading and act, for every possible result at once."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from activefusion_solver.decision.timeline import Stage
from activefusion_solver.graph import components, reachable
from activefusion_solver.inference.cases import Cases, weigh
from activefusion_solver.inference.engine import eliminate, ratio
from activefusion_solver.model.network import Factor, Network, Scope
from activefusion_solver.model.tables import Array

TIE = 1e-12
"""Values that differ by less than this share of their size are equal but for rounding."""


class DecisionGroup(NamedTuple):
    """Decisions that can be made without regard to any others."""

    events: Scope
    """The decisions, and what is seen between them, in order of time."""
    utilities: Scope


class BestOption(NamedTuple):
    """A decision in each of many cases."""

    best: np.ndarray
    values: Array
    """The expected utility [option, case], if all other decisions are made well."""

    @property
    def margins(self) -> Array:
        ranked = np.sort(self.values, axis=0)[-2:]
        return ranked[-1] - ranked[0]


@dataclass(frozen=True)
class RemainingDecisions:
    """The decisions that are still to be made, and what rides on them.

    A part's table holds probability × payoff, with an axis for each event and a last one for the
    cases. Forgetting a reading is then a plain sum, and deciding is a maximum.
    """

    network: Network
    findings: Mapping[int, int]
    parts: tuple[DecisionGroup, ...]
    stakes: float | None = None
    """If set, the one part's events are hidden variables, and naming their state is worth this."""
    bits: bool = False
    """The stakes are for each bit known about those variables instead."""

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
            sweep = eliminate(factors, network.cards, (*events, *scope))
            table = sweep.table * (np.exp(sweep.log_scale - total.log_scale) / total.table)
            return np.reshape(table, (*table.shape[: len(events)], -1))

        tables = [sum(summed(p.events, payoff) for payoff in self._terms(p)) for p in self.parts]
        return [summed((), []), *map(np.asarray, tables)]

    def given(self, cases: Cases, extra: Sequence[Factor] = ()) -> list[Array]:
        """Return each part's table, with probabilities that are conditional on each case."""
        mass, mass_scale = weigh(self.network, cases, (), self.findings, extra)

        def summed(events: Scope, payoff: Sequence[Factor]) -> Array:
            table, scale = weigh(self.network, cases, events, self.findings, [*extra, *payoff])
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
        return sum(_median(self._payoff(u).table) for p in self.parts for u in p.utilities)

    @property
    def scale(self) -> float:
        """The size of a typical payoff, as the tables count it."""
        tables = [self._payoff(u).table for part in self.parts for u in part.utilities]
        return self.stakes or sum(_median(np.abs(table - _median(table))) for table in tables)

    def is_choice(self, event: int) -> bool:
        return self.stakes is not None or event in self.network.decisions

    def rolled_back(self, table: Array, events: Scope) -> Array:
        """Remove the axes `events`, which precede the last: choose or average, latest first."""
        for event in reversed(events):
            table = table.max(axis=-2) if self.is_choice(event) else table.sum(axis=-2)
        return table

    def choices(self, tables: Sequence[Array]) -> dict[int, BestOption]:
        """Return the best option, in each case, of every decision that waits for nothing more."""
        found = {}
        total = self.worth(tables) + self.origin
        for (events, _), table in zip(self.parts, tables, strict=True):
            ready = tuple(takewhile(self.is_choice, events))
            if not ready or self.bits:
                continue
            values = self.rolled_back(table, events[len(ready) :])
            joint = values.reshape(-1, values.shape[-1])
            best = np.unravel_index(first_best(joint), values.shape[:-1])
            values = values + (total - joint.max(axis=0))
            for axis, decision in enumerate(ready):
                others = tuple(other for other in range(len(ready)) if other != axis)
                found[decision] = BestOption(best[axis], values.max(axis=others))
        return found

    def _payoff(self, utility: int) -> Factor:
        return self.network.factor(utility).given(self.findings)

    def _terms(self, part: DecisionGroup) -> Iterator[list[Factor]]:
        if not part.utilities:
            yield [Factor((), np.array(self.stakes or 0.0))]
        for scope, table in map(self._payoff, part.utilities):
            yield [Factor(scope, table - _median(table))]


def _median(table: Array) -> float:
    """Return the middle entry; of two, the one nearer to 0, which is seldom a catastrophe."""
    ranked = np.sort(table, axis=None)
    return float(min(ranked[(len(ranked) - 1) // 2], ranked[len(ranked) // 2], key=abs))


def first_best(values: Array) -> np.ndarray:
    """Return the best row of each column; the first, if rounding alone separates them."""
    best = values.max(axis=0)
    return (values >= best - TIE * np.abs(best)).argmax(axis=0)


def remaining_decisions(
    network: Network, findings: Mapping[int, int], stages: Sequence[Stage]
) -> RemainingDecisions:
    """Return the outlook just before the first of `stages`, once all that it observes is seen."""
    events = [v for observed, decision in stages for v in (*observed, decision)]
    events = events[len(stages[0].observed) :] if stages else []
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
        parts.append(
            DecisionGroup(own, _utilities_in(network, set().union(*map(bonds.__getitem__, own))))
        )
    unmoved = network.utilities.keys() - {u for part in parts for u in part.utilities}
    if unmoved or not parts:
        parts.append(DecisionGroup((), _utilities_in(network, unmoved)))
    return RemainingDecisions(network, findings, tuple(parts))


def _utilities_in(network: Network, variables: Collection[int]) -> Scope:
    return tuple(utility for utility in network.utilities if utility in variables)
