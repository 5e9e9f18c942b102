"""Simulated answers, from weights that the search does not know."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from activefusion_solver.multiresolution.items import Items
from activefusion_solver.multiresolution.schema import LocateOptions

RIVAL_WEIGHTS = (0.5, 0.2, 0.1)


@dataclass(frozen=True)
class GroundTruth:
    """A few items carry these weights, the heaviest first; the rest is spread evenly."""

    items: Items
    positions: Sequence[int]
    weights: Sequence[float]

    @classmethod
    def drawn(cls, items: Items, several: bool, random: np.random.Generator) -> Self:
        """Hide one item, or three rivals, where the prior says that they are likely."""
        weights = (RIVAL_WEIGHTS if several else (1.0,))[: len(items)]
        prior = None if items.priors is None else items.prior
        positions = random.choice(len(items), len(weights), replace=False, p=prior)
        return cls(items, positions.tolist(), weights)

    @property
    def ids(self) -> list[str]:
        return [self.items.ids[position] for position in self.positions]

    def answer(
        self, shown: Sequence[int], options: LocateOptions, random: np.random.Generator
    ) -> list[int]:
        """Draw the indexes of the clusters that a sensor like that of `options` would name."""
        start, stop = self.items.tree.start[list(shown)], self.items.tree.stop[list(shown)]
        positions = np.array(self.positions)[:, None]
        holds = (start <= positions) & (positions < stop)
        weight = self.weights @ holds + (1 - sum(self.weights)) * (stop - start) / len(self.items)
        noise = options.noise
        if options.response == "choice":
            chances = (1 - noise) * weight + noise / (options.k + 1)
            index = int(np.searchsorted(np.cumsum(chances), random.random(), side="right"))
            return [index] if index < len(shown) else []
        if options.response == "threshold":
            says_yes = np.where(weight > options.threshold, 1 - noise, noise)
        else:
            says_yes = 1 - (1 - noise) * (1 - options.detection) ** holds.sum(axis=0)
        return np.flatnonzero(random.random(len(shown)) < says_yes).tolist()
