"""What every belief offers, and the answer model that those for choices share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Literal

from scipy.special import betaincinv

from activefusion_solver.errors import InputError
from activefusion_solver.multiresolution.choosing import ExpectedInformation
from activefusion_solver.multiresolution.hierarchy import ROOT
from activefusion_solver.multiresolution.items import Items
from activefusion_solver.multiresolution.masses import Candidates, Masses
from activefusion_solver.multiresolution.schema import LocateOptions

Interval = tuple[float, float]
AMPLE_ANSWERS = 400
"""This many answers fix a weight to about ±0.05, so a lead that is still in doubt is a tie."""


class ItemBelief(ABC):
    """Unlike most of the solver, a belief changes in place: a copy would cost O(n) a step."""

    def __init__(self, items: Items, options: LocateOptions) -> None:
        self.items = items
        self.options = options
        self.masses = Masses(items, items.prior)
        self.scale = 1.0
        """What turns a mass into the figure that is reported."""

    @abstractmethod
    def expected_information(self, candidates: Candidates) -> ExpectedInformation: ...

    @abstractmethod
    def observe(self, shown: Sequence[int], named: Sequence[int]) -> None:
        """Take in that of the `shown` nodes, those in `named` were chosen or said yes."""

    @abstractmethod
    def settled(self) -> bool:
        """Whether the answers have shown what was sought."""

    def exhausted(self) -> bool:
        """Whether so many answers have come that a question still open will stay so."""
        return False

    @property
    def measure(self) -> Literal["probability", "weight"]:
        return "probability"

    @property
    def entropy(self) -> float:
        return self.masses.entropy

    def estimate(self, leaf: int) -> float:
        """An item's probability or weight."""
        return min(self.masses.of(leaf) * self.scale, 1)

    def interval(self, leaf: int) -> Interval | None:
        """The 95% interval of an item's weight, if weights are what is estimated."""
        return None

    def choice_likelihood(
        self, shown: Sequence[int], named: Sequence[int]
    ) -> tuple[dict[int, float], float, float]:
        """Split P(answer | θ) into floor + θ(chosen cell) × (1 − noise), and divide by P(answer).

        Return the second term's factor inside the clusters that matter, the factor elsewhere, and
        the floor. A random answer falls on any of k + 1 slots, and unused slots mean "none".
        """
        k, noise = self.options.k, self.options.noise
        if named:
            inside, elsewhere, slots = {named[0]: 1 - noise}, 0.0, 1
        else:
            inside, elsewhere, slots = dict.fromkeys(shown, 0.0), 1 - noise, k + 1 - len(shown)
        floor = noise * slots / (k + 1)
        chance = require_possible(floor + self.masses.means(inside, elsewhere)[ROOT])
        scaled = {node: factor / chance for node, factor in inside.items()}
        return scaled, elsewhere / chance, floor / chance


def require_possible(chance: float) -> float:
    if not chance > 1e-300:
        message = (
            "That answer is impossible, given the earlier ones and no noise. Check it, undo a "
            "wrong answer, or search again with noise above 0."
        )
        raise InputError("impossible_answer", message)
    return chance


def beta_interval(mean: float, count: float) -> Interval:
    """The central 95% of a Beta, widened to hold its mean: one with a tiny count is that skewed."""
    if not 0 < mean < 1:
        return mean, mean
    low, high = betaincinv(mean * count, (1 - mean) * count, [0.025, 0.975])
    return min(mean, float(low)), max(mean, float(high))
