"""Recognise a test that the diagram already buys, by a decision to test and a cost.

Pricing its result as a sensor too would charge for it twice. Such a decision has an option under
which the result says nothing, and the other options lower the expected utility by a fee. A decision
that opens the way to several readings, as a borehole does to assays, may rightly cost something
besides their own prices; it is refused only where its fee is the very price of one of them.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from activefusion_solver.decision.policy import Policy
from activefusion_solver.errors import InputError
from activefusion_solver.graph import reachable
from activefusion_solver.model.diagram import Model
from activefusion_solver.model.document import Sensor
from activefusion_solver.model.network import Network

_MOST_ACTIONS = 2**12


class DrawnTest(NamedTuple):
    """A decision with an option, `off`, under which its `results` say nothing."""

    decision: int
    off: int
    results: list[int]


def drawn_tests(network: Network) -> Iterator[DrawnTest]:
    """Find the decisions that switch readings on, whatever else they do."""
    for decision in network.decisions:
        if silent := _switched(network, decision):
            off = int(next(iter(silent.values())).argmax())
            yield DrawnTest(decision, off, [v for v, options in silent.items() if options[off]])


def refuse_paying_twice(
    model: Model, sensors: Mapping[int, Sensor], decisions: Iterable[int]
) -> None:
    """Refuse a sensor with a price if one of `decisions` both switches it on and pays for it."""
    network = model.network
    for decision in decisions:
        silent = _switched(network, decision)
        for variable in filter(sensors.__contains__, silent):
            name = model.ids[variable]
            setups = [setup.cost for setup in model.document.setups if name in setup.sensors]
            price = sensors[variable].cost + sum(setups)
            fee = _fee(network, decision, silent[variable]) if price else 0.0
            is_its_price = np.isclose(fee, [price, sensors[variable].cost]).any()
            if fee > 0 and (len(silent) == 1 or is_its_price):
                raise _paid_twice(name, model.ids[decision])


def _switched(network: Network, decision: int) -> dict[int, NDArray[np.bool_]]:
    """Return each result that `decision` switches on, with the options that leave it off."""
    silent = {v: _silent_options(network, v, decision) for v in network.effects[decision]}
    return {variable: options for variable, options in silent.items() if options.any()}


def _silent_options(network: Network, result: int, decision: int) -> NDArray[np.bool_]:
    """Mark the options under which `result` is not obtained; none, if it is no test's result."""
    none = np.zeros(network.cards[decision], dtype=bool)
    if result not in network.tables:
        return none
    cpt = np.moveaxis(network.tables[result], network.parents[result].index(decision), 0)
    rows = cpt.reshape(len(cpt), -1, network.cards[result])
    is_silent = np.array([np.allclose(option, option[0]) for option in rows])
    if is_silent.all() and rows.shape[1] > 1 and not network.effects[result]:
        # A test whose table is still blank says nothing either way, but is certain only when off.
        is_silent = rows[:, 0].max(axis=1) == 1
    if is_silent.all() or not is_silent.any():
        return none
    # A repair also settles a node's state, but to one that it can have anyway, and that matters.
    when_silent, when_obtained = rows[is_silent].any(axis=(0, 1)), rows[~is_silent].any(axis=(0, 1))
    has_own_state = not (when_silent & when_obtained).any()
    is_only_seen = reachable(network.effects, [result]).isdisjoint(network.utilities)
    return is_silent if has_own_state or is_only_seen else none


def _fee(network: Network, decision: int, is_silent: NDArray[np.bool_]) -> float:
    """Return what the cheapest way to obtain the result costs, if nothing is made of it."""
    payoffs = reachable(network.effects, [decision]) & network.utilities.keys()
    others = sorted(reachable(network.causes, payoffs).intersection(network.decisions) - {decision})
    while math.prod(network.cards[other] for other in others) > _MOST_ACTIONS:
        others.pop()  # Those left out are decided by lot.
    by_action = Policy(network.deciding_by_lot(), {}, ()).expectation(payoffs, (decision, *others))
    without, with_result = by_action[is_silent].max(), by_action[~is_silent].max()
    return 0.0 if math.isclose(without, with_result) else float(without - with_result)


def _paid_twice(sensor: str, decision: str) -> InputError:
    message = (
        f"'{sensor}' would be paid for twice: the decision '{decision}' already buys it. Turn "
        "the test into a sensor (in the Sensors tab, by `convert --tests-as-sensors` or by "
        "`with_tests_as_sensors`), give the sensor a cost of 0 and no set-up, or take the test's "
        "cost out of the payoffs."
    )
    return InputError("paid_twice", message, sensor)
