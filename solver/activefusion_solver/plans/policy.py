"""What a sequential plan is to the code that follows it: a rule for what to read next.

The tree writer, the simulator and a live run all ask a `ReadingPolicy`, for many cases at once. So
they work alike with the optimal plan, a stopping rule or a fixed set.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from activefusion_solver.decision.policy import Policy, best_policy
from activefusion_solver.inference.cases import Cases, flat_index
from activefusion_solver.inference.lookup import Indices
from activefusion_solver.plans.problem import PlanningProblem
from activefusion_solver.search.sets import SensorIndex, SensorSet, holds, set_of


class NextReadings(NamedTuple):
    """The sensors that some of the cases read next, in order; none if they stop reading."""

    rows: Indices
    sensors: Sequence[SensorIndex]


class ReadingPolicy(ABC):
    """Chooses what to read, and makes the decisions that come between readings."""

    @abstractmethod
    def next_readings(self, cases: Cases, read: SensorSet, phase: int) -> Iterator[NextReadings]:
        """Divide `cases`, which show the phase's history and the set `read`, by what is next."""

    def decide(self, decision: int, cases: Cases, read: SensorSet) -> Indices:
        """Return each case's option of a decision that precedes the last phase."""
        raise TypeError(f"{type(self).__name__} reads before every decision.")


@dataclass(frozen=True)
class FixedSet(ReadingPolicy):
    """Reads a set that is chosen in advance, in the order given."""

    problem: PlanningProblem
    sensors: Sequence[SensorIndex]

    def next_readings(self, cases: Cases, read: SensorSet, phase: int) -> Iterator[NextReadings]:
        due = self.problem.phases[phase].sensors & ~read
        yield NextReadings(np.arange(len(cases)), [s for s in self.sensors if holds(due, s)])

    def decide(self, decision: int, cases: Cases, read: SensorSet) -> Indices:
        (rule,) = [own for own in self._policy.rules if own.decision == decision]
        return rule.choices.ravel()[flat_index(self.problem.network, cases, rule.observes)]

    @cached_property
    def _policy(self) -> Policy:
        # A plan cannot do without its early decisions, so this ignores the time limit.
        return best_policy(self.problem.diagram.reading(set_of(self.sensors)))
