"""Several items carry weight: every inner node has its own Beta over its two branches.

A noise-free answer that names a cluster adds one count to each branch on the way to it, which is
exact. "None" and noise give a mixture of three Betas at each node, matched by mean and variance.
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from scipy.special import digamma, entr

from activefusion_solver.multiresolution.beliefs.base import (
    AMPLE_ANSWERS,
    Interval,
    ItemBelief,
    beta_interval,
)
from activefusion_solver.multiresolution.choosing import ExpectedInformation, total
from activefusion_solver.multiresolution.hierarchy import ROOT, Floats, Integers, scalar_view
from activefusion_solver.multiresolution.items import Items
from activefusion_solver.multiresolution.masses import Candidates
from activefusion_solver.multiresolution.schema import LocateOptions

_PRICES = np.array([-1, -0.3, 0, 0.03, 0.1, 0.2, 0.4, 0.8, 1.5])
_LEADING_WEIGHT = 0.25
_RIVAL_WEIGHT = 0.02
_DRAWS = 300
_TINY = 1e-150


class DirichletTree(ItemBelief):
    """`masses` holds the mean weights; a branch's count is its share of its parent's `counts`."""

    def __init__(self, items: Items, options: LocateOptions) -> None:
        super().__init__(items, options)
        self.counts = items.tree.gather(options.concentration * items.prior)

    @property
    def measure(self) -> Literal["weight"]:
        return "weight"

    def observe(self, shown: Sequence[int], named: Sequence[int]) -> None:
        inside, elsewhere, _ = self.choice_likelihood(shown, named)
        means = self.masses.means(inside, elsewhere)
        share, left, counts = (
            scalar_view(self.masses.share),
            self.items.tree.left.data,
            scalar_view(self.counts),
        )
        mass = {ROOT: 1.0}
        changes = []
        for node in sorted(means.keys() - inside.keys()):
            a, b = left[node], left[node] + 1
            mass[a], mass[b] = mass[node] * share[a], mass[node] * share[b]
            went_left, went_right = (mass[c] * means.get(c, elsewhere) for c in (a, b))
            p, q, counts[node] = _matched(share[a], share[b], counts[node], went_left, went_right)
            changes.append((node, p, q))
        self.masses.rebalance(reversed(changes))

    def expected_information(self, candidates: Candidates) -> ExpectedInformation:
        """Score queries by the information of a noise-free answer.

        A cell of weight θ adds E[θ log θ] − E[θ] log E[θ]. For the cell "none", which is no node,
        θ is taken to be a Beta with its true mean and variance.
        """
        masses = candidates.masses
        paths = self._paths(candidates.nodes)
        branch, whole = self._counts_along(paths)
        gains = masses * (digamma(branch + 1) - digamma(whole + 1)).sum(axis=0) + entr(masses)
        covariance = np.zeros((len(masses) + 1,) * 2)
        covariance[:-1, :-1] = self._covariance(paths, masses)

        def information(queries: Integers) -> Floats:
            covered = np.clip(total(masses, queries), _TINY, 1 - 1e-15)
            rest = 1 - covered
            variance = covariance[queries[:, :, None], queries[:, None, :]].sum(axis=(1, 2))
            count = np.maximum(rest * covered / np.maximum(variance, _TINY) - 1, 0)
            of_none = rest * (digamma(rest * count + 1) - digamma(count + 1)) + entr(rest)
            return total(gains, queries) + of_none

        return ExpectedInformation(candidates, gains, _PRICES, information)

    def interval(self, leaf: int) -> Interval:
        mean = self.masses.of(leaf)
        variance = self._covariance(self._paths(np.array([leaf])), np.array([mean]))[0, 0]
        return beta_interval(mean, max(mean * (1 - mean) / max(variance, _TINY) - 1, 1e-9))

    def exhausted(self) -> bool:
        return bool(self.counts[ROOT] >= self.options.concentration + AMPLE_ANSWERS)

    def settled(self) -> bool:
        heavy = self.masses.peak > _LEADING_WEIGHT or self.exhausted()
        return heavy and self._lead() >= self.options.sure_enough

    def _lead(self) -> float:
        """Estimate the chance that the leader outweighs every other item and unopened cluster."""
        share, left = self.masses.share, self.items.tree.left
        [(leader, _)] = self.masses.leaders(1)
        random = np.random.default_rng(0)
        own, rival = np.zeros(_DRAWS), np.zeros(_DRAWS)
        pending = [(ROOT, 1.0, np.ones(_DRAWS))]
        while pending:
            node, mean, drawn = pending.pop()
            if node == leader:
                own = drawn
            elif not left[node] or mean < _RIVAL_WEIGHT:
                np.maximum(rival, drawn, out=rival)
            else:
                a, b, count = left[node], left[node] + 1, self.counts[node]
                part = random.beta(share[a] * count + _TINY, share[b] * count + _TINY, _DRAWS)
                pending.append((a, mean * share[a], drawn * part))
                pending.append((b, mean * share[b], drawn * (1 - part)))
        return float(np.mean(own > rival))

    def _paths(self, nodes: Integers) -> Integers:
        """List each node's line of ancestors in a column, from itself up; the root pads it."""
        rows = [nodes]
        while len(rows) < 2 or rows[-1].any():
            rows.append(self.items.tree.parent[rows[-1]])
        return np.array(rows)

    def _counts_along(self, paths: Integers) -> tuple[Floats, Floats]:
        """Return the count of the branch into each node, and of it with its sibling."""
        whole = self.counts[self.items.tree.parent[paths]]
        return self.masses.share[paths] * whole, whole

    def _covariance(self, paths: Integers, masses: Floats) -> Floats:
        """Return the covariance of the weights of candidates; right for those that are disjoint.

        Two clusters vary together through the branches that they share, and against each other
        at the fork where they part.
        """
        branch, whole = self._counts_along(paths)
        branch = np.maximum(branch, _TINY)
        # E[θ²] / E[θ]² for each node on a path: the product over the branches above it.
        spread = np.cumprod(((branch + 1) / branch * whole / (whole + 1))[::-1], axis=0)[::-1]
        # The fork of neighbours is the first ancestor of one that reaches back to the other. That
        # of any pair is the highest of the forks between them, which has the lowest number.
        start, later = self.items.tree.start, np.arange(1, len(masses))
        steps = 1 + (start[paths[1:, 1:]] <= start[paths[0, :-1]]).argmax(axis=0)
        forks = paths[steps, later]
        relative = spread[steps, later] * self.counts[forks] / (self.counts[forks] + 1) - 1
        by_height = np.argsort(forks)
        ranks = np.append(len(forks), np.argsort(by_height))
        index = np.arange(len(masses))
        between = np.minimum.accumulate(np.where(index > index[:, None], ranks, len(forks)), axis=1)
        upper = np.append(relative[by_height], 0)[between]
        return (upper + upper.T + np.diag(spread[0] - 1)) * np.outer(masses, masses)


def _matched(
    p: float, q: float, count: float, went_left: float, went_right: float
) -> tuple[float, float, float]:
    """Fit one Beta to a mixture: a count more on the left, one more on the right, or neither.

    Betas are given as their two shares and their total count.
    """
    a, b = p * count, q * count
    parts = [
        (went_left, a + 1, b),
        (went_right, a, b + 1),
        (max(1 - went_left - went_right, 0), a, b),
    ]
    p = q = product = 0.0
    for weight, x, y in parts:
        p += weight * x / (x + y)
        q += weight * y / (x + y)
        product += weight * x / (x + y) * y / (x + y + 1)
    # E[θ(1 − θ)] stands in for the variance, which loses its digits when counts are tiny.
    return p, q, product / (p * q - product) if p * q > product > 0 else count
