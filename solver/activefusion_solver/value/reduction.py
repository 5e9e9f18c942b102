"""Reduce a diagram and the options to a `ReducedDiagram`: all that evaluators and searches are given."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from activefusion_solver.decision.clusters import (
    MAX_HYPOTHESIS_STATES,
    DecisionCluster,
    decision_clusters,
    payoff_table,
)
from activefusion_solver.decision.payoff import (
    DecisionSequence,
    Diagnosis,
    MutualInformation,
    Payoff,
    SingleDecision,
)
from activefusion_solver.decision.pricing import build_catalogue
from activefusion_solver.decision.purchases import refuse_paying_twice
from activefusion_solver.decision.timeline import (
    Timeline,
    build_timeline,
    reading_names,
    with_readings,
)
from activefusion_solver.errors import InputError, quoted
from activefusion_solver.model.diagram import Model
from activefusion_solver.model.document import Sensor
from activefusion_solver.model.network import Scope
from activefusion_solver.model.tables import Array
from activefusion_solver.search.catalogue import SensorCatalogue
from activefusion_solver.search.schema import Unit
from activefusion_solver.search.sets import members, set_of
from activefusion_solver.value.framing import (
    position_of,
    priced_sensors,
    refuse_late_sensors,
    target_of,
)
from activefusion_solver.value.groups import SensorGroups
from activefusion_solver.value.schema import ProblemOptions

_ROUNDING = 1e-14
"""Options whose payoffs differ by this share are equal but for the order of their sums."""
_MOST_STATES_IN_A_MATRIX = 4
"""Naming one of so few states is quickest as a plain choice, which has the fast paths."""


@dataclass(frozen=True)
class DecisionProblem:
    """A hypothesis and what knowing it is worth. The values of several questions add up."""

    groups: SensorGroups
    payoff: Payoff
    seen: int
    """The readings that are known anyway. They are numbered after the market's sensors."""
    moves: tuple[Scope, ...] = ()
    """The cluster's decisions and later observations; none if the question is about a target."""
    utilities: Array | None = None
    """The payoff table [θ, *moves] of those decisions."""

    @cached_property
    def evpi(self) -> float:
        """The value of knowing θ over knowing nothing, not even what is seen anyway."""
        regret = self.payoff.regret
        if self.utilities is not None:
            sizes = np.abs(self.utilities).reshape(len(regret), -1).max(axis=1)
            if (regret <= _ROUNDING * sizes).all():
                return 0.0
        return float(self.groups.prior @ regret)


@dataclass(frozen=True)
class ReducedDiagram:
    model: Model
    catalogue: SensorCatalogue
    timeline: Timeline
    times: tuple[int, ...]
    """For each of the market's sensors, the number of the stage that its reading precedes."""
    occasions: tuple[int, ...]
    """Every stage before which the model has a sensor to read, whether or not it is traded here."""
    readings: Scope
    """The variable that each sensor reports: first the market's, then what is seen anyway."""
    problems: tuple[DecisionProblem, ...] | None
    """None if no payoff table can stand for the diagram; each set then needs a full solve."""
    unit: Unit
    notes: tuple[str, ...]

    def reading_names(self, sensor: int) -> tuple[str, Sequence[str]]:
        """Return a sensor's id and the names of its outcomes."""
        return reading_names(self.model, self.timeline.network, self.readings[sensor])

    def reading(self, mask: int, timeline: Timeline | None = None) -> Timeline:
        """Return the timeline in which each sensor of `mask` is read at its own time."""
        timeline, sensors = timeline or self.timeline, members(mask)
        for time in sorted({self.times[sensor] for sensor in sensors}):
            readings = [self.readings[s] for s in sensors if self.times[s] == time]
            timeline = timeline.observing(readings, time)
        return timeline


