"""Many decisions that know the same few readings, valued all at once by grouping one sample.

Each draw holds the weighted advantage of every action of every decision. Summed over the draws that
agree in their readings, these give what each action is worth in each case.
"""

from collections.abc import Sequence

import numpy as np

from activefusion_solver import effort
from activefusion_solver.effort import WorkBudget
from activefusion_solver.memo import Memo
from activefusion_solver.model.network import Scope
from activefusion_solver.model.tables import Array
from activefusion_solver.value.additive.problem import case_numbers, outcomes
from activefusion_solver.value.importance_sampling import REPLICATES
from activefusion_solver.value.many_decisions.grouped_draws import GroupedDraws

_DRAWS_FOR_A_CASE = 32
"""With fewer on average, a policy that heeds every reading is mostly fitted to noise."""
_WEIGHT_OF_THE_REGRESSION = 40
"""In draws."""
_LARGEST_MATRIX = 2**25
_DECISIONS_AT_ONCE = 16
_WORTH_ONE_PASS = 16
"""From this many further readings on, matrix products that serve them all are quicker."""


class PooledDraws:
    def __init__(self, draws: GroupedDraws, cards: Sequence[int], work: WorkBudget) -> None:
        self._draws, self._cards, self._work = draws, cards, work
        self._shape = (max(len(term.advantages) for term in draws.terms) - 1, len(draws.terms))
        self._rows = self._shape[0] * self._shape[1]
        self._status_quo = np.array([term.status_quo for term in draws.terms])
        places = np.arange(self._shape[0])[:, None]
        self._others = places + (places >= self._status_quo)
        """[action, decision]: the number of each action that is not the status quo."""
        self._matrix: np.ndarray | None = None
        self.fitted_gain = Memo[Scope, float](
            lambda observed: float(self.hindsight(observed).sum())
        )
        """What the policies that are best on these draws gain on them."""

    def can_group(self, observed: Scope) -> bool:
        size = self._draws.size
        is_small = self._rows * size <= _LARGEST_MATRIX
        return is_small and outcomes(self._cards, observed) * _DRAWS_FOR_A_CASE <= size

    def hindsight(self, observed: Scope) -> Array:
        """Return what each decision gains on these draws by the policy that is best on them.

        It fits the noise too, so on average it is no less than the true gain (Jensen's inequality).
        """
        return _best(self._action_values(observed, 1)[0]).sum(axis=0, dtype=float)

    def trial(self, observed: Scope, actions: np.ndarray) -> tuple[Array, float]:
        """Return each replicate's gain by `actions[case, decision]`, and the total `hindsight`."""
        values = self._action_values(observed, REPLICATES)
        is_taken = (self._others == actions[:, None]).astype(values.dtype)
        tried = values.reshape(REPLICATES, -1) @ is_taken.ravel()
        return REPLICATES * tried.astype(float), float(_best(values.sum(axis=0)).sum(dtype=float))

    def policies(self, observed: Scope) -> np.ndarray:
        """Return the action for each [case, decision].

        A rare case has too few draws of its own, so its means are shrunk towards a linear
        regression on the readings.
        """
        sums = self._action_values(observed, 1)[0].reshape(-1, self._rows)
        counts = np.bincount(self._cases(observed, 1), minlength=len(sums))
        shape = [self._cards[variable] for variable in observed]
        states = np.indices(shape).reshape(len(shape), -1)
        design = np.hstack([np.eye(card)[own] for card, own in zip(shape, states, strict=True)])
        slopes = np.linalg.lstsq(design.T * counts @ design, design.T @ sums, rcond=1e-9)[0]
        values = (sums + _WEIGHT_OF_THE_REGRESSION * design @ slopes).reshape(-1, *self._shape)
        best = np.take_along_axis(self._others, values.argmax(axis=1), axis=0)
        return np.where(values.max(axis=1) > 0, best, self._status_quo)

    def fit_with_each(self, observed: Scope, readings: Sequence[int]) -> None:
        """Work out the `fitted_gain` of `observed` plus each of many `readings`, in one pass."""
        keys = {v: tuple(sorted({*observed, v})) for v in readings}
        readings = [v for v, key in keys.items() if key not in self.fitted_gain]
        if len(readings) < _WORTH_ONE_PASS:
            return
        drawn, cards = self._draws.drawn, np.array([self._cards[v] for v in readings])
        # The first state of a reading needs no product: it has what the other states leave.
        starts = np.cumsum(cards - 1) - (cards - 1)
        shown = np.array(
            [drawn[v] == state for v in readings for state in range(1, self._cards[v])]
        ).T.copy()
        order, bounds = self._grouped(observed)
        totals = np.zeros(len(readings))
        for case in np.flatnonzero(np.diff(bounds)):
            self._work.check()
            members = order[bounds[case] : bounds[case + 1]]
            advantages = self._advantages()[members]
            later = shown[members].T.astype(np.float32) @ advantages
            is_binary = len(later) == len(readings)
            first = advantages.sum(axis=0) - (
                later if is_binary else np.add.reduceat(later, starts)
            )
            totals += _best(first.reshape(-1, *self._shape)).sum(axis=1)
            totals += np.add.reduceat(_best(later.reshape(-1, *self._shape)).sum(axis=1), starts)
        self.fitted_gain.update(
            (keys[v], total) for v, total in zip(readings, totals.tolist(), strict=True)
        )
        cells, cases = self._rows * shown.shape[1], len(bounds)
        self._work.spent += (
            effort.POOLED_CELL * len(order) * (2 * (self._rows + shown.shape[1]) + cells / 16)
        )
        self._work.spent += cases * (effort.COUNTING + effort.ADDED_CELL * cells)

    def _action_values(self, observed: Scope, replicates: int) -> np.ndarray:
        """Return [replicate, case, action, decision] for the actions other than the status quo."""
        from scipy.sparse import csc_array

        self._work.check()
        size, rows = self._draws.size, replicates * outcomes(self._cards, observed)
        entries = (
            np.ones(size, np.float32),
            self._cases(observed, replicates),
            np.arange(size + 1),
        )
        sums = csc_array(entries, shape=(rows, size)) @ self._advantages()
        self._work.spent += effort.POOLED_CELL * self._rows * (size + 4 * rows)
        return sums.reshape(replicates, -1, *self._shape)

    def _cases(self, observed: Scope, replicates: int) -> np.ndarray:
        cases = case_numbers(self._cards, observed, self._draws.drawn, self._draws.size)
        offsets = outcomes(self._cards, observed) * np.arange(replicates)[:, None]
        return (cases.reshape(replicates, -1) + offsets).ravel()

    def _grouped(self, observed: Scope) -> tuple[np.ndarray, np.ndarray]:
        """Return the draws in order of their cases, and where each case begins and ends."""
        cases = self._cases(observed, 1).astype(np.uint16)
        return np.argsort(cases, kind="stable"), np.append(0, np.bincount(cases).cumsum())

    def _advantages(self) -> np.ndarray:
        """Return [draw, action × decision]. Single precision is far finer than the noise."""
        if self._matrix is None:
            (actions, decisions), size = self._shape, self._draws.size
            matrix = np.empty((size, actions, decisions), np.float32)
            # Turning a few decisions round at a time is quick, and needs no second matrix.
            for start in range(0, decisions, _DECISIONS_AT_ONCE):
                self._work.check()
                block = np.zeros(
                    (min(_DECISIONS_AT_ONCE, decisions - start), actions, size), np.float32
                )
                for decision, rows in enumerate(block, start):
                    own = self._draws.weighted_advantages(decision)
                    rows[: len(own)] = own
                matrix[:, :, start : start + len(block)] = block.T
            self._matrix = matrix.reshape(size, -1)
            self._work.spent += 2 * effort.ADDED_CELL * matrix.size
        return self._matrix


def _best(values: np.ndarray) -> np.ndarray:
    """Return the best of [case, action, decision] and of the status quo, which has 0."""
    return np.maximum(values[:, 0] if values.shape[1] == 1 else values.max(axis=1), 0)
