"""`voi`: the value of reading one set of sensors before deciding."""

from activefusion_solver.effort import WorkBudget
from activefusion_solver.model.diagram import Model
from activefusion_solver.progress import Monitor
from activefusion_solver.search.valuer import SetValuer
from activefusion_solver.value.framing import violation_notes, violations_of
from activefusion_solver.value.reduction import reduce_diagram
from activefusion_solver.value.schema import Valuation, VoiOptions


def voi(model: Model, options: VoiOptions, monitor: Monitor | None = None) -> Valuation:
    """Value the sensors as given, whether or not the model's constraints would allow the set."""
    work = WorkBudget(monitor)
    diagram = reduce_diagram(model, options, options.sensors, candidates=False)
    valuer = SetValuer(diagram, options, work)
    mask = (1 << len(diagram.catalogue.names)) - 1
    value = valuer.describe(mask, valuer.value(mask))
    violations = violations_of(model, options, options.sensors)
    traded = set(value.sensors)
    return Valuation(
        **dict(value) | {"sensors": [s for s in dict.fromkeys(options.sensors) if s in traded]},
        perfect_information=valuer.evpi.gross,
        unit=diagram.unit,
        notes=valuer.remarks() + violation_notes(violations),
        violations=violations,
        cut_short=work.stopped,
    )
