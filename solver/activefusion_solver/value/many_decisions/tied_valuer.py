"""Value sets for many decisions that a risk tolerance ties together, by what a policy gains.

The gain is over the best policy that was found without readings. No upper bound on the EVSI is
known but the EVPI, so no ranking is proven.
"""

import math
from collections.abc import Iterator, Sequence

from activefusion_solver.errors import StoppedError
from activefusion_solver.memo import Memo
from activefusion_solver.search.catalogue import SensorCatalogue
from activefusion_solver.search.sets import SensorIndex, SensorSet, only
from activefusion_solver.search.valuer import Estimate, Hints
from activefusion_solver.value.additive.direct_readings import buy_direct_readings
from activefusion_solver.value.additive.problem import outcomes
from activefusion_solver.value.diagram_valuer import DiagramValuer
from activefusion_solver.value.many_decisions.tied_policies import TiedPolicies, separate_choices
from activefusion_solver.value.whole_diagram import WholeDiagramValuer

_MOST_PATHS_SOLVED = 2**16
"""The most courses of action for which the whole diagram is solved."""


def tied_decisions_valuer(whole: WholeDiagramValuer) -> "TiedDecisionsValuer | None":
    """Return a valuer of the same diagram, if it has many decisions that only risk ties."""
    diagram, timeline = whole.diagram, whole.timeline
    if outcomes(timeline.network.cards, tuple(timeline.decisions)) <= _MOST_PATHS_SOLVED:
        return None
    if not (separate := separate_choices(diagram)):
        return None
    policies = TiedPolicies(diagram, *separate, whole.work)
    return TiedDecisionsValuer(whole, policies) if policies.is_affordable else None


class TiedDecisionsValuer(DiagramValuer):
    has_bounds = False
    search_effort = math.inf

    def __init__(self, whole: WholeDiagramValuer, policies: TiedPolicies) -> None:
        super().__init__(whole.diagram, whole.options, whole.work, sampled=True)
        self._whole, self._policies, self._gains = whole, policies, Memo(policies.gain)
        self.sample, self.notes = self, whole.notes
        self.notes.append(
            "The risk tolerance ties too many decisions together to solve them exactly. Each value "
            "is what is gained if every decision heeds the readings near it; the best policy may "
            "gain more."
        )

    def evsi(self, sensors: SensorSet) -> float:
        return self._whole.evsi(sensors)

    def effort_of(self, sensors: SensorSet) -> float:
        return math.inf

    def perfect_information(self) -> Estimate:
        try:
            gain = self._policies.clairvoyant_gain()
        except StoppedError:
            return self._whole.evpi  # Stopped too, it gives the range of the payoffs at once.
        self.notes.append("Perfect information is an upper bound.")
        return Estimate(max(gain, 0.0))

    def estimate(
        self, sensors: SensorSet, *, rough: bool = False, risk: float | None = None
    ) -> Estimate:
        return self._bracket(sensors)._replace(method="sampled")

    def is_within_reach(self, sensors: SensorSet) -> bool:
        return True

    def gains(self, base: SensorSet, sensors: Sequence[SensorIndex]) -> Sequence[float]:
        return [self._gains[base | only(sensor)] - self._gains[base] for sensor in sensors]

    def sampled_values(self, sets: Sequence[SensorSet], stream: int) -> list[Estimate]:
        return [self._bracket(sensors) for sensors in sets]

    def hints(self, free: SensorSet) -> Hints:
        return Hints({})

    def first_sets(self, catalogue: SensorCatalogue) -> Iterator[tuple[SensorSet, Estimate]]:
        policies, network = self._policies, self.diagram.timeline.network
        chosen, _ = buy_direct_readings(
            policies.terms(), policies.sensor_of, network, catalogue, self.work
        )
        if chosen != catalogue.required:
            yield chosen, self.estimate(chosen)

    def _bracket(self, sensors: SensorSet) -> Estimate:
        """Reach up to the EVPI, and down by what the best policy without readings may gain."""
        gain = self._without_rounding(self._gains[sensors])
        below, above = min(self._policies.doubt, gain), max(self.evpi.gross - gain, 0.0)
        return Estimate(gain, above, "grid", only_above=above - below)
