"""Recognise a test that the diagram already buys, by a decision to test and a cost node.

Pricing its result as a sensor too would charge for it twice.
"""

from collections.abc import Mapping

import numpy as np

from activefusion_solver.decision.timeline import Timeline
from activefusion_solver.errors import InputError
from activefusion_solver.graph import reachable
from activefusion_solver.model.diagram import Model
from activefusion_solver.model.document import Sensor
from activefusion_solver.model.network import Network


def refuse_paying_twice(model: Model, timeline: Timeline, sensors: Mapping[int, Sensor]) -> None:
    """Refuse a sensor with a price if an open decision both switches it on and pays for it."""
    network = model.network
    open_decisions = set(timeline.decisions)
    for variable, sensor in sensors.items():
        if not sensor.cost or network.effects[variable]:
            continue
        for decision in open_decisions.intersection(network.parents[variable]):
            fees = _fees_for_reading(network, variable, decision)
            only_buys = _changes_only_readings(network, decision)
            for utility, fee in fees.items():
                if only_buys or np.isclose(fee, sensor.cost):
                    raise _paid_twice(*(model.ids[v] for v in (variable, decision, utility)))


def _fees_for_reading(network: Network, reading: int, decision: int) -> dict[int, float]:
    """Return each utility that charges a flat fee for the options under which `reading` speaks."""
    cpt = np.moveaxis(network.tables[reading], network.parents[reading].index(decision), 0)
    rows = cpt.reshape(len(cpt), -1, network.cards[reading])
    is_silent = np.isclose(rows, rows[:, :1]).all(axis=(1, 2))
    if is_silent.all() or not is_silent.any():
        return {}
    fees = {}
    for utility in network.utilities.keys() & network.effects[decision]:
        axis = network.parents[utility].index(decision)
        payoffs = np.moveaxis(network.utilities[utility], axis, 0)
        lost = payoffs[is_silent].max(axis=0) - payoffs[~is_silent].max(axis=0)
        if lost.min() > 0 and np.allclose(lost, lost.min()):
            fees[utility] = float(lost.min())
    return fees


def _changes_only_readings(network: Network, decision: int) -> bool:
    """Tell whether no payoff depends on a chance node that `decision` can change."""
    changed = reachable(network.effects, [decision]) & network.tables.keys()
    return reachable(network.effects, changed).isdisjoint(network.utilities)


def _paid_twice(sensor: str, decision: str, utility: str) -> InputError:
    message = (
        f"'{sensor}' would be paid for twice: the decision '{decision}' already buys it, at the "
        f"cost in '{utility}'. Give the sensor a cost of 0; or fix '{decision}' in the findings, "
        "or remove it, so that the sensor's price alone counts."
    )
    return InputError("paid_twice", message, sensor)
