"""The expanded diagram: buying a sensor is a decision, and paying for it a utility.

Any influence diagram solver then finds the best sensor set. Its maximum expected utility is that
of the diagram with no sensor bought, plus the best net value.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

from activefusion_solver.decision.purchases import refuse_paying_twice
from activefusion_solver.decision.solve import timeline_without_purchases
from activefusion_solver.decision.timeline import Timeline, build_timeline, sensors_of
from activefusion_solver.errors import InputError, quoted
from activefusion_solver.formats.draft import checked_shape
from activefusion_solver.model.criteria import unpriced_effect
from activefusion_solver.model.diagram import Model
from activefusion_solver.model.document import Question, Sensor, parse_document
from activefusion_solver.model.findings import settled
from activefusion_solver.model.new_names import unused_name

MAX_SENSORS = 300
MAX_LIMITED_SENSORS = 16
"""A budget or a size limit is one table over every buy decision."""
_OPTIONS = {"candidate": ["yes", "no"], "required": ["yes"]}
_LEFT_OUT = ("sensor", "previous", "criterion")

_Node = dict[str, Any]
_Rule = tuple[str, list[str], Callable[[set[str]], bool]]
"""A constraint's title, its sensors, and whether those of them that are in use break it."""


class _Additions:
    """The new nodes, under ids that the model does not use."""

    def __init__(self, model: Model, sensors: Mapping[str, Sensor]) -> None:
        self.nodes: list[_Node] = []
        self._taken = set(model.ids)
        self._installed = {name for name, s in sensors.items() if s.status == "installed"}
        self.options = {n: _OPTIONS[s.status] for n, s in sensors.items() if s.status in _OPTIONS}
        self.buys = {
            name: self.add(f"Buy_{name}", "decision", [], states=options)
            for name, options in self.options.items()
        }

    def add(self, name: str, kind: str, parents: list[str], **fields: object) -> str:
        name = unused_name(name, self._taken, "_")
        self._taken.add(name)
        self.nodes.append({"id": name, "kind": kind, "parents": parents, **fields})
        return name

    def charge(
        self, name: str, amount: float, sensors: Iterable[str], due: Callable[[set[str]], bool]
    ) -> bool:
        """Lose `amount` when `due` holds of those `sensors` in use; say if it always does."""
        sensors = list(dict.fromkeys(sensors))
        chosen = [sensor for sensor in sensors if sensor in self.buys]
        checked_shape(name, [len(self.options[sensor]) for sensor in chosen])
        installed = self._installed.intersection(sensors)
        cases = product(*([[sensor], []][: len(self.options[sensor])] for sensor in chosen))
        dues = [due(installed.union(*case)) for case in cases]
        if any(dues):
            table = [-amount if is_due else 0.0 for is_due in dues]
            self.add(name, "utility", [self.buys[sensor] for sensor in chosen], table=table)
        return all(dues)


def expand(model: Model) -> Model:
    """Return the model with its sensors, set-ups and constraints drawn as ordinary nodes.

    Of the question, the timing and the limits are drawn and the findings are kept. The import notes
    of the result say what else it asked.
    """
    question = model.document.question or Question()
    sensors = {model.ids[variable]: sensor for variable, sensor in sensors_of(model).items()}
    for name in settled(question.evidence):
        # A node with a finding is not on sale, and counts in constraints as one in use.
        if model.index[name] in model.network.tables:
            sensors[name] = Sensor(status="installed")
    timeline = _timeline(model, sensors, question)
    new = _Additions(model, sensors)
    readings = {name: _reading(model, new, name, sensor) for name, sensor in sensors.items()}
    _charge_costs(model, new, sensors)
    limits = _limits(model, list(new.buys), sensors, question)
    notes = []
    if limits and len(new.buys) > MAX_LIMITED_SENSORS:
        limits = []
        notes.append(
            "The question's budget and size limit were left out: they can be drawn for at most "
            f"{MAX_LIMITED_SENSORS} sensors."
        )
    if question.target or question.objective == "information":
        notes.append(
            "The expanded diagram values the payoffs, not information as the question asks."
        )
    _forbid_breaches(model, new, sensors, limits)
    old = [
        {key: value for key, value in node.items() if key not in _LEFT_OUT}
        for node in model.document.as_data()["nodes"]
    ]
    nodes = {node["id"]: node for node in [*old, *new.nodes]}
    for variable, payoffs in model.network.utilities.items():
        nodes[model.ids[variable]]["table"] = payoffs.ravel().tolist()  # In money, as prices are.
    # Some solvers forget what is not drawn, so each decision gets an arc from all that it knows.
    known: list[str] = []
    for observed, decision in _stages(model, timeline, new.buys.values()):
        known += [readings.get(name, name) for name in observed]
        nodes[decision]["parents"] = known
        known = [*known, decision]
    given: dict[str, object] = {
        "import_notes": notes,
        "risk_tolerance": model.document.risk_tolerance,
        "question": question.evidence and {"evidence": question.evidence},
    }
    data = {"name": model.name, "nodes": list(nodes.values())}
    return Model(parse_document(data | {key: value for key, value in given.items() if value}))