def reduce_diagram(
    model: Model,
    options: ProblemOptions,
    picked: Sequence[str] = (),
    *,
    candidates: bool = True,
    bought: Collection[str] = (),
) -> ReducedDiagram:
    """Build the problem over the nodes `picked` by hand and, if asked, all candidate sensors.

    A sensor whose finding is entered is off sale, unless it is among those just `bought`.
    """
    sensors = priced_sensors(model, options.costs)
    installed = {v: s.dropout for v, s in sensors.items() if s.status == "installed"}
    timeline = build_timeline(model, options.evidence, sensors, installed)
    target = target_of(model, options, timeline)
    position = position_of(model, options.before, timeline)
    about_belief = target is not None or options.objective == "information"

    known = {v for v in timeline.findings if model.ids[v] not in bought}
    in_hand = known.union(installed)
    offered = {v for v, sensor in sensors.items() if sensor.status != "excluded"} - in_hand
    by_hand = {model.chance_variable(name, "read as a sensor") for name in picked}
    wanted = (by_hand | offered if candidates else by_hand) - in_hand
    unmarked = Sensor(status="excluded")
    traded = {v: sensors.get(v, unmarked) for v in sorted(wanted)}
    # A belief is valued before any decision, so there an arc gives a sensor no time of its own.
    own_times = {} if about_belief else timeline.times
    time_of = {v: own_times.get(v, position) for v in offered | wanted}
    untimed = [v for v in [*traded, *timeline.unheeded] if v not in own_times]
    refuse_late_sensors(model, timeline, position, untimed)
    refuse_paying_twice(model, timeline, traded)
    priced = options.stakes is not None or not about_belief
    catalogue = build_catalogue(
        model.document,
        {model.ids[v]: sensor for v, sensor in traded.items()},
        [model.ids[v] for v in installed],
        [model.ids[v] for v in sorted(known)],
        priced=priced,
    )

    clusters = _clusters(timeline, target, options.objective == "information")
    times, occasions = tuple(time_of[v] for v in traded), set(time_of.values())
    late = [variable for variable, time in time_of.items() if time]
    tabular = (
        position == 0
        and all(cluster.is_tabular(timeline.network.cards, occasions) for cluster in clusters)
        and (not late or timeline.influenced(timeline.decisions).isdisjoint(late))
    )
    if about_belief and not tabular:
        raise _no_information_hypothesis(position)
    seen = list(dict.fromkeys(v for cluster in clusters for v in cluster.seen)) if tabular else []
    dropouts = [(v, sensor.dropout) for v, sensor in traded.items()] + [(v, 0.0) for v in seen]
    timeline, readings = _leaf_readings(timeline, dropouts, clusters)
    bit_of = {variable: len(traded) + offset for offset, variable in enumerate(seen)}
    problems = (
        tuple(_question(timeline, own, readings, times, bit_of, options) for own in clusters)
        if tabular
        else None
    )
    unit: Unit = "bits" if options.objective == "information" else "probability"
    notes = () if about_belief else timeline.notes
    if entered := [model.ids[v] for v in sorted(known) if v in by_hand or v in sensors]:
        notes += (f"A finding is entered for {quoted(entered)}, so that reading is not for sale.",)
    return ReducedDiagram(
        model=model,
        catalogue=catalogue,
        timeline=timeline,
        times=times,
        occasions=tuple(sorted(occasions or [position])),
        readings=readings,
        problems=problems,
        unit="utility" if priced else unit,
        notes=notes,
    )


def _clusters(timeline: Timeline, target: int | None, information: bool) -> list[DecisionCluster]:
    if target is not None:
        hypothesis = {target} - timeline.findings.keys()
    elif information:
        hypothesis = {v for cluster in decision_clusters(timeline) for v in cluster.hypothesis}
    else:
        return decision_clusters(timeline)
    seen = timeline.stages[0].observed if timeline.stages else timeline.unheeded
    return [DecisionCluster(seen, (), tuple(sorted(hypothesis)), frozenset())]


def _no_information_hypothesis(position: int) -> InputError:
    if position:
        message = "Information is valued before the first open decision. Fix the earlier ones."
    else:
        message = f"The hypothesis has over {MAX_HYPOTHESIS_STATES:,} states. Name one target node."
    return InputError("bad_objective", message)


def _leaf_readings(
    timeline: Timeline, dropouts: Sequence[tuple[int, float]], clusters: Sequence[DecisionCluster]
) -> tuple[Timeline, Scope]:
    """Give each sensor a childless variable of its own, adding one where the node will not do."""
    network = timeline.network
    taken = {v for cluster in clusters for v in cluster.hypothesis} | timeline.findings.keys()
    readings, added = [], list[tuple[int, float]]()
    for variable, dropout in dropouts:
        if dropout or variable in taken or network.effects[variable]:
            readings.append(len(network.cards) + len(added))
            added.append((variable, dropout))
        else:
            readings.append(variable)
            taken.add(variable)
    return replace(timeline, network=with_readings(network, added)[0]), tuple(readings)


def _question(
    timeline: Timeline,
    cluster: DecisionCluster,
    readings: Scope,
    times: Sequence[int],
    bit_of: Mapping[int, int],
    options: ProblemOptions,
) -> DecisionProblem:
    too_late = set_of(sensor for sensor, time in enumerate(times) if time > cluster.span.start)
    groups = SensorGroups(
        timeline.network, timeline.findings, cluster.hypothesis, readings, too_late
    )
    seen = set_of(bit_of[variable] for variable in cluster.seen)
    prior, stakes = groups.prior, options.stakes or 1.0
    if cluster.moves:
        utilities = payoff_table(timeline, cluster)[groups.support]
        kind = SingleDecision if utilities.ndim == 2 else DecisionSequence
        return DecisionProblem(groups, kind(prior, utilities), seen, cluster.moves, utilities)
    if options.objective == "information":
        return DecisionProblem(groups, MutualInformation(prior, stakes), seen)
    if len(prior) > _MOST_STATES_IN_A_MATRIX:
        return DecisionProblem(groups, Diagnosis(prior, stakes), seen)
    return DecisionProblem(groups, SingleDecision(prior, stakes * np.eye(len(prior))), seen)
