"""Add up a payoff over every pair of columns of two halves, never building the joint table.

With halves `left[θ, h, a]` and `right[θ, h, b]`, the joint column of the pair (a, b) is
Σ_h left · right. The axis h runs over hidden states that the halves share; usually there is one.
Efforts are rough nanoseconds, from shapes alone, so that choices made on them are repeatable.
"""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from activefusion_solver.decision.payoff import (
    DecisionSequence,
    MutualInformation,
    Payoff,
    SingleDecision,
)
from activefusion_solver.effort import WorkBudget
from activefusion_solver.inference.engine import ratio
from activefusion_solver.model.tables import Array

_CELLS_IN_CACHE = 2**16
_EFFORT_BETWEEN_CHECKS = 5e7
_SORTING_OVERHEAD = 40_000
_SORTING_PER_COLUMN = 60
_KERNEL_PER_PAIR = 0.4


class Streamer:
    """Picks the quickest way for one payoff.

    Loading the compiled kernel takes most of a second, so a caller with little work leaves
    `compiled` off.
    """

    def __init__(self, payoff: Payoff, work: WorkBudget, *, compiled: bool) -> None:
        self._payoff, self._work = payoff, work
        self.spent = 0.0
        self._states = len(payoff.regret)
        self._choice = payoff if isinstance(payoff, SingleDecision) else None
        self._sortable = self._choice is not None and self._states == 2
        self._compiled = (
            compiled and self._choice is not None and max(self._choice.gains.shape) <= 3
        )

    def effort(self, left: int, right: int, width: int = 1) -> float:
        """Return the effort for halves with these numbers of columns."""
        direct = self._per_pair(width) * right * left
        return min(direct, _sorting(left, right)) if self._sortable and width == 1 else direct

    def _per_pair(self, width: int) -> float:
        if self._compiled and width == 1:
            return _KERNEL_PER_PAIR
        if self._choice is not None:
            return 0.5 + len(self._choice.gains) * (0.6 + 0.06 * self._states * width)
        if isinstance(self._payoff, DecisionSequence):
            return self._states * width + self._payoff.width * (2 + 0.06 * self._states)
        return self._states * (
            0.1 * width + (8 if isinstance(self._payoff, MutualInformation) else 1)
        )

    def totals(self, left: Array, right: Array) -> Array:
        """Return, for each column of `left`, its gains added over the columns of `right`."""
        _, width, count = left.shape
        row = self._per_pair(width) * right.shape[2]
        effort = self.effort(count, right.shape[2], width)
        self.spent += effort
        if effort < row * count:
            return self._by_sorting(left[:, 0], right[:, 0])
        block = max(1, int(_EFFORT_BETWEEN_CHECKS / row))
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
    def _kernel(self) -> Callable[[Array, Array, Array], Array]:
        from activefusion_solver.value.kernels import stream_three

        return stream_three

    def _directly(self, left: Array, right: Array) -> Array:
        states, width, count = left.shape
        if self._compiled and width == 1 and self._choice is not None:
            return self._kernel(
                self._choice.gains, left.reshape(states, -1), right.reshape(states, -1)
            )
        depth = len(self._choice.gains) if self._choice is not None else self._per_pair(1)
        pairs = max(64, int(_CELLS_IN_CACHE / max(depth, 1)))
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
        if self._choice is not None:
            weights = self._choice.gains[:, None, :, None] * left.transpose(2, 0, 1)
            scores = weights.reshape(-1, states * width) @ right.reshape(states * width, -1)
            return scores.reshape(-1, count, right.shape[2]).max(axis=0, initial=0)
        joint = (np.multiply if width == 1 else np.matmul)(left.transpose(0, 2, 1), right)
        return self._payoff.gain(joint.reshape(states, -1)).reshape(count, -1)

    def _by_sorting(self, left: Array, right: Array) -> Array:
        """With two states each action is best on a run of the columns sorted by their odds."""
        assert self._choice is not None
        gains, switches = self._choice.envelope
        with np.errstate(divide="ignore", over="ignore", invalid="ignore"):
            odds = right[1] / right[0]  # A column of zeros sorts last and adds nothing.
            needed = switches[:, None] * ratio(left[0], left[1])
        needed[:, left[1] == 0] = np.inf
        order = np.argsort(odds)
        # Each run's mass is summed from the end at which it is small, so that a rare state with a
        # huge loss is not lost in the rounding of the other's.
        below, above = np.zeros((2, 2, len(order) + 1))
        np.cumsum(right[:, order], axis=1, out=below[:, 1:])
        np.cumsum(right[:, order[::-1]], axis=1, out=above[:, -2::-1])
        cuts = np.searchsorted(odds[order], needed, side="right")
        # The status quo gains nothing, but where it is best at a single point rounding may leave
        # it off the envelope; then a neighbour is the action that the steps start from.
        status_quo = np.abs(gains).sum(axis=1).argmin()
        totals: Array = gains[status_quo] @ (left * below[:, -1:])
        for switch, (cut, step) in enumerate(zip(cuts, np.diff(gains, axis=0), strict=True)):
            mass = -below[:, cut] if switch < status_quo else above[:, cut]
            totals += step @ (left * mass)
        return totals


def _sorting(left: int, right: int) -> float:
    return _SORTING_OVERHEAD + _SORTING_PER_COLUMN * (left + right)
