"""`voi`: the value of reading one set of sensors before deciding."""

from activefusion_solver.model.diagram import Model
from activefusion_solver.progress import Clock, Monitor
from activefusion_solver.value.framing import violation_notes, violations_of
from activefusion_solver.value.problem import reduce
from activefusion_solver.value.schema import Valuation, VoiOptions
from activefusion_solver.value.valuer import Valuer


def voi(model: Model, options: VoiOptions, monitor: Monitor | None = None) -> Valuation:
    """Value the sensors as given, whether or not the model's constraints would allow the set."""
    clock = Clock(monitor)
    problem = reduce(model, options, options.sensors, candidates=False)
    valuer = Valuer(problem, options, clock)
    mask = (1 << len(problem.market.names)) - 1
    value = valuer.describe(mask, valuer.value(mask))
    violations = violations_of(model, options, options.sensors)
    traded = set(value.sensors)
    return Valuation(
        **dict(value) | {"sensors": [s for s in dict.fromkeys(options.sensors) if s in traded]},
        perfect_information=valuer.perfect.gross,
        unit=problem.unit,
        notes=valuer.remarks() + violation_notes(violations),
        violations=violations,
        cut_short=clock.stopped,
    )
