"""A decision tree in which occasions for reading alternate with choices, given by its factors.

The tree is a payoff table over some inputs and the choices, and for each occasion the likelihoods
of its outcomes given those inputs. The outcomes may be all there are, or a weighted sample. It is
then the random tree of Broadie and Glasserman (1997), with one sample shared by all its nodes.
"""

import math
from collections.abc import Sequence

import numpy as np

from activefusion_solver import effort
from activefusion_solver.decision.rollback import first_best, roll_back
from activefusion_solver.effort import WorkBudget
from activefusion_solver.model.tables import Array

_CELLS_AT_ONCE = 2**17


class StagedTree:
    """`payoffs[*actions, state]` is a state of the inputs' chance times its expected utility."""

    def __init__(self, payoffs: Array, work: WorkBudget) -> None:
        self.actions, self._work = payoffs.shape[:-1], work
        paths = payoffs.reshape(-1, payoffs.shape[-1])
        # Every policy then loses the same amount, and a sample's weights add much less noise.
        self._advantages = paths - paths[paths.sum(axis=1).argmax()]

    def effort_of(self, outcomes: Sequence[int]) -> float:
        paths, states = self._advantages.shape
        nodes = paths * math.prod(outcomes[:-1])
        cells = nodes * (4 * states + outcomes[-1] * (1 + states / 8)) + states * outcomes[-1]
        return effort.TREE_STAGE * len(outcomes) + effort.TREE_CELL * cells

    def value(self, likelihoods: Sequence[Array]) -> float:
        """Return the best policy's gain over the best plan that reads nothing.

        On a sample it is too high on average, since early choices foresee the later draws.
        """
        return float(self.action_values(likelihoods, 0).max(axis=1).sum())

    def value_without_foresight(
        self, likelihoods: Sequence[Array], others: Sequence[Array]
    ) -> float:
        """Make each choice as if the later outcomes were `others`. On average this is too low."""
        last = len(likelihoods) - 1
        values = self.action_values(likelihoods, max(last - 1, 0))
        for stage in reversed(range(last)):
            foreseen = self.action_values([*likelihoods[: stage + 1], *others[stage + 1 :]], stage)
            values = values.reshape(foreseen.shape)
            values = np.take_along_axis(values, first_best(foreseen, 1)[:, None], axis=1)
            values = values.reshape(-1, likelihoods[stage].shape[1]).sum(axis=1)
        return float(values.sum()) if last else self.value(likelihoods)

    def action_values(self, likelihoods: Sequence[Array], stage: int) -> Array:
        """Return [history, action] at one stage. A history is an outcome, an action, an outcome…"""
        outcomes = [table.shape[1] for table in likelihoods]
        self._work.spent += self.effort_of(outcomes)
        states, last = self._advantages.shape[1], likelihoods[-1]
        nodes = self._advantages[None]
        for table, actions in zip(likelihoods[:-1], self.actions, strict=False):
            self._work.check()
            nodes = nodes[:, None] * table.T[:, None]
            nodes = nodes.reshape(-1, nodes.shape[2] // actions, states)
        if stage == len(likelihoods) - 1:
            return (nodes @ last).transpose(0, 2, 1).reshape(-1, self.actions[-1])
        values, rows = (
            np.empty(len(nodes)),
            max(1, _CELLS_AT_ONCE // (outcomes[-1] * nodes.shape[1])),
        )
        for start in range(0, len(nodes), rows):
            self._work.check()
            part = nodes[start : start + rows].transpose(1, 0, 2)
            values[start : start + rows] = (part @ last).max(axis=0).sum(axis=1)
        later = [
            n for k in range(stage + 1, len(outcomes) - 1) for n in (outcomes[k], self.actions[k])
        ]
        tree = values.reshape(-1, *later, 1)
        return roll_back(tree, [False, True] * (len(later) // 2)).reshape(-1, self.actions[stage])
