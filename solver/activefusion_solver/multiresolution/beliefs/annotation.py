"""Beliefs for answers that are a yes or no for each cluster shown.

A query's information is taken as the sum of its clusters' own, which bounds it from above.
"""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np
from scipy.special import betainc, entr

from activefusion_solver.multiresolution.beliefs.base import (
    AMPLE_ANSWERS,
    Interval,
    ItemBelief,
    beta_interval,
    require_possible,
)
from activefusion_solver.multiresolution.choosing import ExpectedInformation
from activefusion_solver.multiresolution.hierarchy import ROOT, Floats
from activefusion_solver.multiresolution.items import Items
from activefusion_solver.multiresolution.masses import Candidates, Masses
from activefusion_solver.multiresolution.schema import LocateOptions

_NEARLY_ONE = 1 - 1e-15


def binary_entropy(p: Floats | float) -> Floats:
    return entr(p) + entr(1 - p)


class Thresholded(ItemBelief):
    """A cluster says yes if its weight is above a threshold; noise flips the answer.

    With one target a weight is 0 or 1, and the update is exact. With several, weights are taken
    as Dirichlet, of a fixed concentration, and each answer moves their means.
    """

    _answers = 0

    @property
    def measure(self) -> Literal["probability", "weight"]:
        return "probability" if self.options.goal == "one" else "weight"

    def expected_information(self, candidates: Candidates) -> ExpectedInformation:
        says_yes = self._flipped(self._above(candidates.masses))
        gains = binary_entropy(says_yes) - binary_entropy(self.options.noise)
        return ExpectedInformation.additive(candidates, gains)

    def observe(self, shown: Sequence[int], named: Sequence[int]) -> None:
        for node in shown:
            mass = self.masses.of(node)
            # The chance of this answer, were one more draw to fall inside, or outside.
            above = np.array([self._above(mass, "inside"), self._above(mass, "outside")])
            inside, outside = self._flipped(above if node in named else 1 - above).tolist()
            require_possible(self.masses.means({node: inside}, outside)[ROOT])
            self.masses.rescale({node: inside}, outside)
        self._answers += 1

    def exhausted(self) -> bool:
        return self.options.goal == "several" and self._answers >= AMPLE_ANSWERS

    def settled(self) -> bool:
        return bool(self._above(self.masses.peak) >= self.options.sure_enough)

    def estimate(self, leaf: int) -> float:
        """Each further yes drives a mean towards 1, yet shows only a weight above the threshold.

        So no estimate exceeds what the prior expects of a weight that is above it.
        """
        mass = super().estimate(leaf)
        if self.options.goal == "one":
            return mass
        prior = float(self.items.prior[self.items.tree.start[leaf]])
        above = float(self._above(prior))
        return min(mass, prior * float(self._above(prior, "inside")) / above) if above else mass

    def interval(self, leaf: int) -> Interval | None:
        if self.options.goal == "one":
            return None
        low, high = beta_interval(self.masses.of(leaf), self.options.concentration)
        return min(low, self.options.threshold), high

    def _above(
        self, mass: Floats | float, draw: Literal["inside", "outside"] | None = None
    ) -> Floats:
        """The chance that a cluster's weight is above the threshold, perhaps after a draw."""
        if self.options.goal == "one":
            return np.asarray(mass if draw is None else float(draw == "inside"))
        mass, count = np.clip(mass, 1e-300, _NEARLY_ONE), self.options.concentration
        own, others = mass * count, (1 - mass) * count
        if draw == "inside":
            own = own + 1
        elif draw == "outside":
            others = others + 1
        return betainc(others, own, 1 - self.options.threshold)

    def _flipped(self, chance: Floats) -> Floats:
        return np.minimum(self.options.noise + (1 - 2 * self.options.noise) * chance, 1)


class NoisyOr(ItemBelief):
    """Each item is relevant or not on its own, and any relevant one may set its cluster off.

    `noise` is the rate of false alarms. Updates give exact marginals, and then treat the items as
    independent again; a step costs O(n).
    """

    def __init__(self, items: Items, options: LocateOptions) -> None:
        super().__init__(items, options)
        expected = 1 if options.goal == "one" else options.relevant
        self._believe(np.minimum(expected * items.prior, 0.5))

    @property
    def entropy(self) -> float:
        return float(binary_entropy(self.relevance).sum())

    def expected_information(self, candidates: Candidates) -> ExpectedInformation:
        detection, false_alarm = self.options.detection, self.options.noise
        tree = self.items.tree

        def all_fail(chances: Floats) -> Floats:
            logs = np.append(0, np.cumsum(np.log1p(-np.minimum(chances, _NEARLY_ONE))))
            return np.exp(logs[tree.stop[candidates.nodes]] - logs[tree.start[candidates.nodes]])

        says_no = (1 - false_alarm) * all_fail(detection * self.relevance)
        clear = all_fail(self.relevance)
        gains = (
            binary_entropy(says_no)
            - clear * binary_entropy(false_alarm)
            - (1 - clear) * binary_entropy((1 - false_alarm) * (1 - detection))
        )
        return ExpectedInformation.additive(candidates, gains)

    def observe(self, shown: Sequence[int], named: Sequence[int]) -> None:
        detection, tree = self.options.detection, self.items.tree
        relevance = self.relevance.copy()
        for node in shown:
            own = relevance[tree.start[node] : tree.stop[node]]
            detected = np.minimum(detection * own, _NEARLY_ONE)
            log_no = math.log1p(-self.options.noise) + np.log1p(-detected).sum()
            if_no = own * (1 - detection) / (1 - detected)
            if node in named:
                says_yes = require_possible(-math.expm1(log_no))
                own[:] = np.minimum(if_no + (own - if_no) / says_yes, 1)
            else:
                require_possible(float(detected.max() < _NEARLY_ONE))
                own[:] = if_no
        self._believe(relevance)

    def settled(self) -> bool:
        """Stop when calling each item as it leans is expected to get hardly any of them wrong."""
        mistakes = np.minimum(self.relevance, 1 - self.relevance).sum()
        return bool(mistakes <= 1 - self.options.sure_enough)

    def _believe(self, relevance: Floats) -> None:
        self.relevance = relevance
        self.masses = Masses(self.items, relevance)
        self.scale = float(relevance.sum())
