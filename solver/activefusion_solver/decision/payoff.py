"""What a belief about the hypothesis is worth.

Every payoff is measured against the status quo: what would be done knowing only the prior. Its
`gain` is convex and scales with its argument, so it can be applied to unnormalised columns
P(θ, readings) and simply added up; and it is never negative, so those sums do not cancel.
"""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from activefusion_solver.model.tables import Array

_MOST_ACTIONS_COMPARED = 64
_TIE = 1e-12


class Payoff(ABC):
    regret: Array
    """For each hypothesis state, what the status quo loses against knowing that state."""

    @abstractmethod
    def gain(self, joint: Array) -> Array:
        """Return what acting on each column of `joint[θ, n]` gains over the status quo."""

    @abstractmethod
    def act(self, joint: Array) -> np.ndarray:
        """Return the best policy: what to do for each column, along the last axis."""

    @abstractmethod
    def earned(self, actions: np.ndarray) -> Array:
        """Return [θ, n]: what each of `actions` gains over the status quo if the truth is θ."""

    def earnings(self, joint: Array) -> Array:
        """Return [θ, n]: what acting on each column gains if the truth is θ."""
        return self.earned(self.act(joint))


class SingleDecision(Payoff):
    """One choice among actions, with `utilities[θ, action]`."""

    def __init__(self, prior: Array, utilities: Array) -> None:
        self._status_quo = (prior @ utilities).argmax()
        status_quo = utilities[:, self._status_quo]
        self._stakes = np.ptp(utilities, axis=1)
        self._all_gains = gains = utilities.T - status_quo
        self.gains = _undominated(gains[gains.max(axis=1) > 0])
        """[action, θ], for the other actions that could ever be best."""
        self.regret = self.gains.max(axis=0, initial=0)

    def gain(self, joint: Array) -> Array:
        return (self.gains @ joint).max(axis=0, initial=0)

    def act(self, joint: Array) -> np.ndarray:
        # An action that only ties with the status quo is no reason to leave it.
        gains = self._all_gains @ joint
        noise = _TIE * (self._stakes @ joint)
        return np.where(gains.max(axis=0) > noise, gains.argmax(axis=0), self._status_quo)

    def earned(self, actions: np.ndarray) -> Array:
        return self._all_gains.T.take(actions, axis=1)

    @cached_property
    def envelope(self) -> tuple[Array, Array]:
        """With two states: the gains of the best actions, and the odds at which each takes over.

        The odds are of the second state against the first, and rise from the second action on.
        """
        lines = np.vstack([np.zeros(2), self.gains])
        best, switches = [max(lines, key=tuple)], []
        while len(steeper := lines[lines[:, 1] > best[-1][1]]):
            odds = (best[-1][0] - steeper[:, 0]) / (steeper[:, 1] - best[-1][1])
            best.append(steeper[odds.argmin()])
            switches.append(odds.min())
        return np.array(best), np.maximum.accumulate(np.maximum(switches, 0.0))


def _undominated(gains: Array) -> Array:
    if not 1 < len(gains) <= _MOST_ACTIONS_COMPARED:
        return gains
    covers = (gains[:, None] >= gains).all(axis=2)
    beaten = covers & (~covers.T | np.tri(len(gains), k=-1, dtype=bool).T)
    return gains[~beaten.any(axis=0)]


class DecisionSequence(Payoff):
    """Choices with observations between them.

    `utilities` has the axes [θ, action, observation, action, …] and holds each observation's
    probability times the expected utility.
    """

    def __init__(self, prior: Array, utilities: Array) -> None:
        self._stages = utilities.shape[1:]
        self._utilities = utilities.reshape(len(prior), -1)
        self._status_quo = self._utilities @ self.act(prior[:, None])[:, 0]
        informed = self._fold(self._utilities.T)[-1]
        self.regret = np.maximum(informed - self._status_quo, 0)

    def gain(self, joint: Array) -> Array:
        return np.maximum(self._fold(self._utilities.T @ joint)[-1] - self._status_quo @ joint, 0)

    def earned(self, actions: np.ndarray) -> Array:
        return self._utilities @ actions - self._status_quo[:, None]

    @property
    def width(self) -> int:
        return self._utilities.shape[1]

    def _fold(self, scores: Array) -> list[Array]:
        """Maximise over actions and add over observations, last first; return every level."""
        levels = [scores.reshape(*self._stages, -1)]
        for depth in range(len(self._stages)):
            levels.append(levels[-1].sum(axis=-2) if depth % 2 else levels[-1].max(axis=-2))
        return levels

    def act(self, joint: Array) -> np.ndarray:
        """Mark, for each column, the paths of actions and observations that are followed."""
        *levels, _ = self._fold(self._utilities.T @ joint)
        reached = np.ones(joint.shape[1], dtype=bool)
        for depth, level in enumerate(reversed(levels)):
            reached = np.broadcast_to(reached[..., None, :], level.shape)
            if depth % 2 == 0:
                options = np.arange(level.shape[-2])[:, None]
                reached = reached & (options == level.argmax(axis=-2, keepdims=True))
        return reached.reshape(self.width, -1)


class Diagnosis(Payoff):
    """Name the state, for `stakes` if right: a `SingleDecision` that needs no square matrix."""

    def __init__(self, prior: Array, stakes: float) -> None:
        self._stakes = stakes
        self._likeliest = prior.argmax()
        self.regret = stakes * (np.arange(len(prior)) != self._likeliest)

    def gain(self, joint: Array) -> Array:
        return self._stakes * (joint.max(axis=0) - joint[self._likeliest])

    def act(self, joint: Array) -> np.ndarray:
        return joint.argmax(axis=0)

    def earned(self, actions: np.ndarray) -> Array:
        named = np.arange(len(self.regret))[:, None] == actions
        return self._stakes * (named - 1) + self.regret[:, None]


class MutualInformation(Payoff):
    """Bits about the state, at `stakes` a bit."""

    def __init__(self, prior: Array, stakes: float) -> None:
        self._stakes = stakes
        self.regret = -stakes * np.log2(prior)

    def gain(self, joint: Array) -> Array:
        return np.einsum("tn,tn->n", joint, self.earnings(joint))

    def act(self, joint: Array) -> np.ndarray:
        """Report the posterior, which the logarithmic scoring rule then pays for."""
        tiny = np.finfo(float).tiny  # Keeps the logarithm finite where its weight is 0.
        return np.maximum(joint / np.maximum(joint.sum(axis=0), tiny), tiny)

    def earned(self, actions: np.ndarray) -> Array:
        return self._stakes * np.log2(actions) + self.regret[:, None]
