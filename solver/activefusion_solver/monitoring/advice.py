"""What to read next in a step that is under way."""

from collections.abc import Mapping
from copy import copy
from dataclasses import replace

from activefusion_solver.decision.timeline import reading_names, sensors_of
from activefusion_solver.effort import QUICK_PLAN, WorkBudget
from activefusion_solver.graph import reachable
from activefusion_solver.inference.cases import blank_cases
from activefusion_solver.model.diagram import Model
from activefusion_solver.model.document import Sensor
from activefusion_solver.model.network import Scope
from activefusion_solver.monitoring.log import evidence_in
from activefusion_solver.monitoring.schema import Advice, LiveOptions, NextReading, Readings
from activefusion_solver.plans.planner import best_plan
from activefusion_solver.plans.problem import PlanningProblem
from activefusion_solver.progress import Monitor
from activefusion_solver.search.catalogue import SensorCatalogue
from activefusion_solver.search.sets import members
from activefusion_solver.search.valuer import SetValuer
from activefusion_solver.selection.select import limited_market
from activefusion_solver.value.reduction import reduce_diagram


def advise(
    model: Model,
    options: LiveOptions,
    entries: Readings,
    open_: Scope,
    monitor: Monitor | None = None,
) -> Advice:
    """Advise on `model`, which holds the present belief, before the decisions `open_`."""
    evidence = options.evidence | evidence_in(entries)
    before = None if options.before in evidence else options.before
    options = options.model_copy(update={"evidence": evidence, "before": before})
    work = WorkBudget(monitor, options.time_limit)
    planning = _due_now(_as_it_stands(model, entries, open_), options, entries, work)
    diagram, valuer, catalogue = planning.diagram, planning.valuer, planning.catalogue
    cut = planning.search_first()
    if cut and not work.cancelled and planning.best_set == catalogue.required:
        # Loading libraries can use up a short limit, and "read nothing" would be bad advice.
        planning = replace(planning)
        cut = planning.search_first()
    best = valuer.describe(*planning.search.ranking[0], catalogue)
    prices = {
        catalogue.names[sensor]: catalogue.cost(1 << sensor)
        for sensor in members(catalogue.offered)
    }
    following, proven = _next_reading(planning, entries, best.net)
    return Advice(
        best_set=best,
        best_set_optimality=planning.search.optimality,
        next=following,
        next_optimality="proven" if proven else "unproven",
        prices=prices,
        unit=diagram.unit,
        notes=valuer.remarks(),
        cut_short=cut or work.stopped,
    )


def _due_now(
    model: Model, options: LiveOptions, entries: Readings, work: WorkBudget
) -> PlanningProblem:
    """Return the choice among the sensors whose time has come; the others wait for a decision."""
    diagram = reduce_diagram(model, options, bought=entries)
    catalogue = limited_market(diagram, options) if diagram.catalogue.names else diagram.catalogue
    catalogue = _after_buying(catalogue, catalogue.mask(entries))
    planning = PlanningProblem(options, SetValuer(diagram, options, work), catalogue)
    if planning.reads_first or not any([*diagram.times, options.before]):
        return planning
    later = [name for name, time in zip(catalogue.names, diagram.times, strict=True) if time]
    options = options.model_copy(update={"before": None})
    excluded = {model.index[name]: Sensor(status="excluded") for name in later}
    return _due_now(_with_sensors(model, excluded), options, entries, work)


def _next_reading(
    planning: PlanningProblem, entries: Readings, net: float
) -> tuple[NextReading | None, bool]:
    """Return the first reading of the best plan, and whether no other would be better."""
    catalogue, network, evpi = planning.catalogue, planning.network, planning.valuer.evpi
    for variable in planning.opening:
        name, _ = reading_names(planning.diagram.model, network, variable)
        if name not in entries:
            return NextReading(sensor=name, cost=0, net=net), True
    cheapest = min(
        (catalogue.cost(1 << sensor) for sensor in members(catalogue.offered)), default=0
    )
    if not catalogue.required and catalogue.net(evpi.gross + evpi.margin, cheapest) <= 0:
        return None, True
    planned = best_plan(planning, QUICK_PLAN)
    # Whatever else is seen anyway has been entered as missing, which is its last outcome.
    missing = {variable: network.cards[variable] - 1 for variable in planning.opening}
    _, sensors = next(planned.policy.orders(blank_cases(network, 1, missing), 0, 0))
    if not sensors:
        return None, planned.remark is None
    name, cost = catalogue.names[sensors[0]], catalogue.cost(1 << sensors[0])
    net = catalogue.net(planned.gross, planned.cost)
    return NextReading(sensor=name, cost=cost, net=net), planned.remark is None


def _as_it_stands(model: Model, entries: Readings, open_: Scope) -> Model:
    """Mark what gave no reading, and set aside the sensors that have to wait for a decision."""
    network, sensors = model.network, sensors_of(model)
    waiting = reachable(network.effects, open_)
    too_late = reachable(network.effects, open_[-1:])
    changes = {}
    for variable, sensor in sensors.items():
        if variable in (too_late if sensor.status == "installed" else waiting):
            changes[variable] = sensor.model_copy(update={"status": "excluded"})
    informing = {parent for decision in open_ for parent in network.parents[decision]}
    for variable in (model.index[name] for name, state in entries.items() if state is None):
        known = sensors.get(variable)
        if known.status == "installed" if known else variable in informing:
            changes[variable] = Sensor(status="installed", dropout=1)
    return _with_sensors(model, changes)


def _with_sensors(model: Model, sensors: Mapping[int, Sensor]) -> Model:
    nodes, changed = list(model.nodes), copy(model)
    for variable, sensor in sensors.items():
        nodes[variable] = nodes[variable].model_copy(update={"sensor": sensor})
    changed.document = model.document.model_copy(update={"nodes": nodes})
    return changed


def _after_buying(catalogue: SensorCatalogue, bought: int) -> SensorCatalogue:
    """Return the market for the rest of a step. What is required stays so, whatever was bought."""
    owed = catalogue.required & ~bought
    ruled_out = members(bought | catalogue.excluded_by(bought) & ~owed)
    return replace(
        catalogue,
        setups=tuple(setup for setup in catalogue.setups if not setup.sensors & bought),
        prerequisites=tuple(
            tuple(sensor for sensor in own if not bought >> sensor & 1)
            for own in catalogue.prerequisites
        ),
        mandatory=owed,
        barred={**catalogue.barred, **dict.fromkeys(ruled_out, "it is read, or a rival is")},
        budget=max(catalogue.spending_limit - catalogue.cost(bought), catalogue.cost(owed, bought)),
        max_size=max(catalogue.max_size - bought.bit_count(), owed.bit_count()),
    )
