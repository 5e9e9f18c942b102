"""Add up a payoff over every pair of columns of two halves, never building the joint table.

With halves `left[θ, h, a]` and `right[θ, h, b]`, the joint column of the pair (a, b) is
Σ_h left · right. The axis h runs over hidden states that the halves share; usually there is one.
"""

from collections.abc import Sequence
from functools import cached_property
from types import ModuleType

import numpy as np

from activefusion_solver import effort
from activefusion_solver.decision.payoff import (
    CELLS_IN_CACHE,
    DecisionSequence,
    MutualInformation,
    Payoff,
    SingleDecision,
)
from activefusion_solver.effort import WorkBudget
from activefusion_solver.inference.engine import ratio
from activefusion_solver.model.tables import Array

_EFFORT_AT_ONCE = effort.COMPILED_PAIR * 2**21
"""Up to here the compiled kernel is quicker even than sorting."""


class Streamer:
    """Sums one payoff's gains in the quickest way: by NumPy, a compiled kernel, or sorting.

    Loading the compiled kernel takes most of a second, so a caller with little work leaves
    `compiled` off.
    """

    def __init__(self, payoff: Payoff, work: WorkBudget, *, compiled: bool) -> None:
        self._payoff, self._work = payoff, work
        self._states = len(payoff.regret)
        self._decision = payoff if isinstance(payoff, SingleDecision) else None
        self._sortable = self._decision is not None and self._states == 2
        self._compiled = compiled and self._decision is not None and self._states <= 3
        actions = len(self._decision.gains) if self._decision is not None else 0
        self._compiled_pair = effort.COMPILED_PAIR * max(actions / 3, 1)

    def effort_of(self, left: int, right: int, width: int = 1) -> float:
        """Return the effort for halves with these numbers of columns."""
        direct = self._effort_per_pair(width) * right * left
        return (
            min(direct, _effort_of_sorting(left, right))
            if self._sortable and width == 1
            else direct
        )

    def _effort_per_pair(self, width: int) -> float:
        if self._compiled and width == 1:
            return self._compiled_pair
        if self._decision is not None:
            return 0.5 + len(self._decision.gains) * (0.6 + 0.06 * self._states * width)
        if isinstance(self._payoff, DecisionSequence):
            return self._states * width + self._payoff.width * (2 + 0.06 * self._states)
        per_state = 8 if isinstance(self._payoff, MutualInformation) else 1
        return self._states * (0.1 * width + per_state)

    def total(self, left: Array, right: Array) -> float:
        """Return the sum of `totals`. A proof asks for many, so small ones go to the kernel."""
        needed = self._compiled_pair * left.shape[2] * right.shape[2]
        if self._compiled and needed <= _EFFORT_AT_ONCE and left.shape[1] == 1:
            assert self._decision is not None
            self._work.spent += needed
            return self._kernels.total_of_three(self._decision.gains, left, right)
        return float(self.totals(left, right).sum())

    def total_of(self, joint: Array) -> float:
        """Return the gain of all the columns of `joint[θ, n]`."""
        if not self._compiled:
            return float(self._payoff.gain(joint).sum())
        whole = np.ascontiguousarray(joint[:, None, :])
        return float(self._directly(np.ones((self._states, 1, 1)), whole)[0])

    def totals(self, left: Array, right: Array) -> Array:
        """Return, for each column of `left`, its gains added over the columns of `right`."""
        _, width, count = left.shape
        row = self._effort_per_pair(width) * right.shape[2]
        needed = self.effort_of(count, right.shape[2], width)
        self._work.spent += needed
        if needed < row * count:  # The forecast found sorting to be quicker.
            return self._by_sorting(left[:, 0], right[:, 0])
        block = max(1, int(effort.BETWEEN_CHECKS / row))
        if count <= block:
            return self._directly(left, right)
        parts = []
        for start in range(0, count, block):
            self._work.check()
            parts.append(self._directly(left[:, :, start : start + block].copy(), right))
        return np.concatenate(parts)

    def totals_with_each(self, tables: Sequence[Array], joint: Array) -> Array:
        """Return the gain of `joint[θ, n]` extended by each of several independent likelihoods."""
        outcomes = np.concatenate(tables, axis=1)
        totals = self.totals(outcomes[:, None, :], joint[:, None, :])
        return np.add.reduceat(totals, np.cumsum([0] + [table.shape[1] for table in tables[:-1]]))

    @cached_property
    def _kernels(self) -> ModuleType:
        from activefusion_solver.value import kernels

        return kernels

    def _directly(self, left: Array, right: Array) -> Array:
        """Do `totals` by visiting every pair, in tiles that fit the processor's cache."""
        states, width, count = left.shape
        if self._compiled and width == 1 and self._decision is not None:
            return self._kernels.stream_three(
                self._decision.gains, left.reshape(states, -1), right.reshape(states, -1)
            )
        depth = (
            len(self._decision.gains) if self._decision is not None else self._effort_per_pair(1)
        )
        pairs = max(64, int(CELLS_IN_CACHE / max(depth, 1)))
        across = min(right.shape[2], max(pairs // count, min(pairs, 512)))
        down = max(1, pairs // across)
        totals = np.zeros(count)
        for a in range(0, count, down):
            for b in range(0, right.shape[2], across):
                gains = self._gains(left[:, :, a : a + down], right[:, :, b : b + across])
                totals[a : a + down] += gains.sum(axis=1)
        return totals

    def _gains(self, left: Array, right: Array) -> Array:
        """Return the gain [a, b] of each pair."""
        states, width, count = left.shape
        if self._decision is not None:
            if right.shape[2] < count:  # The payoffs are multiplied into the smaller side.
                return self._gains(right, left).T
            weights = self._decision.gains[:, None, :, None] * left.transpose(2, 0, 1)
            scores = weights.reshape(-1, states * width) @ right.reshape(states * width, -1)
            return scores.reshape(-1, count, right.shape[2]).max(axis=0, initial=0)
        left = left.transpose(0, 2, 1)
        joint = left * right if width == 1 else left @ right
        return self._payoff.gain(joint.reshape(states, -1)).reshape(count, -1)

    def _by_sorting(self, left: Array, right: Array) -> Array:
        """Do `totals` for two states in n log n steps, without visiting the pairs.

        With the columns of `right` sorted by their likelihood ratio, each action is best on one run
        of them. A binary search finds where the runs end, and cumulative sums give their
        probabilities.
        """
        assert self._decision is not None
        gains, switches = self._decision.envelope
        with np.errstate(divide="ignore", over="ignore", invalid="ignore"):
            odds = right[1] / right[0]  # A column of zeros sorts last and adds nothing.
            needed = switches[:, None] * ratio(left[0], left[1])
        needed[:, left[1] == 0] = np.inf
        order = np.argsort(odds)
        # Each run's mass is summed from the end at which it is small, so that a rare state with a
        # huge loss is not lost in the rounding of the other's.
        below, above = np.zeros((2, 2, len(order) + 1))
        ranked = right.take(order, axis=1)
        ranked.cumsum(axis=1, out=below[:, 1:])
        ranked[:, ::-1].cumsum(axis=1, out=above[:, -2::-1])
        cuts = odds.take(order).searchsorted(needed, side="right")
        # The status quo gains nothing, but where it is best at a single point rounding may leave
        # it off the envelope; then a neighbour is the action that the steps start from.
        status_quo = np.abs(gains).sum(axis=1).argmin()
        totals: Array = gains[status_quo] @ (left * below[:, -1:])
        for switch, (cut, step) in enumerate(zip(cuts, np.diff(gains, axis=0), strict=True)):
            mass = -below.take(cut, axis=1) if switch < status_quo else above.take(cut, axis=1)
            totals += step @ (left * mass)
        return totals


def _effort_of_sorting(left: int, right: int) -> float:
    beyond_the_cache = max(left + right - 2 * CELLS_IN_CACHE, 0)
    sorting = effort.SORTING + effort.SORTED_COLUMN * (left + right)
    return sorting + effort.UNCACHED_COLUMN * beyond_the_cache