def _stages(
    model: Model, timeline: Timeline, buys: Iterable[str]
) -> Iterator[tuple[Sequence[str], str]]:
    yield from (((), buy) for buy in buys)
    for observed, decision in timeline.stages:
        yield [model.ids[variable] for variable in observed], model.ids[decision]


def _timeline(model: Model, sensors: Mapping[str, Sensor], question: Question) -> Timeline:
    if not model.network.decisions or not model.network.utilities:
        message = "Only a model with a decision and a utility can be expanded. Add them first."
        raise InputError("no_decision", message)
    if effect := unpriced_effect(model.document):
        message = f"Prices cannot be payoffs until '{effect.id}' has a weight. Give it one."
        raise InputError("needs_weight", message)
    if len(sensors) > MAX_SENSORS:
        message = f"At most {MAX_SENSORS} sensors can be expanded. Unmark some of {len(sensors)}."
        raise InputError("model_too_large", message)
    installed = {model.index[name]: 0.0 for name, s in sensors.items() if s.status == "installed"}
    timeline = build_timeline(model, {}, [model.index[name] for name in sensors], installed)
    decisions = [model.ids[decision] for decision in timeline.decisions]
    usual = question.before or next(
        (d for d in decisions if d not in question.evidence), decisions[0]
    )
    offered = {model.index[name]: s for name, s in sensors.items() if s.status in _OPTIONS}
    open_decisions = timeline_without_purchases(model, question.evidence).decisions
    refuse_paying_twice(model, offered, open_decisions)
    for variable in offered:
        position = timeline.times.get(variable, decisions.index(usual))
        name, decision = model.ids[variable], decisions[position]
        if variable in timeline.influenced(timeline.decisions[position:]):
            message = (
                f"'{name}' cannot be read before '{decision}', because it depends on that decision "
                "or a later one. Give it an arc into the decision that it informs, or exclude it."
            )
            raise InputError("sensor_after_decision", message, name)
        timeline = timeline.observing([variable], position)
    return timeline


def _reading(model: Model, new: _Additions, name: str, sensor: Sensor) -> str:
    """Return the node that shows a sensor's state if it is bought and does not drop out."""
    if sensor.status == "excluded" or not (name in new.buys or sensor.dropout):
        return name
    states = list(model.states(model.index[name]))
    nothing = np.eye(len(states) + 1)[-1]
    rows = np.eye(len(states), len(nothing)) * (1 - sensor.dropout) + nothing * sensor.dropout
    parents = [name]
    if name in new.buys:
        unread = np.broadcast_to(nothing, rows.shape)
        rows, parents = np.vstack([rows, unread][: len(new.options[name])]), [new.buys[name], name]
    states.append(unused_name("no_reading", states, "_"))
    return new.add(f"Reading_{name}", "chance", parents, states=states, table=rows.tolist())


def _charge_costs(model: Model, new: _Additions, sensors: Mapping[str, Sensor]) -> None:
    for name in new.buys:
        new.charge(f"Cost_{name}", sensors[name].cost, [name], bool)
    for setup in model.document.setups:
        new.charge(
            f"Setup_{setup.id}",
            setup.cost,
            [name for name in setup.sensors if name in new.buys],
            bool,
        )


def _limits(
    model: Model, offered: list[str], sensors: Mapping[str, Sensor], question: Question
) -> list[_Rule]:
    def price(bought: set[str]) -> float:
        setups = [setup for setup in model.document.setups if bought.intersection(setup.sensors)]
        return math.fsum([*(sensors[name].cost for name in bought), *(s.cost for s in setups)])

    rules: list[_Rule] = []
    if (budget := question.budget) is not None:
        rules.append(("Budget", offered, lambda bought: price(bought) > budget * (1 + 1e-12)))
    if (size := question.max_size) is not None:
        rules.append(("Size_limit", offered, lambda bought: len(bought) > size))
    return rules


def _forbid_breaches(
    model: Model, new: _Additions, sensors: Mapping[str, Sensor], limits: list[_Rule]
) -> None:
    """A broken constraint loses more than any choice of sensors could gain."""
    spread = sum(float(np.ptp(table)) for table in model.network.utilities.values())
    prices = [s.cost for s in sensors.values()] + [setup.cost for setup in model.document.setups]
    penalty = 1 + 2 * (spread + sum(prices))
    rules: list[_Rule] = [
        (f"{name}_requires_{other}", [name, other], {name}.__eq__)
        for name, sensor in sensors.items()
        for other in sensor.requires
        if other != name and sensor.status != "installed"
    ]
    for number, names in enumerate(model.document.exclusive, 1):
        rules.append((f"Exclusive_{number}", names, lambda used: len(used) > 1))
    for title, names, broken in [*rules, *limits]:
        if new.charge(title, penalty, names, broken):
            message = f"No set meets the constraint on {quoted(names)}. Relax it or their statuses."
            raise InputError("infeasible", message, names[0])
