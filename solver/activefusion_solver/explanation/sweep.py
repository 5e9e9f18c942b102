"""`sweep`: vary one number, and find where the best set changes.

This is a one-way sensitivity analysis with thresholds. A change of price leaves every EVSI as it
is, so those values are reused; any other number needs the problem solved afresh at each step.
"""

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
    repeats_that_fit,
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
    if parameter.kind in ("cost", "dropout") and parameter.id in options.evidence:
        message = (
            f"The finding of '{parameter.id}' is entered, so its {parameter.kind} does not matter. "
            "Take the finding back, or vary another number."
        )
        raise InputError("bad_parameter", message, parameter.id)

    def problem_at(value: float) -> SelectionProblem | None:
        work.check()
        document, changed = with_parameters(model.document, [(parameter, value)], options)
        try:
            if parameter.is_price:
                catalogue = reduce_diagram(Model(document), changed).catalogue
                return base.with_catalogue(catalogue.limited(changed.budget, changed.max_size))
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
        remarks = [*dict.fromkeys(notes), *base.valuer.remarks()]
        if optimality == "unproven":
            remarks.insert(0, "These are the best sets that were found; others may beat them.")
        return Sweep(
            summary=_summary(model, name, current, ranges, rough=rough),
            unit=base.unit,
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
            notes=remarks,
            cut_short=work.cut_short,
        )

    with until_stopped(work):
        work.check(message="Looking for the best set")
        base = SelectionProblem(model, options, work, share=_SHARE_OF_A_SEARCH)
        search = base.search()
        best = base.ranked(search)[0]
        searches = repeats_that_fit(work, 0.6) if search.optimality == "proven" else 0
        steps = options.steps or (_STEPS if searches > 2 * _STEPS else _FEWER_STEPS)
        low, high = _span(base, options, parameter, current, best)
        inner = [tidied(value, low, high) for value in np.linspace(low, high, steps + 1).tolist()]
        grid = sorted({low, *inner[1:-1], high, min(max(current, low), high)})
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
    problem: SelectionProblem,
    options: SweepOptions,
    parameter: Parameter,
    current: float,
    best: Names,
) -> tuple[float, float]:
    """Return the ends of the sweep: those asked for, or else ones that should show a change."""
    document = problem.diagram_valuer.diagram.model.document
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
        loss = problem.estimate(best).gross - problem.estimate(rest).gross
        if problem.catalogue.priced:
            high = max(high, 1.25 * loss)  # Go a little past the break-even price.
        high = float(f"{high:.2g}") or 1.0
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
    order = [first] if first in grid else []
    left = [value for value in grid if value != first]
    while left:
        order.append(max(left, key=lambda v: min((abs(v - seen) for seen in order), default=0)))
        left.remove(order[-1])
    return order


def _summary(
    model: Model, name: str, current: float, ranges: Sequence[SweepRange], *, rough: bool
) -> str:
    """Word the range in which today's best set holds, and what takes over beyond it."""
    subject, about = within_sentence(name), "about " if rough else ""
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
