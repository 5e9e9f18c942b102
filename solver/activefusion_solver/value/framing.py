"""Read the options against the model: which sensors, about what, and before which decision."""

from collections.abc import Mapping, Sequence

from activefusion_solver.decision.pricing import build_catalogue
from activefusion_solver.decision.timeline import Timeline, reading_names, sensors_of
from activefusion_solver.errors import InputError, did_you_mean, quoted
from activefusion_solver.model.diagram import Model
from activefusion_solver.model.document import Sensor
from activefusion_solver.value.schema import ProblemOptions, SpendingOptions


def violations_of(model: Model, options: SpendingOptions, picked: Sequence[str]) -> list[str]:
    """Return a clause for each constraint or limit that a set picked by hand breaks."""
    sensors = {model.ids[v]: sensor for v, sensor in priced_sensors(model, options.costs).items()}
    installed = {name for name, sensor in sensors.items() if sensor.status == "installed"}
    traded = {n: s for n, s in sensors.items() if n not in installed and n not in options.evidence}
    catalogue = build_catalogue(model.document, traded, installed, options.evidence, priced=True)
    return catalogue.within(options.budget, options.max_size).objections(catalogue.mask(picked))


def violation_notes(violations: Sequence[str]) -> list[str]:
    if not violations:
        return []
    return [f"The model's constraints do not allow this set: {'; '.join(violations[:5])}."]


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


def target_of(model: Model, options: ProblemOptions, timeline: Timeline) -> int | None:
    """Return the variable that the value is about; none if it is about the model's decisions."""
    decides = bool(timeline.stages and model.network.utilities)
    if decides and options.objective == "decision":
        if options.target is None and options.stakes is None:
            return None
        message = (
            "This model has its own decision and payoffs, so leave out target and stakes; "
            "or set the objective to information, to value bits about a target."
        )
        raise InputError("target_with_decision", message)
    name = options.target
    if name is None and not decides:
        name = next(iter(model.document.targets), None)
        if name is None:
            raise InputError("nothing_to_decide", _nothing_to_decide(model, timeline))
    if name is None:
        return None
    target = model.chance_variable(name, "the target")
    if target in timeline.influenced(timeline.decisions):
        message = f"The target '{name}' depends on an open decision. Fix that in the evidence."
        raise InputError("target_after_decision", message, name)
    return target


def _nothing_to_decide(model: Model, timeline: Timeline) -> str:
    if timeline.stages:
        return "The model has no utility node, so information has no value. Add one with payoffs."
    if model.network.decisions:
        return "The evidence fixes every decision. Leave one open, or name a target node."
    return "The model has no decision. Name a target node to diagnose, or add a decision."


def position_of(model: Model, before: str | None, timeline: Timeline) -> int:
    """Return the number of the stage that the readings precede."""
    names = [model.ids[decision] for decision in timeline.decisions]
    if before is None:
        return 0
    if before in names:
        return names.index(before)
    advice = f" Choose from {quoted(names)}." if names else " Leave 'before' out."
    message = f"'{before}' is not an open decision.{did_you_mean(before, names) or advice}"
    raise InputError("not_an_open_decision", message, before)


def refuse_late_sensors(
    model: Model, timeline: Timeline, position: int, sensors: Sequence[int]
) -> None:
    """Refuse a sensor that a decision it is to inform can change."""
    for decision in reversed(timeline.decisions[position:]):
        influenced = timeline.influenced([decision])
        if late := [
            reading_names(model, timeline.network, v)[0] for v in sensors if v in influenced
        ]:
            following = timeline.decisions[timeline.decisions.index(decision) + 1 :]
            advice = "Exclude the sensor, or remove that decision's arc into it."
            if following:
                advice = (
                    "Draw an arc from it into the decision that it informs, such as "
                    f"'{model.ids[following[0]]}', or name that decision in 'before'."
                )
            message = (
                f"{quoted(late)} cannot be read before '{model.ids[decision]}', because that "
                f"decision affects the reading. {advice}"
            )
            raise InputError("sensor_after_decision", message, late[0])
