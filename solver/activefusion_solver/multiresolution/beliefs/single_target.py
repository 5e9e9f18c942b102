"""One item has all the weight, so mass is probability and Bayes' rule is exact."""

from collections.abc import Sequence

import numpy as np
from scipy.special import entr

from activefusion_solver.multiresolution.beliefs.base import ItemBelief
from activefusion_solver.multiresolution.choosing import ExpectedInformation, total
from activefusion_solver.multiresolution.hierarchy import Floats, Integers
from activefusion_solver.multiresolution.masses import Candidates

# Masses left to "none", in even shares, at which the slope of its gain is tried as a price.
_LEFT_OVER = np.array([0.02, 0.2, 0.5, 0.75, 1, 1.4, 2, 3, 6])


class SingleTarget(ItemBelief):
    def expected_information(self, candidates: Candidates) -> ExpectedInformation:
        k, noise = self.options.k, self.options.noise
        signal, stray = 1 - noise, noise / (k + 1)
        gains = entr(signal * candidates.masses + stray)

        def information(queries: Integers) -> Floats:
            """The entropy of the answer, less its entropy once the target is known."""
            shown = (queries < len(gains)).sum(axis=1)
            covered = np.minimum(total(candidates.masses, queries), 1)
            stray_none = stray * (k + 1 - shown)
            of_answer = total(gains, queries) + entr(signal * (1 - covered) + stray_none)
            if_shown = entr(signal + stray) - entr(stray) + entr(stray_none)
            if_not = entr(signal + stray_none)
            return of_answer - shown * entr(stray) - covered * if_shown - (1 - covered) * if_not

        left_over = np.minimum(_LEFT_OVER / (k + 1), 0.98)
        prices = -signal * (1 + np.log(signal * left_over + stray))
        return ExpectedInformation(candidates, gains, prices, information)

    def observe(self, shown: Sequence[int], named: Sequence[int]) -> None:
        inside, elsewhere, floor = self.choice_likelihood(shown, named)
        self.masses.rescale({node: floor + inside[node] for node in inside}, floor + elsewhere)

    def settled(self) -> bool:
        return self.masses.peak >= self.options.sure_enough
