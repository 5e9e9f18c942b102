"""Importance sampling of the sensors' readings, on which any set of sensors can be valued.

The hypothesis is drawn in proportion to prior × regret, not to the prior. Each draw's exact
posterior gain, weighted by the density of that mixture, then lies between 0 and the EVPI, however
rare the state that carries the loss.

The draws are randomised quasi-Monte Carlo: a Kronecker sequence, randomly shifted and folded.
Scrambled Sobol points have about a tenth less error a draw, but take twice as long to make, and
SciPy's take a second to import.
"""

from collections.abc import Iterator
from functools import cached_property
from graphlib import TopologicalSorter
from itertools import chain, count

import numpy as np

from activefusion_solver.decision.importance import by_regret
from activefusion_solver.inference.engine import Elimination, eliminate
from activefusion_solver.inference.sampling import States, draw, draw_eliminated, invert
from activefusion_solver.model.network import Factor
from activefusion_solver.model.tables import Array
from activefusion_solver.search.sets import members, union
from activefusion_solver.value.groups import SMALL_TABLE
from activefusion_solver.value.reduction import DecisionProblem

REPLICATES = 16
"""Independently shifted copies of one sequence; their spread gives the interval."""
_STRIDES = np.sqrt([p for p in range(2, 174) if all(p % q for q in range(2, p))]) % 1
"""The roots of 40 primes. Later dimensions gain little from even spacing, and are just random."""
_BELOW_ONE = np.nextafter(1, 0)


class ImportanceSampler:
    """An endless supply of draws of all the readings in one decision problem."""

    def __init__(
        self, problem: DecisionProblem, rng: np.random.Generator, *, every_state: bool = False
    ) -> None:
        """An EVSI needs only the states with regret; anything else must ask for `every_state`."""
        self.problem = problem
        self._rng = rng
        groups = problem.groups
        self.proposal = by_regret(
            groups.prior, problem.payoff.regret, with_prior=every_state, with_even=every_state
        )
        self._tabled = [g for g in groups.largest if groups.cells(g) <= SMALL_TABLE]
        self._untabled = groups.relevant ^ union(self._tabled)
        wanted = 1 + len(self._tabled) + len(groups.pieces(self._untabled))
        self._shifts = rng.random((min(wanted, len(_STRIDES)), REPLICATES, 1))
        self._position = 0

    def readings(self, per_replicate: int) -> dict[int, States]:
        """Make more draws in every replicate; return each variable's state in each draw."""
        groups = self.problem.groups
        points = self._points(per_replicate)
        uniforms = chain[Array](points, (self._rng.random(len(points.T)) for _ in count()))
        theta = self.proposal.draw(next(uniforms))
        drawn = self._draw_network(theta, uniforms) if self._untabled else {}
        for group, (order, cumulative) in zip(self._tabled, self._cumulative_tables, strict=True):
            outcome = order[invert(cumulative, (theta + next(uniforms)) / len(groups.prior))]
            sensors = members(group)
            states = np.unravel_index(outcome, [groups.cards[s] for s in sensors])
            drawn.update(zip([groups.readings[s] for s in sensors], states, strict=True))
        return drawn

    def _points(self, per_replicate: int) -> Array:
        """Return the next points of the unit cube, as [dimension, replicate × point]."""
        steps = np.arange(self._position, self._position + per_replicate)
        self._position += per_replicate
        shifted = self._shifts + _STRIDES[: len(self._shifts), None, None] * steps
        folded = 2 * np.abs(shifted - np.rint(shifted))
        return np.minimum(folded, _BELOW_ONE).reshape(len(folded), -1)

    @cached_property
    def _cumulative_tables(self) -> list[tuple[States, Array]]:
        """For each small group, its outcomes in order and their running sums over all θ.

        These serve inverse transform sampling. Outcomes are ordered along the first principal
        component of their log-likelihoods, so that nearby points give similar posteriors, which is
        what lets evenly spread points reduce the error.
        """
        groups, tables = self.problem.groups, []
        for group in self._tabled:
            table = groups.table(group)
            logs = np.log(table + 1e-12)
            logs -= logs.mean(axis=0)
            spread = logs * np.sqrt(groups.prior @ table)
            direction = np.linalg.svd(spread, full_matrices=False)[0][:, 0]
            order = np.argsort(direction @ logs, kind="stable")
            tables.append((np.tile(order, len(table)), np.cumsum(table[:, order])))
        return tables

    @cached_property
    def _network(self) -> tuple[Elimination, list[Factor]]:
        """The background of the large groups, summed down to θ, and the tables below it."""
        groups = self.problem.groups
        pieces = groups.pieces(self._untabled)
        background = groups.background(self._untabled)
        elimination = eliminate(
            background, groups.network.cards, groups.hypothesis, reversible=True, work=groups.work
        )
        below = {key: groups.network.parents[key] for key in pieces if key >= 0}
        order = TopologicalSorter(below).static_order()
        return elimination, [pieces[variable][0] for variable in order if variable in below]

    def _draw_network(self, theta: States, uniforms: Iterator[Array]) -> dict[int, States]:
        """Draw the readings of the large groups given θ, by forward sampling in the network."""
        groups = self.problem.groups
        shape = [groups.network.cards[variable] for variable in groups.hypothesis]
        states = np.unravel_index(groups.support[theta], shape)
        drawn = dict(zip(groups.hypothesis, states, strict=True))
        elimination, below = self._network
        draw_eliminated(elimination, drawn, uniforms)
        for factor in below:
            draw([factor], drawn, next(uniforms))
        return drawn
