"""Take ever better estimates until their intervals are as narrow as asked, or take too long."""

from collections.abc import Iterable

from activefusion_solver import effort
from activefusion_solver.errors import InputError, StoppedError
from activefusion_solver.search.valuer import Estimate, SetValuer

_SHARE_OF_THE_TIME = 0.3


def narrowed(valuer: SetValuer, rounds: Iterable[list[Estimate]], goal: float) -> list[Estimate]:
    """Return the first round whose margins reach `goal`. Each costs as much as all before it."""
    work, estimates = valuer.work, []
    began, allowance = work.spent, narrowing_allowance(valuer)
    try:
        for estimates in rounds:
            if max(estimate.margin for estimate in estimates) <= goal or not goal:
                return estimates
            if 2 * (work.spent - began) > allowance:
                break
            work.check()
    except StoppedError:
        if not estimates:
            raise
        return estimates
    valuer.notes.append(
        "An interval is wider than asked, because narrowing it would take too long."
    )
    return estimates


def narrowing_allowance(valuer: SetValuer) -> float:
    return min(2 * effort.ONE_ESTIMATE, valuer.work.allowance(_SHARE_OF_THE_TIME))


def refuse_if_hopeless(needed: float) -> None:
    """Refuse an estimate whose first round would take the effort `needed`, if that is too long."""
    if needed > effort.LONGEST:
        message = (
            "These sensors are so entangled that even sampling them would take over a quarter "
            "of an hour. Value fewer together, or remove arcs that close many loops."
        )
        raise InputError("too_dense", message)
