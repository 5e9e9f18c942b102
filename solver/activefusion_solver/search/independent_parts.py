"""A tighter bound where sensors fall into small parts that serve different decisions.

The parts' values add up, so each small one can be optimised alone. Without this, ten faults with
three sensors each would be one search among thirty sensors.
"""

from activefusion_solver import effort
from activefusion_solver.graph import components
from activefusion_solver.memo import Memo
from activefusion_solver.search.catalogue import SensorCatalogue
from activefusion_solver.search.sets import SensorSet, last_of, members, only, union
from activefusion_solver.search.valuer import SetValuer

_LARGEST_PART = 10


class IndependentParts:
    """The small `parts` of a catalogue whose values add up, each solved by enumeration."""

    def __init__(self, valuer: SetValuer, catalogue: SensorCatalogue) -> None:
        self._valuer, self._costs = valuer, catalogue.costs
        self.parts: list[SensorSet] = []
        used = [part & catalogue.offered for part in valuer.separate_parts()]
        if catalogue.priced and len(used) > 1:
            for positions in components([members(sensors) for sensors in used]):
                part = union(used[position] for position in positions)
                small = 0 < part.bit_count() <= _LARGEST_PART
                if small and valuer.effort_of(part) < effort.IN_A_PROOF:
                    self.parts.append(part)
        self._best = Memo(self._best_completion)
        self._shortfalls = Memo(self._shortfall_in_part)

    def shortfall(self, chosen: SensorSet, free: SensorSet) -> float:
        """Return how much can be taken off the plain bound, which gets all of `free` for nothing.

        Within each part, every sensor of `free` must be either paid for or done without.
        """
        return sum(self._shortfalls[chosen & part, free & part] for part in self.parts)

    def _shortfall_in_part(self, node: tuple[SensorSet, SensorSet]) -> float:
        chosen, free = node
        return self._valuer.evsi(chosen | free) - self._best[node]

    def _best_completion(self, node: tuple[SensorSet, SensorSet]) -> float:
        """Return the highest EVSI, less the price of what is added, of `chosen` plus any `free`."""
        chosen, free = node
        if not free:
            return self._valuer.evsi(chosen)
        sensor = last_of(free)
        rest = free ^ only(sensor)
        bought = self._best[chosen | only(sensor), rest] - self._costs[sensor]
        return max(self._best[chosen, rest], bought)
