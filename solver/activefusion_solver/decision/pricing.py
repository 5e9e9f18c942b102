"""Build the `SensorCatalogue` from a document's sensors, set-ups and constraints.

The search knows only the catalogue, so this is the one place where a sensor's status, its
prerequisites and the exclusive lists are turned into prices and limits.
"""

from collections.abc import Collection, Iterable, Mapping

from activefusion_solver.decision.timeline import sensors_of
from activefusion_solver.errors import InputError, quoted
from activefusion_solver.model.diagram import Model
from activefusion_solver.model.document import Document, Sensor
from activefusion_solver.search.catalogue import SensorCatalogue, SharedCost
from activefusion_solver.search.schema import Unit
from activefusion_solver.search.sets import SensorSet, numbered, set_of


def priced_sensors(model: Model, costs: Mapping[str, float] | None) -> dict[int, Sensor]:
    """Apply `costs`: those nodes become candidates, and the other candidates drop out."""
    sensors = sensors_of(model)
    if costs is None:
        return sensors
    prices = {model.chance_variable(name, "a sensor"): cost for name, cost in costs.items()}
    for variable in sensors.keys() - prices.keys():
        if sensors[variable].status == "candidate":
            sensors[variable] = sensors[variable].model_copy(update={"status": "excluded"})
    for variable, cost in prices.items():
        sensors[variable] = sensors.get(variable, Sensor()).model_copy(update={"cost": cost})
    return sensors


def whole_catalogue(
    model: Model, costs: Mapping[str, float] | None = None, known: Collection[str] = ()
) -> SensorCatalogue:
    """Return the catalogue of every sensor that is neither installed nor already `known`."""
    sensors = {model.ids[v]: sensor for v, sensor in priced_sensors(model, costs).items()}
    installed = {name for name, sensor in sensors.items() if sensor.status == "installed"}
    traded = {
        name: sensors[name] for name in sensors if name not in installed and name not in known
    }
    return build_catalogue(model.document, traded, installed, known)


def build_catalogue(
    document: Document,
    traded: Mapping[str, Sensor],
    installed: Collection[str] = (),
    known: Collection[str] = (),
    unit: Unit = "utility",
) -> SensorCatalogue:
    """Number the sensors `traded` and gather the document's constraints on them.

    Sensors that are `installed`, or whose findings are `known`, meet a prerequisite and take the
    one place of an exclusive list.
    """
    number = {name: sensor for sensor, name in numbered(traded)}

    def among(names: Iterable[str]) -> SensorSet:
        return set_of(number[name] for name in names if name in number)

    barred = _barred(document, traded, installed, known)
    return SensorCatalogue(
        names=tuple(traded),
        costs=tuple(sensor.cost for sensor in traded.values()),
        setups=tuple(SharedCost(s.id, among(s.sensors), s.cost) for s in document.setups),
        prerequisites={number[name]: among(s.requires) for name, s in traded.items() if s.requires},
        exclusive=tuple(map(among, document.exclusive)),
        mandatory=among(name for name, sensor in traded.items() if sensor.status == "required"),
        barred={number[name]: reason for name, reason in barred.items()},
        unit=unit,
        priced=unit == "utility",
    )


def _barred(
    document: Document,
    traded: Mapping[str, Sensor],
    installed: Collection[str],
    known: Collection[str],
) -> dict[str, str]:
    """Return the reason why each sensor that cannot be bought cannot."""
    barred, present = {}, {*traded, *installed, *known}
    for name, sensor in traded.items():
        if sensor.status == "excluded":
            barred[name] = f"'{name}' is not a candidate"
        elif absent := [other for other in sensor.requires if other not in present]:
            barred[name] = f"'{name}' needs {quoted(absent)}, which is not on offer"
    for names in document.exclusive:
        occupants = [name for name in dict.fromkeys(names) if name in installed]
        already_read = [name for name in names if name in known]
        for name in (name for name in names if name in traded):
            if occupants:
                barred[name] = f"'{name}' is exclusive with the installed '{occupants[0]}'"
            elif already_read and traded[name].status != "required":
                rival = f"'{already_read[0]}', whose finding is entered"
                barred[name] = f"'{name}' is exclusive with {rival}"
    return barred


def refuse_installed_rivals(document: Document, installed: Collection[str]) -> None:
    """Refuse a model in which two sensors of one exclusive list are both installed."""
    for names in document.exclusive:
        if len(occupants := [name for name in dict.fromkeys(names) if name in installed]) > 1:
            message = (
                f"{quoted(occupants)} are installed, but they are exclusive. "
                "Change a status, or take one off the exclusive list."
            )
            raise InputError("constraints_clash", message, occupants[0])
