"""Sensors fall into groups that are independent given the hypothesis.

Two sensors are in one group when the moral graph of their ancestors, the hypothesis's and the
evidence's still joins them after the hypothesis and the evidence are deleted.
"""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from activefusion_solver.graph import components, reachable
from activefusion_solver.inference.engine import Elimination, eliminate, ratio
from activefusion_solver.inference.plan import EliminationPlan, plan_elimination
from activefusion_solver.memo import Memo
from activefusion_solver.model.network import Factor, Network, Scope
from activefusion_solver.model.tables import Array
from activefusion_solver.search.sets import members, set_of
from activefusion_solver.value.marginals import Marginals

SMALL_TABLE = 2**16
"""A group with at most this many cells is tabulated once, and its subsets summed from that."""


class SensorGroups:
    """The prior over the hypothesis θ and the likelihoods of the sensors, given the evidence.

    θ runs over the joint states of the hypothesis variables that are possible: `support`.
    Sensor j's reading is the variable `readings[j]`, which has no children. The sensors `too_late`
    are read only after the decision, so they count as saying nothing.
    """

    def __init__(
        self,
        network: Network,
        findings: Mapping[int, int],
        hypothesis: Scope,
        readings: Sequence[int],
        too_late: int = 0,
    ) -> None:
        self.network, self.findings = network, findings
        self.hypothesis, self.readings = hypothesis, readings
        self.cards = [network.cards[reading] for reading in readings]
        background = network.factors(hypothesis, findings)
        prior = eliminate(background, network.cards, hypothesis).table.ravel()
        self.states = len(prior)
        self.support = np.flatnonzero(prior)
        self.prior: Array = prior[self.support] / prior.sum()
        self._pieces: dict[int, list[Factor]] = {}
        self._footprints = self._find_footprints(background, too_late)
        self.largest = self._partition(range(len(readings)))
        """The groups when every sensor is in use."""
        self.relevant = sum(self.largest)
        """The sensors that can say anything about θ."""
        self._home = {sensor: group for group in self.largest for sensor in members(group)}
        self._small = {group for group in self.largest if self.cells(group) <= SMALL_TABLE}
        self._marginals: dict[int, Marginals] = {}
        self._finer = Memo[int, list[int]](lambda mask: self._partition(members(mask)), len)
        self._large_tables = Memo(self._tabulate, np.size)
        self.plan = Memo(self._plan, lambda plan: 40 * len(plan.steps))
        """The plan that tabulates a group."""

    def _find_footprints(self, background: Sequence[Factor], too_late: int) -> list[frozenset[int]]:
        """Return, for each sensor, the keys of the `_pieces` of the network it hangs on.

        A piece is a connected part of the background, or the table of one variable outside it.
        """
        known = {*self.hypothesis, *self.findings}
        hidden = [[v for v in factor.scope if v not in known] for factor in background]
        piece_of: dict[int, int] = {}
        for number, part in enumerate(components(hidden)):
            self._pieces[~number] = [background[position] for position in part]
            piece_of.update((v, ~number) for position in part for v in hidden[position])
        upstream = list(self.network.causes)
        for variable in (*known, *piece_of):
            upstream[variable] = ()
        footprints = []
        for sensor, reading in enumerate(self.readings):
            varies = self.network.cards[reading] > 1 and not too_late >> sensor & 1
            above = reachable(upstream, [reading] if varies else []) - known
            for variable in above - piece_of.keys():
                if variable not in self._pieces:
                    self._pieces[variable] = [self.network.factor(variable).given(self.findings)]
            footprints.append(frozenset(piece_of.get(v, v) for v in above))
        return footprints

    @cached_property
    def _telling(self) -> set[int]:
        hypothesis = set(self.hypothesis)
        return {
            key
            for key, factors in self._pieces.items()
            if not all(hypothesis.isdisjoint(factor.scope) for factor in factors)
        }

    def _partition(self, sensors: Sequence[int]) -> list[int]:
        footprints = [self._footprints[sensor] for sensor in sensors]
        return [
            set_of(sensors[position] for position in part)
            for part in components(footprints)
            if any(footprints[position] & self._telling for position in part)
        ]

    def split(self, mask: int) -> list[int]:
        """Split a set into independent groups, leaving out what says nothing about θ."""
        found = []
        mask &= self.relevant
        while mask:
            home = self._home[mask.bit_length() - 1]
            part = mask & home
            mask ^= part
            if home in self._small:
                found.append(part)
            else:
                found += self._finer[part]
        return found

    def homes(self, mask: int) -> list[int]:
        """Return those of the `largest` groups that a set has sensors in."""
        return list(dict.fromkeys(self._home[sensor] for sensor in members(mask & self.relevant)))

    def joined(self, mask: int, sensor: int) -> int:
        """Return the group that `sensor` would be in if added to `mask`; 0 if it says nothing."""
        bit = 1 << sensor
        parts = self.split(mask & self._home.get(sensor, 0) | bit)
        return next((part for part in parts if part & bit), 0)

    def outcomes(self, mask: int) -> int:
        return math.prod([self.cards[sensor] for sensor in members(mask)])

    def cells(self, mask: int) -> int:
        return self.states * self.outcomes(mask)

    def pieces(self, mask: int) -> dict[int, list[Factor]]:
        """Return the tables that the sensors hang on: background by negative keys, else own."""
        keys = set[int]().union(*(self._footprints[sensor] for sensor in members(mask)))
        return {key: self._pieces[key] for key in sorted(keys)}

    def factors(self, mask: int) -> list[Factor]:
        """Return tables whose product is P(readings | θ), up to a factor for each θ."""
        return [factor for piece in self.pieces(mask).values() for factor in piece]

    def background(self, mask: int) -> list[Factor]:
        """Return those of the `factors` that belong to the ancestors of θ and of the evidence."""
        return [factor for key, piece in self.pieces(mask).items() if key < 0 for factor in piece]

    def over_support(self, table: Array) -> Array:
        """Turn the leading hypothesis axes of `table` into the one axis θ."""
        flat = table.reshape(self.states, *table.shape[len(self.hypothesis) :])
        return flat if len(self.support) == self.states else flat[self.support]

    def is_summed(self, group: int) -> bool:
        """Tell whether a group's table comes from a small one by summing, with no plan."""
        return self._home[group.bit_length() - 1] in self._small

    def table(self, group: int) -> Array:
        """Return P(outcome | θ) of a group from `split`; its last sensor varies fastest."""
        home = self._home[group.bit_length() - 1]
        if home not in self._small:
            return self._large_tables[group]
        if home not in self._marginals:
            self._marginals[home] = Marginals(
                self._tabulate(home), members(home), self.cards, 16 * SMALL_TABLE
            )
        return self._marginals[home][group]

    def joint(self, mask: int) -> Array:
        """Return P(θ, outcome) of a set; the outcomes of later groups from `split` vary faster."""
        table = self.prior[:, None]
        for group in self.split(mask):
            table = (table[:, :, None] * self.table(group)[:, None, :]).reshape(len(table), -1)
        return table

    def _plan(self, group: int) -> EliminationPlan:
        keep = self.hypothesis + tuple(self.readings[sensor] for sensor in members(group))
        scopes = [factor.scope for factor in self.factors(group)]
        return plan_elimination(scopes, self.network.cards, keep)

    def _tabulate(self, group: int) -> Array:
        sweep = Elimination(self.plan[group], [factor.table for factor in self.factors(group)])
        table = self.over_support(sweep.table).reshape(len(self.prior), -1)
        return ratio(table, table.sum(axis=1, keepdims=True))
