"""The central-limit approximation of Liao and Ji (2006).

Given the true state, the log-likelihood ratios summed over independent groups are taken to be
normal. Unlike the paper we keep their full covariance, since all share a denominator, and we
treat an outcome that rules a state out exactly.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from statistics import NormalDist

import numpy as np

from activefusion_solver.decision.payoff import SingleDecision
from activefusion_solver.errors import InputError
from activefusion_solver.memo import Memo
from activefusion_solver.model.tables import Array
from activefusion_solver.value.reduction import DecisionProblem

_POINTS = 2**11
_MAX_CELLS = 2**25
_MAX_STATES = 256


class CentralLimit:
    """Approximate gains for one question. With `diagonal`, the ratios are independent."""

    def __init__(self, problem: DecisionProblem, seed: int, *, diagonal: bool = False) -> None:
        self._groups, self._payoff = problem.groups, problem.payoff
        self._seed, self._diagonal = seed, diagonal
        self._moments = Memo(self._group_moments, lambda moments: moments[2].size)

    def gain(self, mask: int) -> float:
        groups = self._groups
        parts = groups.split(mask)
        if len(groups.prior) > _MAX_STATES or any(groups.cells(g) > _MAX_CELLS for g in parts):
            message = (
                "The clt method needs a table for each group of dependent sensors, and these are "
                "too large. Use the method auto or sampled."
            )
            raise InputError("too_dense", message)
        if not parts:
            return 0.0
        if isinstance(self._payoff, SingleDecision) and len(groups.prior) == 2:
            return self._two_states(parts, self._payoff)
        return self._many_states(parts)

    def _group_moments(self, group: int) -> tuple[Array, Array, Array]:
        """For each true state: the chance of ruling nothing out, and the moments given that."""
        table = self._groups.table(group)
        inconclusive = table[:, table.all(axis=0)]
        chance = inconclusive.sum(axis=1)
        ratios = np.log(inconclusive) - np.log(inconclusive[0])
        weights = inconclusive / chance[:, None] if inconclusive.size else inconclusive
        means = weights @ ratios.T
        covariances = [
            (ratios - mean[:, None]) * row @ (ratios - mean[:, None]).T
            for row, mean in zip(weights, means, strict=True)
        ]
        return chance, means, np.array(covariances)

    def _summed(self, parts: Sequence[int]) -> tuple[Array, Array, Array]:
        states = len(self._groups.prior)
        chance, mean, covariance = np.ones(states), np.zeros((states,) * 2), np.zeros((states,) * 3)
        for own_chance, own_mean, own_covariance in map(self._moments.__getitem__, parts):
            chance *= own_chance
            mean += own_mean
            covariance += own_covariance
        return chance, mean + np.log(self._groups.prior), covariance

    def _two_states(self, parts: Sequence[int], payoff: SingleDecision) -> float:
        """Each action is best on an interval of the log odds: a difference of normal CDFs."""
        chance, mean, covariance = self._summed(parts)
        gains, switches = payoff.envelope
        edges = [math.log(odds) if odds else -math.inf for odds in switches]
        total = 0.0
        for truth, prior in enumerate(self._groups.prior):
            spread = max(math.sqrt(covariance[truth, 1, 1]), 1e-12)
            log_odds = NormalDist(mean[truth, 1] - mean[truth, 0], spread)
            shares = [b - a for a, b in pairwise([0, *map(log_odds.cdf, edges), 1])]
            unsure = gains[:, truth] @ shares
            total += prior * (chance[truth] * unsure + (1 - chance[truth]) * payoff.regret[truth])
        return float(total)

    @cached_property
    def _normals(self) -> Array:
        from scipy.stats.qmc import MultivariateNormalQMC

        return (
            MultivariateNormalQMC(np.zeros(len(self._groups.prior)), rng=self._seed)
            .random(_POINTS)
            .T
        )

    def _many_states(self, parts: Sequence[int]) -> float:
        """Integrate by quasi-Monte Carlo; a group that can rule states out is drawn as it is."""
        tables = {group: self._groups.table(group) for group in parts}
        sharp = [g for g, table in tables.items() if (table.any(axis=0) != table.all(axis=0)).any()]
        _, means, covariances = self._summed([group for group in parts if group not in sharp])
        rng = np.random.default_rng(self._seed)
        total = 0.0
        for truth, (mean, covariance) in enumerate(zip(means, covariances, strict=True)):
            variances, axes = np.linalg.eigh(
                np.diag(covariance.diagonal()) if self._diagonal else covariance
            )
            logs = mean[:, None] + (axes * np.sqrt(variances.clip(0)))[:, ::-1] @ self._normals
            for group in sharp:
                ladder = np.cumsum(tables[group][truth])
                strata = (rng.permutation(_POINTS) + 0.5) / _POINTS
                with np.errstate(divide="ignore"):
                    logs += np.log(tables[group][:, np.searchsorted(ladder, strata * ladder[-1])])
            earnings = self._payoff.earnings(np.exp(logs - logs.max(axis=0)))
            total += self._groups.prior[truth] * earnings[truth].mean()
        return float(total)
