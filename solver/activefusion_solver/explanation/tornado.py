"""`tornado`: move each number a little each way, and rank them by what that does to one set."""

import heapq
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from activefusion_solver.decision.timeline import sensors_of
from activefusion_solver.effort import WorkBudget
from activefusion_solver.errors import InputError
from activefusion_solver.explanation.parameters import (
    Parameter,
    as_parameter,
    read_parameter,
    with_parameters,
)
from activefusion_solver.explanation.rows import Tables
from activefusion_solver.explanation.schema import Tornado, TornadoBar, TornadoOptions
from activefusion_solver.explanation.selection_problem import (
    SelectionProblem,
    affordable,
    chosen_set,
    until_stopped,
)
from activefusion_solver.explanation.wording import figure, label, within_sentence, worth
from activefusion_solver.graph import reachable
from activefusion_solver.model.diagram import Model
from activefusion_solver.model.document import ChanceNode, UtilityNode
from activefusion_solver.model.table_checks import row_states
from activefusion_solver.model.tables import Array
from activefusion_solver.progress import Monitor
from activefusion_solver.search.schema import SetValue, Unit

_FEWEST_TRIED = 24
_DEAREST_ESTIMATE = 2e7


def tornado(model: Model, options: TornadoOptions, monitor: Monitor | None = None) -> Tornado:
    """Vary one number at a time. The set stays the same, but is put to the best use each time."""
    work = WorkBudget(monitor, options.time_limit)
    bars: list[TornadoBar] = []

    def answer() -> Tornado:
        swing = partial(_swing, value.net)
        moving = [bar for bar in bars if options.vary or swing(bar) > base.resolution]
        widest = heapq.nlargest(options.top, moving, key=swing)
        return Tornado(
            summary=_summary(value, widest, bars, base.diagram.unit),
            unit=base.diagram.unit,
            value=value,
            bars=widest,
            varied=len(bars),
            notes=[*notes, *base.valuer.remarks()],
            cut_short=work.cut_short,
        )

    def net_at(parameter: Parameter, number: float) -> float:
        document, changed = with_parameters(model.document, [(parameter, number)], options)
        selection = SelectionProblem(Model(document), changed, work, sensors)
        return (base.with_catalogue(selection.catalogue) if parameter.is_price else selection).net(
            sensors
        )

    with until_stopped(work):
        named = [as_parameter(name) for name in options.vary or ()]
        for parameter in named:
            read_parameter(model.document, parameter, options)
        sensors, notes = chosen_set(model, options, work)
        base = SelectionProblem(model, options, work, sensors)
        mask = base.catalogue.mask(sensors)
        value = base.valuer.describe(mask, base.estimate(sensors))
        work.best = answer
        if value.method == "sampled":
            notes.append(
                "Values are sampled: swings narrower than the set's interval may be noise."
            )
        effort = base.effort + min(base.valuer.effort(mask), _DEAREST_ESTIMATE)
        room = max(_FEWEST_TRIED, affordable(work, 0.15, 2 * effort))
        parameters = named or _parameters(base, options, room, notes)
        for done, parameter in enumerate(parameters):
            work.check(done / len(parameters), "Varying each number")
            current = read_parameter(model.document, parameter, options)
            low, high = _ends(parameter, current, options.spread)
            try:
                nets = net_at(parameter, low), net_at(parameter, high)
            except InputError as error:
                if error.code != "impossible_evidence":
                    raise
                notes.append(f"{parameter} is left out: its range makes the evidence impossible.")
                continue
            bars.append(
                TornadoBar(
                    parameter=parameter,
                    label=label(model, parameter),
                    current=current,
                    low=low,
                    high=high,
                    net_at_low=nets[0],
                    net_at_high=nets[1],
                )
            )
    return answer()


def _swing(net: float, bar: TornadoBar) -> float:
    """Span today's value too: information is worth most near a toss-up, so both ends may lose."""
    nets = bar.net_at_low, net, bar.net_at_high
    return max(nets) - min(nets)


def _ends(parameter: Parameter, current: float, spread: float) -> tuple[float, float]:
    least, most = parameter.limits
    reach = spread * (min(current, 1 - current) if most == 1 else abs(current))
    return max(current - reach, least), min(current + reach, most)


