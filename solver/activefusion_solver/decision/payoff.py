"""What acting on a belief about the hypothesis θ is worth, for each kind of objective.

Every payoff is measured against the status quo: what would be done knowing only the prior. Its
`gain` is convex and scales with its argument, so it can be applied to unnormalised columns P(θ,
readings), and the sum over all readings is the EVSI. It is never negative, so such sums do not
cancel. The prior mean of `regret` is the EVPI.
"""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from activefusion_solver.decision.rollback import (
    best_options,
    first_best,
    followed_paths,
    roll_back,
)
from activefusion_solver.model.tables import Array

_MOST_ACTIONS_COMPARED = 64
_MOST_CELLS_COMPARED = 2**18
"""With few states, more actions are compared: up to this many pairs times states."""
CELLS_IN_CACHE = 2**16
_FEWEST_COLUMNS = 512


class Payoff(ABC):
    """An objective: a decision, a sequence of decisions, a diagnosis or information."""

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
        self._utilities = utilities
        # The strict maximum, not `first_best`: against it, no information gains exactly 0.
        status_quo = utilities[:, (prior @ utilities).argmax()]
        self._all_gains = gains = utilities.T - status_quo
        self.gains = _undominated(gains[gains.max(axis=1) > 0])
        """[action, θ], for the other actions that could ever be best."""
        self.regret = self.gains.max(axis=0, initial=0)

    def gain(self, joint: Array) -> Array:
        length = max(CELLS_IN_CACHE // max(len(self.gains), 1), _FEWEST_COLUMNS)
        if joint.shape[-1] <= length:
            return (self.gains @ joint).max(axis=0, initial=0)
        starts = range(0, joint.shape[-1], length)
        return np.concatenate([self.gain(joint[:, start : start + length]) for start in starts])

    def act(self, joint: Array) -> np.ndarray:
        return first_best(self._utilities.T @ joint)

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
    """Drop each action that another matches or beats in every state; of equals, keep one."""
    is_few = len(gains) <= _MOST_ACTIONS_COMPARED or len(gains) * gains.size <= _MOST_CELLS_COMPARED
    if len(gains) < 2 or not is_few:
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
        self._sizes = utilities.shape[1:]
        self._is_decision = [depth % 2 == 0 for depth in range(len(self._sizes))]
        self._utilities = utilities.reshape(len(prior), -1)
        self._status_quo = self._utilities @ self.act(prior[:, None])[:, 0]
        informed = roll_back(self._utilities.T.reshape(*self._sizes, -1), self._is_decision)
        self.regret = np.maximum(informed - self._status_quo, 0)

    @property
    def width(self) -> int:
        """The number of paths of actions and observations."""
        return self._utilities.shape[1]

    def gain(self, joint: Array) -> Array:
        best = roll_back(self._tree(joint), self._is_decision)
        return np.maximum(best - self._status_quo @ joint, 0)

    def act(self, joint: Array) -> np.ndarray:
        """Mark, for each column, the paths that are followed."""
        options = best_options(self._tree(joint), self._is_decision)
        everywhere = np.ones(joint.shape[1], dtype=bool)
        return followed_paths(options, self._sizes, everywhere).reshape(self.width, -1)

    def earned(self, actions: np.ndarray) -> Array:
        return self._utilities @ actions - self._status_quo[:, None]

    def first_action_values(self, joint: Array) -> Array:
        """Return [action, column] for the first action, with the later ones chosen well."""
        return roll_back(self._tree(joint), self._is_decision[1:])

    def _tree(self, joint: Array) -> Array:
        """Return the decision tree for each column of `joint`, ready for rollback."""
        return (self._utilities.T @ joint).reshape(*self._sizes, -1)


class Diagnosis(Payoff):
    """Name the state, for `stakes` if right: a `SingleDecision` that needs no square matrix."""

    def __init__(self, prior: Array, stakes: float) -> None:
        self._stakes = stakes
        self._likeliest = prior.argmax()
        self.regret = np.where(np.arange(len(prior)) == self._likeliest, 0.0, stakes)

    def gain(self, joint: Array) -> Array:
        return self._stakes * (joint.max(axis=0) - joint[self._likeliest])

    def act(self, joint: Array) -> np.ndarray:
        return first_best(joint)

    def earned(self, actions: np.ndarray) -> Array:
        named = np.arange(len(self.regret))[:, None] == actions
        return np.where(named, 0.0, -self._stakes) + self.regret[:, None]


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
