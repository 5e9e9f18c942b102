"""Importance sampling of the hypothesis, so that a rare state with a huge loss is not missed.

States are drawn in proportion to prior × regret, which is each one's share of the EVPI, and then
weighted back. An estimate of an EVSI needs no other states. Anything else does, so it mixes the
prior in (a defensive mixture).
"""

from dataclasses import dataclass

import numpy as np

from activefusion_solver.inference.engine import ratio
from activefusion_solver.inference.sampling import States, invert
from activefusion_solver.model.tables import Array


@dataclass(frozen=True)
class Proposal:
    """The distribution from which the states of the hypothesis are drawn."""

    prior: Array
    chances: Array

    def draw(self, uniform: Array) -> States:
        """Turn numbers between 0 and 1 into states; an even spread gives each state its share."""
        return invert(np.cumsum(self.chances), uniform)

    def weights(self, states: States) -> Array:
        """Return the importance weight of each draw."""
        return ratio(self.prior, self.chances)[states]


def by_regret(
    prior: Array, regret: Array, *, with_prior: bool, with_even: bool = False
) -> Proposal:
    """Return the proposal prior × regret, mixed equally with the prior or a uniform if asked."""
    parts = [prior * regret]
    if with_prior:
        parts.append(prior)
    if with_even:
        parts.append(np.ones(len(prior)))
    mixture = np.sum([ratio(part, part.sum()) for part in parts], axis=0)
    return Proposal(prior, mixture / mixture.sum())