def _parameters(
    selection: SelectionProblem, options: TornadoOptions, room: int, notes: list[str]
) -> list[Parameter]:
    """Return the numbers that bear on the set; if there is no room, those likeliest to matter."""
    catalogue = selection.catalogue
    everything = (1 << len(catalogue.names)) - 1
    prices = [
        (cost, Parameter(kind="cost", id=s))
        for s, cost in zip(catalogue.names, catalogue.costs, strict=True)
    ]
    prices += [
        (cost, Parameter(kind="setup", id=name))
        for name, users, cost in catalogue.setups
        if users & everything
    ]
    # A price moves net value by just as much as it moves, so only the largest can make the list.
    dearest = heapq.nlargest(
        options.top, prices if catalogue.priced else [], key=lambda pair: pair[0]
    )
    numbers = [Parameter(kind="stakes")] * (options.stakes is not None)
    numbers += [parameter for cost, parameter in dearest if cost]
    cells = sorted(_cells(selection, options, room), key=lambda cell: -cell[0])
    if len(cells) > room:
        notes.append(
            f"Only the {room} probabilities and utilities likeliest to matter were tried. Raise "
            "time_limit to try more, or name them in vary."
        )
    return numbers + [parameter for _, parameter in cells[:room]]


def _cells(
    selection: SelectionProblem, options: TornadoOptions, room: int
) -> Iterator[tuple[float, Parameter]]:
    """Yield the probabilities and utilities upstream of the payoff or the readings, with a weight.

    Utilities and the hypothesis's own tables come first. Other cells go by how far they move and
    how often they apply.
    """
    diagram = selection.diagram
    model, tables = diagram.model, Tables(diagram.model)
    network, sensors = model.network, sensors_of(model)
    decides = diagram.problems is None or any(problem.moves for problem in diagram.problems)
    payoffs = [*network.utilities] if decides else []
    hypotheses = [v for problem in diagram.problems or () for v in problem.groups.hypothesis]
    central = reachable(network.causes, [*payoffs, *hypotheses])
    read = [model.index[name] for name in selection.catalogue.names]
    read += [v for v, sensor in sensors.items() if sensor.status == "installed"]
    seen = [
        v for decision in network.decisions for v in network.parents[decision] if v not in sensors
    ]
    upstream = reachable(network.causes, [*central, *read, *seen, *diagram.timeline.findings])

    def given(parents: Sequence[str], row: int) -> dict[str, str]:
        return row_states([(name, model.states(model.index[name])) for name in parents], row)

    for variable, node in enumerate(model.nodes):
        if (
            variable in read
            and variable in sensors
            and 0 < (dropout := sensors[variable].dropout) < 1
        ):
            yield min(dropout, 1 - dropout), Parameter(kind="dropout", id=node.id)
        if variable in upstream and isinstance(node, UtilityNode):
            sizes = np.abs(node.table)
            for row in _heaviest(sizes, room):
                cell = Parameter(kind="utility", id=node.id, given=given(node.parents, row))
                yield 1 + sizes[row] / sizes.max(), cell
        elif variable in upstream and isinstance(node, ChanceNode):
            for parents, rows, chances in tables.blocks(node):
                weights = np.minimum(rows, 1 - rows) * chances[:, None]
                if len(node.states) == 2:  # The two states mirror each other.
                    weights[:, 1] = 0
                for place in _heaviest(weights.ravel(), room):
                    row, column = divmod(place, len(node.states))
                    state, where = node.states[column], given(parents, row)
                    cell = Parameter(kind="probability", id=node.id, state=state, given=where)
                    lead = variable in central and (not parents or variable in hypotheses)
                    yield 2 * lead + weights[row, column], cell


def _heaviest(weights: Array, room: int) -> list[int]:
    """Return the places of the largest weights above 0: one more than fit, to show any do not."""
    order = np.argsort(-weights, kind="stable")[: room + 1]
    return [place for place in order.tolist() if weights[place] > 0]


def _summary(
    value: SetValue, widest: Sequence[TornadoBar], bars: Sequence[TornadoBar], unit: Unit
) -> str:
    what = "net value" if unit == "utility" else "value"
    if not widest or not _swing(value.net, widest[0]):
        return f"None of the numbers tried moves the set's {what}."
    first = widest[0]
    low, high = (worth(net, unit) for net in (first.net_at_low, first.net_at_high))
    turns = (first.net_at_low - value.net) * (first.net_at_high - value.net) > 0
    sentence = (
        f"The set's {what} depends most on {within_sentence(first.label)}: as that goes from "
        f"{figure(first.low)} to {figure(first.high)}, it goes from "
        f"{'about ' * (value.method != 'exact')}{low}"
        f"{f' through {worth(value.net, unit)}' * turns} to {high}."
    )
    if unit != "utility" or value.net <= 0:
        return sentence
    losses = sum(min(bar.net_at_low, bar.net_at_high) < 0 for bar in bars)
    if not losses:
        return f"{sentence} The set still pays, whichever one of the {len(bars)} numbers moves."
    return f"{sentence} {losses} of the {len(bars)} numbers could alone turn its gain into a loss."
