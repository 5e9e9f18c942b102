"""`voi`: the expected value of sample information (EVSI) of one set of sensors."""

from collections.abc import Sequence

from activefusion_solver import effort
from activefusion_solver.effort import WorkBudget
from activefusion_solver.progress import Monitor
from activefusion_solver.value.kinds import valuer_for
from activefusion_solver.value.schema import Valuation, VoiOptions
from activefusion_solver.value.sensor_model import AnyModel


def voi(model: AnyModel, options: VoiOptions, monitor: Monitor | None = None) -> Valuation:
    """Value the sensors as given, whether or not the model's constraints would allow the set."""
    work = WorkBudget(monitor)
    valuer = valuer_for(model, options, work, options.sensors)
    sensors = valuer.catalogue.set_of(options.sensors)
    if not valuer.reports_samples and valuer.effort_of(sensors) > effort.LONGEST:
        valuer.evsi(sensors)  # Let it refuse the set before any time goes on the EVPI.
    evpi = valuer.evpi
    value = valuer.describe(sensors, valuer.values([sensors])[0])
    for_sale = set(value.sensors)
    as_given = [name for name in dict.fromkeys(options.sensors) if name in for_sale]
    violations = valuer.violations(options.sensors, options.budget, options.max_size)
    return Valuation(
        **dict(value) | {"sensors": as_given},
        perfect_information=evpi.gross,
        unit=valuer.catalogue.unit,
        violations=violations,
        notes=valuer.remarks() + violation_notes(violations),
        cut_short=work.stopped,
    )


def violation_notes(violations: Sequence[str]) -> list[str]:
    """Return the note, if one is needed, that a set picked by hand breaks constraints."""
    if not violations:
        return []
    return [f"The model's constraints do not allow this set: {'; '.join(violations[:5])}."]
