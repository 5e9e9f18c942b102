"""A tighter bound where sensors fall into small parts that serve different decisions.

The parts' values add up, so each small one can be optimised alone. Without this, ten faults with
three sensors each would be one search among thirty sensors.
"""

from activefusion_solver.graph import components
from activefusion_solver.memo import Memo
from activefusion_solver.search.catalogue import SensorCatalogue
from activefusion_solver.search.sets import members
from activefusion_solver.search.valuer import SetValuer

_LARGEST_PART = 10
_MOST_EFFORT_OF_A_PART = 1e7


class IndependentParts:
    def __init__(self, valuer: SetValuer, catalogue: SensorCatalogue) -> None:
        self._valuer, self._costs = valuer, catalogue.costs
        self.parts: list[int] = []
        used = [problem.groups.relevant & catalogue.offered for problem in valuer.problems]
        if catalogue.priced and len(used) > 1 and valuer.method in ("auto", "exact"):
            for positions in components([members(mask) for mask in used]):
                part = 0
                for position in positions:
                    part |= used[position]
                small = 0 < part.bit_count() <= _LARGEST_PART
                if small and valuer.effort(part) < _MOST_EFFORT_OF_A_PART:
                    self.parts.append(part)
        self._best = Memo(self._best_completion)
        self._shortfalls = Memo[tuple[int, int], float](
            lambda own: valuer.exact(own[0] | own[1]) - self._best[own]
        )

    def shortfall(self, chosen: int, free: int) -> float:
        """Return how far any completion must fall short of having all of `free` for nothing."""
        return sum(self._shortfalls[chosen & part, free & part] for part in self.parts)

    def _best_completion(self, own: tuple[int, int]) -> float:
        chosen, free = own
        if not free:
            return self._valuer.exact(chosen)
        sensor = free.bit_length() - 1
        rest = free ^ 1 << sensor
        bought = self._best[chosen | 1 << sensor, rest] - self._costs[sensor]
        return max(self._best[chosen, rest], bought)
