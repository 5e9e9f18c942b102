"""Add totals by criterion, and risk profiles, to the results of `select`, `voi` and `explain`.

They need each set's policy, which a search never works out, so they are found once it has ended.
"""

from collections.abc import Callable, Sequence
from typing import Any

from activefusion_solver.effort import WorkBudget
from activefusion_solver.errors import InputError, StoppedError
from activefusion_solver.explanation.schema import Explanation, RiskProfiles
from activefusion_solver.model.diagram import Model
from activefusion_solver.outcomes.fixed_sets import Outcomes, SetOutcomes
from activefusion_solver.outcomes.risk_profile import risk_profile
from activefusion_solver.progress import Monitor
from activefusion_solver.search.sets import SensorSet
from activefusion_solver.search.valuer import SetValuer
from activefusion_solver.selection.schema import Selection
from activefusion_solver.value.diagram_valuer import DiagramValuer
from activefusion_solver.value.kinds import valuer_for
from activefusion_solver.value.schema import ProblemOptions, Valuation
from activefusion_solver.value.sensor_model import AnyModel

_SHARE_OF_THE_LIMIT = 0.25

Valued = Selection | Valuation | Explanation


def with_outcomes(
    model: AnyModel, options: ProblemOptions, result: Valued, monitor: Monitor | None
) -> Valued:
    """Return the result with what applies to its model; a note says if that was out of reach."""
    is_about_payoffs = result.unit in ("utility", "effect") and options.stakes is None
    if not isinstance(model, Model) or model.kind == "impacts" or not is_about_payoffs:
        return result
    missing = "The risk profile was" if isinstance(result, Explanation) else "Some totals were"
    left_out = {"notes": [*result.notes, f"{missing} too much work to find, and left out."]}
    if result.cut_short:
        return result.model_copy(update=left_out)
    limit = getattr(options, "time_limit", None)
    work = WorkBudget(monitor, limit and limit * _SHARE_OF_THE_LIMIT)
    work.best = lambda: result
    added: dict[str, Any] = {}
    try:
        sets = result.sets if isinstance(result, Selection) else [result]
        valuer = valuer_for(model, options, work, [name for own in sets for name in own.sensors])

        def outcomes(names: Sequence[str]) -> Outcomes:
            work.check()
            return _outcomes(valuer, valuer.catalogue.set_of(names))

        _add(added, result, outcomes)
    except (InputError, StoppedError):
        added |= left_out
    return result.model_copy(update=added)


def _outcomes(valuer: SetValuer, sensors: SensorSet) -> Outcomes:
    if isinstance(valuer, DiagramValuer):
        return SetOutcomes(valuer, sensors)
    from activefusion_solver.outcomes.in_worlds import WorldOutcomes
    from activefusion_solver.value.worlds.valuing import WorldValuer

    assert isinstance(valuer, WorldValuer)
    return WorldOutcomes(valuer, sensors)


def _add(
    added: dict[str, Any], result: Valued, outcomes: Callable[[Sequence[str]], Outcomes]
) -> None:
    """Fill in fields one at a time, so that those found before a stop are kept."""
    if isinstance(result, Selection):
        added["sets"] = sets = list(result.sets)
        for place, own in enumerate(sets):
            sets[place] = own.model_copy(update=dict(outcomes(own.sensors).totals()))
        return
    chosen = outcomes(result.sensors)
    if result.units:
        added |= dict(chosen.totals())
    if isinstance(result, Explanation):
        without = risk_profile(outcomes([]))
        added["risk"] = RiskProfiles(with_set=risk_profile(chosen), without=without)
