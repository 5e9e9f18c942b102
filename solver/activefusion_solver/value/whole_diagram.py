"""Value a set as the difference of two maximum expected utilities.

This serves where no payoff table can stand for the diagram: the readings come after an earlier
decision, or the hypothesis has too many joint states.
"""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from activefusion_solver.decision.policy import best_policy
from activefusion_solver.decision.timeline import Timeline
from activefusion_solver.effort import WorkBudget
from activefusion_solver.errors import InputError
from activefusion_solver.search.sets import members
from activefusion_solver.value.reduction import ReducedDiagram

_EFFORT_OF_A_SOLVE = 2e6
_EFFORT_OF_AN_OUTCOME = 500
_MOST_OUTCOMES = 2**24
_ROUNDING = 1e-12


class WholeDiagram:
    def __init__(self, diagram: ReducedDiagram, work: WorkBudget) -> None:
        self._diagram, self._work = diagram, work
        self._timeline = _without_offsets(diagram.timeline)
        self.spent = 0.0

    @property
    def span(self) -> float:
        """The range of the utilities: a bound on any value, known without a solve."""
        return sum(float(np.ptp(table)) for table in self._timeline.network.utilities.values())

    def effort(self, mask: int) -> float:
        """Estimate the nanoseconds that `gross` would take; infinite if it is out of reach."""
        diagram = self._diagram
        cards = diagram.timeline.network.cards
        outcomes = math.prod(cards[diagram.readings[sensor]] for sensor in members(mask))
        if outcomes > _MOST_OUTCOMES:
            return math.inf
        return _EFFORT_OF_A_SOLVE + _EFFORT_OF_AN_OUTCOME * outcomes

    def gross(self, mask: int) -> float:
        if math.isinf(effort := self.effort(mask)):
            message = (
                f"These {mask.bit_count()} sensors are too many to value here: the diagram must be "
                f"solved whole, over more than {_MOST_OUTCOMES:,} combinations of readings. Value "
                "fewer, fix earlier decisions in the evidence, or give the payoffs fewer parents."
            )
            raise InputError("too_dense", message)
        self.spent += effort
        return self._gain_from(self._diagram.reading(mask, self._timeline))

    def perfect_information(self) -> tuple[float, bool]:
        """Return the value of seeing all that can be seen, and whether that is exact or a bound."""
        informed = self._timeline
        for time in self._diagram.occasions:
            later = [v for stage in self._timeline.stages[time + 1 :] for v in stage.observed]
            hypothesis = informed.hypothesis(informed.decisions[time:], later)
            informed = informed.observing(hypothesis, time)
        try:
            return self._gain_from(informed), True
        except InputError:
            scale = sum(float(table.max()) for table in informed.network.utilities.values())
            return scale - self._baseline, False

    def _gain_from(self, informed: Timeline) -> float:
        gain = best_policy(informed, self._work).expected_utility() - self._baseline
        return gain if gain > _ROUNDING * abs(self._baseline) else 0.0

    @cached_property
    def _baseline(self) -> float:
        return best_policy(self._timeline, self._work).expected_utility()


def _without_offsets(timeline: Timeline) -> Timeline:
    """Remove what every policy earns alike; in a difference it would only add rounding error."""
    influenced = timeline.influenced(timeline.decisions)
    utilities = {
        utility: table - np.clip(0, table.min(), table.max())
        for utility, table in timeline.network.utilities.items()
        if utility in influenced
    }
    return replace(timeline, network=replace(timeline.network, utilities=utilities))
