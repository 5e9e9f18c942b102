"""A first answer among many decisions: each heeds one reading of the very node that it hinges on.

What such a policy gains follows from the node's prior and the sensor's CPT, with no inference. The
best policies heed every reading, so they gain at least as much.
"""

import math
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from activefusion_solver.effort import WorkBudget
from activefusion_solver.inference.product import aligned
from activefusion_solver.model.network import Network
from activefusion_solver.search.catalogue import SensorCatalogue
from activefusion_solver.search.sets import SensorIndex, SensorSet, holds
from activefusion_solver.value.additive.problem import AdvantageTerm
from activefusion_solver.value.additive.reduction import AdditiveDiagram


def buy_direct_readings(
    decisions: Iterable[tuple[AdvantageTerm, SensorSet]],
    sensor_of: Mapping[int, SensorIndex],
    network: Network,
    catalogue: SensorCatalogue,
    work: WorkBudget,
) -> tuple[SensorSet, float]:
    """Return an allowed set of sensors that pay in this way, and a lower bound on its EVSI.

    Each of `decisions` comes with the sensors that are read in time for it.
    """
    served: dict[SensorIndex, dict[int, float]] = {}
    for decision, (term, in_time) in enumerate(decisions):
        work.check()
        for reading in {child for v in term.hypothesis for child in network.effects[v]}:
            sensor = sensor_of.get(reading)
            is_direct = set(network.causes[reading]) <= set(term.hypothesis)
            if sensor is not None and holds(in_time, sensor) and is_direct:
                served.setdefault(sensor, {})[decision] = _gain(term, network, reading)

    def worth(sensor: SensorIndex) -> float:
        gain, price = sum(served[sensor].values()), catalogue.costs[sensor]
        net = catalogue.net(gain, price)
        return net / max(price, 1e-100) if math.isfinite(catalogue.budget) else net

    chosen, gains = catalogue.required, dict[int, float]()
    left_to_spend = catalogue.spending_limit - catalogue.cost(chosen)
    for sensor in sorted(served, key=worth, reverse=True):
        work.check()
        better = {d: gain for d, gain in served[sensor].items() if gain > gains.get(d, 0.0)}
        added = sum(gain - gains.get(decision, 0.0) for decision, gain in better.items())
        larger, cost = (
            chosen | catalogue.needs[sensor],
            catalogue.cost(catalogue.needs[sensor], chosen),
        )
        if catalogue.net(added, cost) > 0 and cost <= left_to_spend and catalogue.allows(larger):
            chosen, left_to_spend = larger, left_to_spend - cost
            gains |= better
    return chosen, math.fsum(gains.values())


def simple_decisions(additive: AdditiveDiagram) -> Iterator[tuple[AdvantageTerm, SensorSet]]:
    """Yield those with one term that see nothing anyway, each with the sensors read in time."""
    for problem in additive.problems:
        terms_of: dict[int, list[AdvantageTerm]] = {}
        for term in problem.terms:
            terms_of.setdefault(term.choice, []).append(term)
        for choices, seen, in_time in problem.audiences:
            for choice in choices:
                if not seen and len(terms_of[choice]) == 1:
                    yield terms_of[choice][0], in_time


def _gain(term: AdvantageTerm, network: Network, reading: int) -> float:
    """Return the EVSI of one reading whose parents are all in the term's hypothesis."""
    prior = term.prior.reshape([*(network.cards[v] for v in term.hypothesis), 1])
    joint = prior * aligned(network.factor(reading), (*term.hypothesis, reading))
    return float(np.sum((term.advantages @ joint.reshape(len(term.prior), -1)).max(axis=0)))
