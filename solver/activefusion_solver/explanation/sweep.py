"""`sweep`: vary one number, and find where the best set changes."""

from collections.abc import Sequence

import numpy as np

from activefusion_solver.effort import WorkBudget
from activefusion_solver.errors import InputError
from activefusion_solver.explanation.envelope import Envelope, tidied
from activefusion_solver.explanation.parameters import (
    Parameter,
    as_parameter,
    read_parameter,
    with_parameters,
)
from activefusion_solver.explanation.places import find_setup, find_utility
from activefusion_solver.explanation.schema import Sweep, SweepCurve, SweepOptions, SweepRange
from activefusion_solver.explanation.selection_problem import (
    Names,
    SelectionProblem,
    affordable,
    until_stopped,
    weakest,
)
from activefusion_solver.explanation.wording import (
    figure,
    label,
    sensor_list,
    swap,
    within_sentence,
)
from activefusion_solver.model.diagram import Model
from activefusion_solver.progress import Monitor
from activefusion_solver.selection.select import limited_market
from activefusion_solver.value.reduction import reduce_diagram

_SHARE_OF_A_SEARCH = 0.3
_STEPS, _FEWER_STEPS = 40, 12
_RARE = 0.02
_NO_ANSWER = {
    "impossible_evidence": "Values at which the evidence is impossible are left out.",
    "constraints_clash": "Values at which no set fits the budget are left out.",
}


def sweep(model: Model, options: SweepOptions, monitor: Monitor | None = None) -> Sweep:
    """Find the best set all along the number's range, and the points at which it changes."""
    work = WorkBudget(monitor, options.time_limit)
    parameter = as_parameter(options.vary)
    current = read_parameter(model.document, parameter, options)
    notes: list[str] = []

    def problem_at(value: float) -> SelectionProblem | None:
        work.check()
        document, changed = with_parameters(model.document, [(parameter, value)], options)
        try:
            if parameter.is_price:
                return base.with_catalogue(
                    limited_market(reduce_diagram(Model(document), changed), changed)
                )
            return SelectionProblem(Model(document), changed, work, share=_SHARE_OF_A_SEARCH)
        except InputError as error:
            if error.code not in _NO_ANSWER:
                raise
            notes.append(_NO_ANSWER[error.code])
            return None

    def answer() -> Sweep:
        ranges, name = envelope.ranges(), label(model, parameter)
        values = sorted({*envelope.values, *(own.high for own in ranges)})
        optimality = "unproven" if work.stopped else weakest(envelope.claims)
        rough = envelope.estimated or work.stopped
        doubt = ["These are the best sets that were found; others may beat them."]
        return Sweep(
            summary=_summary(model, name, current, ranges, rough=rough),
            unit=base.diagram.unit,
            parameter=parameter,
            label=name,
            current=current,
            ranges=ranges,
            values=values,
            curves=[
                SweepCurve(sensors=list(sensors), net=envelope.curve(sensors, values))
                for sensors in dict.fromkeys(tuple(own.sensors) for own in ranges)
            ],
            optimality=optimality,
            estimated=rough,
            notes=[
                *doubt * (optimality == "unproven"),
                *dict.fromkeys(notes),
                *base.valuer.remarks(),
            ],
            cut_short=work.cut_short,
        )

    with until_stopped(work):
        work.check(message="Looking for the best set")
        base = SelectionProblem(model, options, work, share=_SHARE_OF_A_SEARCH)
        search = base.search()
        best = base.ranked(search)[0]
        searches = affordable(work, 0.6, base.effort) * (search.optimality == "proven")
        steps = options.steps or (_STEPS if searches > 2 * _STEPS else _FEWER_STEPS)
        low, high = _span(base, options, parameter, current, best)
        inner = [tidied(value, low, high) for value in np.linspace(low, high, steps + 1).tolist()]
        grid = sorted({low, *inner[1:-1], high, *[current] * (low <= current <= high)})
        if not parameter.is_price:
            step = figure((high - low) / steps)
            notes.append(f"A change that is undone within one step of {step} can be missed.")

        envelope = Envelope(problem_at, grid, best, searches, work)
        for done, value in enumerate(_coarse_to_fine(grid, current)):
            work.check(0.7 * done / len(grid), "Searching at each step")
            envelope.visit(value, search=True)
            work.best = answer if envelope.leaders else None
        if not envelope.leaders:
            message = f"There is no answer anywhere from {low:g} to {high:g}. Change low and high."
            raise InputError("bad_parameter_value", message, parameter.id)
        envelope.refine()
    return answer()


