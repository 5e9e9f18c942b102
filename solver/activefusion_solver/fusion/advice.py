"""What to read next in a step that is under way."""

from collections.abc import Mapping
from copy import copy
from dataclasses import replace

from activefusion_solver.fusion.cases import blank_cases
from activefusion_solver.fusion.log import evidence_in
from activefusion_solver.fusion.planner import QUICK, best_plan
from activefusion_solver.fusion.schema import Advice, LiveOptions, NextReading, Readings
from activefusion_solver.fusion.situation import Situation
from activefusion_solver.inference.timeline import reading_names, sensors_of
from activefusion_solver.model.diagram import Model
from activefusion_solver.model.document import Sensor
from activefusion_solver.model.graph import reachable
from activefusion_solver.model.network import Scope
from activefusion_solver.progress import Clock, Monitor
from activefusion_solver.selection.select import limited_market
from activefusion_solver.value.market import Market
from activefusion_solver.value.masks import members
from activefusion_solver.value.problem import reduce
from activefusion_solver.value.valuer import Valuer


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
    clock = Clock(monitor, options.time_limit)
    situation = _due_now(_as_it_stands(model, entries, open_), options, entries, clock)
    problem, valuer, market = situation.problem, situation.valuer, situation.market
    cut = situation.search_first()
    if cut and not clock.cancelled and situation.best_set == market.required:
        # Loading libraries can use up a short limit, and "read nothing" would be bad advice.
        situation = replace(situation)
        cut = situation.search_first()
    best = valuer.describe(*situation.search.ranking[0], market)
    prices = {market.names[sensor]: market.cost(1 << sensor) for sensor in members(market.offered)}
    following, proven = _next_reading(situation, entries, best.net)
    return Advice(
        best_set=best,
        best_set_optimality=situation.search.optimality,
        next=following,
        next_optimality="proven" if proven else "unproven",
        prices=prices,
        unit=problem.unit,
        notes=valuer.remarks(),
        cut_short=cut or clock.stopped,
    )


def _due_now(model: Model, options: LiveOptions, entries: Readings, clock: Clock) -> Situation:
    """Return the choice among the sensors whose time has come; the others wait for a decision."""
    problem = reduce(model, options, bought=entries)
    market = limited_market(problem, options) if problem.market.names else problem.market
    market = _after_buying(market, market.mask(entries))
    situation = Situation(options, Valuer(problem, options, clock), market)
    if situation.reads_first or not any([*problem.times, options.before]):
        return situation
    later = [name for name, time in zip(market.names, problem.times, strict=True) if time]
    options = options.model_copy(update={"before": None})
    excluded = {model.index[name]: Sensor(status="excluded") for name in later}
    return _due_now(_with_sensors(model, excluded), options, entries, clock)


def _next_reading(
    situation: Situation, entries: Readings, net: float
) -> tuple[NextReading | None, bool]:
    """Return the first reading of the best plan, and whether no other would be better."""
    market, network, perfect = situation.market, situation.network, situation.valuer.perfect
    for variable in situation.opening:
        name, _ = reading_names(situation.problem.model, network, variable)
        if name not in entries:
            return NextReading(sensor=name, cost=0, net=net), True
    cheapest = min((market.cost(1 << sensor) for sensor in members(market.offered)), default=0)
    if not market.required and market.net(perfect.gross + perfect.margin, cheapest) <= 0:
        return None, True
    planned = best_plan(situation, QUICK)
    # Whatever else is seen anyway has been entered as missing, which is its last outcome.
    missing = {variable: network.cards[variable] - 1 for variable in situation.opening}
    _, sensors = next(planned.policy.orders(blank_cases(network, 1, missing), 0, 0))
    if not sensors:
        return None, planned.remark is None
    name, cost = market.names[sensors[0]], market.cost(1 << sensors[0])
    net = market.net(planned.gross, planned.cost)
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


def _after_buying(market: Market, bought: int) -> Market:
    """Return the market for the rest of a step. What is required stays so, whatever was bought."""
    owed = market.required & ~bought
    ruled_out = members(bought | market.excluded_by(bought) & ~owed)
    return replace(
        market,
        setups=tuple(setup for setup in market.setups if not setup.sensors & bought),
        prerequisites=tuple(
            tuple(sensor for sensor in own if not bought >> sensor & 1)
            for own in market.prerequisites
        ),
        mandatory=owed,
        barred={**market.barred, **dict.fromkeys(ruled_out, "it is read, or a rival is")},
        budget=max(market.spending_limit - market.cost(bought), market.cost(owed, bought)),
        max_size=max(market.max_size - bought.bit_count(), owed.bit_count()),
    )
