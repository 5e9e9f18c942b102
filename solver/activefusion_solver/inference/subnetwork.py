"""The posteriors of many small sets of variables at once, for a batch of cases.

A network falls into independent subnetworks once the findings are taken out. In each, one forward
and one reverse sweep give every posterior, however many are asked for.
"""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from activefusion_solver import effort
from activefusion_solver.effort import WorkBudget
from activefusion_solver.graph import components, reachable
from activefusion_solver.inference.batched import chunk_length, chunks
from activefusion_solver.inference.engine import Elimination, ratio
from activefusion_solver.inference.plan import (
    BATCH,
    MEMORY_LIMIT,
    EliminationPlan,
    plan_elimination,
)
from activefusion_solver.memo import Memo
from activefusion_solver.model.network import Factor, Network, Scope
from activefusion_solver.model.tables import Array

_SWEEPS = 3
"""A reverse sweep costs about two forward ones."""


class Posteriors(NamedTuple):
    log_chances: Array
    """Of each case, up to a constant of the subnetwork."""
    tables: list[Array]
    """[joint state, case] for each scope; 0 in a case that is impossible."""


class Subnetwork:
    """Tables whose product is the distribution of some variables, given the findings."""

    def __init__(
        self,
        network: Network,
        factors: Sequence[Factor],
        scopes: Sequence[Scope],
        above_findings: Collection[int],
        work: WorkBudget,
    ) -> None:
        self._network, self._factors, self._scopes, self._work = network, factors, scopes, work
        self.variables = {variable for factor in factors for variable in factor.scope}
        self._core = reachable(network.causes, [v for scope in scopes for v in scope])
        self._core |= self.variables.intersection(above_findings)
        self._plans = Memo(self._plan, lambda planned: 60 * len(planned[1].steps), 2**21)

    def effort_of(self, observed: Scope, cases: float) -> float:
        """Forecast the effort of `posteriors`; infinite if they would need too much memory."""
        # An observed leaf with one parent closes no loop, so one plan does for all such sets.
        causes = self._network.causes
        looping = (
            v for v in observed if len(causes[v]) > 1 or not self._core.issuperset(causes[v])
        )
        plan = self._plans[tuple(looping)][1]
        if plan.memory(reversible=True) > MEMORY_LIMIT:
            return math.inf
        steps = (len(plan.steps) + 2 * len(observed)) * (
            1 + cases // chunk_length(plan, reversible=True)
        )
        return _SWEEPS * (effort.ELIMINATION_STEP * steps + effort.SWEPT_CELL * plan.work * cases)

    def posteriors(self, observed: Scope, states: np.ndarray) -> Iterator[Posteriors]:
        """Yield them for the cases `states[observed variable, case]`, as many as fit at a time."""
        cards, (factors, plan) = self._network.cards, self._plans[observed]
        self._work.spent += self.effort_of(observed, states.shape[1])
        for chunk in chunks(plan, states.shape[1], reversible=True):
            batch = states[:, chunk]
            size = batch.shape[1]
            # The derivative by a table of ones over a scope is the joint probability of that scope.
            tables = [np.ones([*(cards[v] for v in scope), size]) for scope in self._scopes]
            tables += [np.eye(cards[v])[:, own] for v, own in zip(observed, batch, strict=True)]
            tables += [factor.table for factor in factors]
            sweep = Elimination(plan, tables, reversible=True, work=self._work)
            gradients = sweep.gradients(np.ones(size))[: len(self._scopes)]
            masses = (gradient.reshape(-1, size) for gradient in gradients)
            with np.errstate(divide="ignore"):
                log_chances = np.log(sweep.table) + sweep.log_scale
            yield Posteriors(log_chances, [ratio(mass, mass.sum(axis=0)) for mass in masses])

    def _plan(self, observed: Scope) -> tuple[list[Factor], EliminationPlan]:
        self._work.check()
        needed = self._core | reachable(self._network.causes, observed)
        factors = [factor for factor in self._factors if needed.issuperset(factor.scope)]
        scopes = [(*scope, BATCH) for scope in (*self._scopes, *zip(observed))]
        scopes += [factor.scope for factor in factors]
        self._work.spent += effort.PLANNED_FACTOR * len(scopes)
        return factors, plan_elimination(scopes, self._network.cards, (BATCH,))


def subnetworks(
    network: Network,
    findings: Mapping[int, int],
    scopes: Sequence[Scope],
    observable: Collection[int],
    work: WorkBudget,
) -> list[tuple[list[int], Subnetwork]]:
    """Return each subnetwork that holds some of `scopes`, after their positions."""
    factors = network.factors([*observable, *(v for scope in scopes for v in scope)], findings)
    above_findings, found = reachable(network.causes, findings), []
    for part in components([*scopes, *(factor.scope for factor in factors)]):
        if held := [position for position in part if position < len(scopes)]:
            own = [factors[position - len(scopes)] for position in part[len(held) :]]
            asked = [scopes[position] for position in held]
            found.append((held, Subnetwork(network, own, asked, above_findings, work)))
    return found