def _span(
    selection: SelectionProblem,
    options: SweepOptions,
    parameter: Parameter,
    current: float,
    best: Names,
) -> tuple[float, float]:
    """Return the ends of the sweep: those asked for, or else ones that should show a change."""
    document = selection.diagram.model.document
    low, high = 0.0, 3 * current
    if parameter.kind in ("probability", "dropout"):
        high = 10 * current if 0 < current < _RARE else 1.0
        low = 1 - 10 * (1 - current) if 1 - _RARE < current < 1 else 0.0
    elif parameter.kind == "utility":
        table, _ = find_utility(document, parameter.id, parameter.given)
        reach = max(table) - min(table) or abs(current) or 1.0
        low, high = current - reach, current + reach
    elif parameter.kind == "stakes":
        low = current / 10
    elif parameter.kind != "cost_scale":
        setup = parameter.kind == "setup"
        users = find_setup(document, parameter.id).sensors if setup else [parameter.id]
        rest = [name for name in best if name not in users]
        loss = selection.estimate(best).gross - selection.estimate(rest).gross
        high = float(f"{max(high, 1.25 * loss * selection.catalogue.priced):.2g}") or 1.0
    least, most = parameter.limits
    low = max(low, least) if options.low is None else options.low
    high = min(high, most) if options.high is None else options.high
    if low >= high:
        message = (
            f"The sweep would run from {low:g} to {high:g}. Give a low that is below the high."
        )
        raise InputError("bad_parameter_value", message, parameter.id)
    for end in (low, high):
        with_parameters(document, [(parameter, end)], options)
    return low, high


def _coarse_to_fine(grid: Sequence[float], first: float) -> list[float]:
    """Order the values so that any few of the first are spread over the whole sweep."""
    order = [first] * (first in grid)
    left = [value for value in grid if value != first]
    while left:
        order.append(max(left, key=lambda v: min((abs(v - seen) for seen in order), default=0)))
        left.remove(order[-1])
    return order


def _summary(
    model: Model, name: str, current: float, ranges: Sequence[SweepRange], *, rough: bool
) -> str:
    subject, about = within_sentence(name), "about " * rough
    whole = f"from {figure(ranges[0].low)} to {figure(ranges[-1].high)}"
    if len(ranges) == 1:
        best = sensor_list(model, ranges[0].sensors)
        return f"Reading {best} stays best as {subject} goes {whole}."
    places = [place for place, own in enumerate(ranges) if own.low <= current <= own.high]
    if not places:
        times = "once" if len(ranges) == 2 else f"{len(ranges) - 1} times"
        return f"The best set changes {times} as {subject} goes {whole}."
    place = places[0]
    own = ranges[place]
    holds = (
        f"The best set holds while {subject}, now {figure(current)}, stays between "
        f"{about}{figure(own.low)} and {figure(own.high)}."
    )
    sides = {"Below": ranges[:place][::-1], "Above": ranges[place + 1 :]}
    steps = {
        side: swap(model, own.sensors, rest[0].sensors) for side, rest in sides.items() if rest
    }
    if steps.get("Below") == steps.get("Above"):
        steps = {"Outside": steps["Below"]}
    return " ".join([holds, *(f"{side} that, {step}." for side, step in steps.items())])
