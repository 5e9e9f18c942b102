"""The problem that a sequential plan solves: which sensors to buy, when, and what is then decided.

A plan runs through one or more phases of buying, with early decisions between them. After the last
phase come the final decisions. Planners and simulations share this one description.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from activefusion_solver.decision.remaining import (
    DecisionGroup,
    RemainingDecisions,
    remaining_decisions,
)
from activefusion_solver.decision.timeline import reading_names
from activefusion_solver.effort import WorkBudget
from activefusion_solver.model.diagram import Model
from activefusion_solver.model.network import Network, Scope
from activefusion_solver.plans.phases import Phase, buying_times
from activefusion_solver.search.catalogue import SensorCatalogue
from activefusion_solver.search.set_search import SetSearch
from activefusion_solver.search.sets import SensorIndex, SensorSet, members, numbered, set_of
from activefusion_solver.selection.schema import LimitOptions
from activefusion_solver.value.diagram_valuer import DiagramValuer
from activefusion_solver.value.kinds import diagram_valuer
from activefusion_solver.value.reduction import ReducedDiagram, reduce_diagram


class Subproblem(NamedTuple):
    """Decisions, and the sensors that bear on them and on no others."""

    decisions: frozenset[int]
    sensors: SensorSet
    """The set includes what is seen anyway, numbered after the catalogue's sensors."""


@dataclass(frozen=True)
class PlanningProblem:
    """A diagram and its catalogue, with the parts that planning needs worked out on demand."""

    options: LimitOptions
    valuer: DiagramValuer
    catalogue: SensorCatalogue
    subproblem: Subproblem | None = None
    """If set, only these decisions and their sensors are planned for."""

    @property
    def diagram(self) -> ReducedDiagram:
        return self.valuer.diagram

    @property
    def network(self) -> Network:
        return self.diagram.timeline.network

    @property
    def work(self) -> WorkBudget:
        return self.valuer.work

    @cached_property
    def search(self) -> SetSearch:
        """The search for the best fixed set, done in half of the time at most."""
        return SetSearch(self.valuer, self.catalogue, 1).run(share=0.5).note_proof_tolerance()

    @property
    def best_set(self) -> SensorSet:
        """The best set that is chosen in advance, which every plan must match or beat."""
        return self.search.ranking[0][0]

    @cached_property
    def final_decisions(self) -> RemainingDecisions:
        """The decisions after the last phase; without any, the naming of the target's state."""
        diagram, timeline = self.diagram, self.diagram.timeline
        if diagram.problems and not diagram.problems[0].moves:
            part, options = DecisionGroup(diagram.problems[0].groups.hypothesis, ()), self.options
            bits = options.objective == "information"
            return RemainingDecisions(
                self.network, timeline.findings, (part,), options.stakes or 1.0, bits
            )
        whole = remaining_decisions(
            self.network, timeline.findings, timeline.stages[self._times[-1] :]
        )
        if self.subproblem is None:
            return whole
        decisions = self.subproblem.decisions
        return replace(whole, parts=tuple(p for p in whole.parts if decisions & set(p.events)))

    @cached_property
    def phases(self) -> list[Phase]:
        """The occasions for buying, in order of time. Usually there is just one."""
        times, everything = self.diagram.times, self.catalogue.everything
        if len(self._times) == 1:
            return [Phase(self._history_at(self._times[0]), everything, self._times[0])]
        return [
            Phase(self._history_at(t), set_of(s for s, own in numbered(times) if own == t), t)
            for t in self._times
        ]

    @property
    def history(self) -> Scope:
        """What is seen anyway, or decided, before the last phase, in order of time."""
        return self.phases[-1].history

    @property
    def reads_first(self) -> bool:
        """Tell whether every sensor can be planned for as if it preceded all decisions."""
        return self._times == [0]

    @cached_property
    def _times(self) -> list[int]:
        return buying_times(self.diagram, self.catalogue)

    def _history_at(self, time: int) -> Scope:
        """Return what is seen anyway, or decided, before the stage of that number."""
        diagram = self.diagram
        if self.final_decisions.stakes is not None:
            return diagram.readings[len(self.catalogue.names) :]
        events = diagram.timeline.events_before(time)
        if self.subproblem is None:
            return events
        own = {diagram.reading_names(sensor)[0] for sensor in members(self.subproblem.sensors)}
        return tuple(v for v in events if reading_names(diagram.model, self.network, v)[0] in own)

    def variables(self, sensors: SensorSet) -> Scope:
        """Return all that is known once `sensors` are read."""
        return (*self.history, *(self.diagram.readings[sensor] for sensor in members(sensors)))

    def prerequisites_first(self, sensors: SensorSet) -> list[SensorIndex]:
        """List a set so that prerequisites come first."""
        return sorted(members(sensors), key=lambda sensor: self.catalogue.needs[sensor].bit_count())


def planning_problem(model: Model, options: LimitOptions, work: WorkBudget) -> PlanningProblem:
    """Return the problem of planning for a model under the limits of `options`."""
    diagram = reduce_diagram(model, options)
    catalogue = diagram.catalogue.limited(options.budget, options.max_size)
    return PlanningProblem(options, diagram_valuer(diagram, options, work), catalogue)
