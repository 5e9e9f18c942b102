"""What is known of a diagram whose reduction was stopped: only a bound on any set's value."""

import math

import numpy as np

from activefusion_solver.errors import StoppedError
from activefusion_solver.search.sets import SensorSet
from activefusion_solver.search.valuer import Estimate
from activefusion_solver.value.diagram_valuer import DiagramValuer


class UnpreparedValuer(DiagramValuer):
    def evsi(self, sensors: SensorSet) -> float:
        if sensors:
            raise StoppedError
        return 0.0

    def perfect_information(self) -> Estimate:
        """Bound the EVPI by the range of the payoffs, or by the most that a belief can be worth."""
        network, clusters = self.diagram.timeline.network, self.diagram.clusters
        if any(cluster.moves for cluster in clusters):
            bound = sum(float(np.ptp(table)) for table in network.utilities.values())
        else:
            bits = sum(math.log2(network.cards[v]) for own in clusters for v in own.hypothesis)
            is_bits = self.options.objective == "information"
            bound = (self.options.stakes or 1.0) * (bits if is_bits else 1.0)
        self.notes.append("Perfect information was not solved in time; it is an upper bound.")
        return Estimate(bound)
