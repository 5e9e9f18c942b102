"""Draws of many variables at once, given the findings, with rare states made common on request.

The proposal is a defensive mixture. Its density against the true distribution is a constant plus a
sum of small tables, the boosts. A draw picks one term of that sum, samples the ancestors of the
term and of the findings exactly, and all other variables forward from their parents.
"""

from collections.abc import Iterable, Mapping, Sequence
from graphlib import TopologicalSorter
from itertools import count

import numpy as np

from activefusion_solver import effort
from activefusion_solver.effort import WorkBudget
from activefusion_solver.graph import reachable
from activefusion_solver.inference.engine import eliminate
from activefusion_solver.inference.sampling import States, draw, draw_eliminated
from activefusion_solver.model.network import Factor, Network
from activefusion_solver.model.tables import Array

Draws = Mapping[int, np.ndarray]
"""Each variable's state in each draw, in the smallest type of integer that holds it."""


class JointSampler:
    """`shares` are the expected values of the `boosts`, and the constant is the rest of 1."""

    def __init__(
        self,
        network: Network,
        findings: Mapping[int, int],
        variables: Iterable[int],
        boosts: Sequence[Factor],
        shares: Sequence[float],
        work: WorkBudget,
    ) -> None:
        self._network, self._findings, self._boosts, self._work = network, findings, boosts, work
        self.constant = 1 - sum(shares)
        self._shares = [self.constant, *shares]
        wanted = reachable(network.causes, [*variables, *findings]) - findings.keys()
        order = TopologicalSorter({v: network.causes[v] for v in sorted(wanted)}).static_order()
        self._order = [variable for variable in order if variable in wanted]
        self._sweeps = [
            eliminate(factors, network.cards, reversible=True, work=work)
            for factors in (
                network.factors([], findings),
                *([*network.factors(boost.scope, findings), boost] for boost in boosts),
            )
        ]

    @property
    def width(self) -> int:
        """The number of variables in a draw."""
        return len(self._order)

    def draws(self, size: int, rng: np.random.Generator) -> Draws:
        network, exact = self._network, self._exact_draws(size, rng)
        drawn: dict[int, np.ndarray] = {}
        for variable in self._order:
            self._work.check()
            factor = network.factor(variable).given(self._findings)
            family = {parent: drawn[parent].astype(np.intp) for parent in factor.scope[:-1]}
            draw([factor], family, rng.random(size))
            drawn[variable] = family[variable].astype(np.min_scalar_type(network.cards[variable]))
            for positions, states in exact.get(variable, ()):
                drawn[variable][positions] = states
        self._work.spent += self.width * (effort.ELIMINATION_STEP + effort.DRAWN_STATE * size)
        return drawn

    def density(self, drawn: Draws, size: int) -> Array:
        """Return how many times likelier each draw is under the proposal than in truth."""
        total = np.full(size, self.constant)
        for scope, table in self._boosts:
            total += table[tuple(drawn[variable] for variable in scope)]
        return total

    def _exact_draws(
        self, size: int, rng: np.random.Generator
    ) -> dict[int, list[tuple[States, States]]]:
        """Return, for each variable, the draws in which it is sampled exactly and its states."""
        picked = rng.choice(len(self._shares), size, p=self._shares)
        found: dict[int, list[tuple[States, States]]] = {}
        for term, sweep in enumerate(self._sweeps):
            self._work.check()
            positions, drawn = np.flatnonzero(picked == term), dict[int, States]()
            if length := len(positions):
                draw_eliminated(sweep, drawn, (rng.random(length) for _ in count()))
            for variable, states in drawn.items():
                found.setdefault(variable, []).append((positions, states))
        return found
