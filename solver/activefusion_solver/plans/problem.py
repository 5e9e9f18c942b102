"""One round of sensing and deciding, as plans and simulations see it, and what a policy is."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from activefusion_solver.decision.policy import Policy, best_policy
from activefusion_solver.decision.remaining import (
    DecisionGroup,
    RemainingDecisions,
    remaining_decisions,
)
from activefusion_solver.decision.timeline import reading_names
from activefusion_solver.effort import WorkBudget
from activefusion_solver.graph import components
from activefusion_solver.inference.cases import Cases, Indices, flat_index
from activefusion_solver.model.diagram import Model
from activefusion_solver.model.network import Network, Scope
from activefusion_solver.search.catalogue import SensorCatalogue
from activefusion_solver.search.set_search import SetSearch
from activefusion_solver.search.sets import members, set_of
from activefusion_solver.search.valuer import SetValuer
from activefusion_solver.selection.schema import LimitOptions
from activefusion_solver.selection.select import limited_market
from activefusion_solver.value.common_sample import Judge
from activefusion_solver.value.reduction import ReducedDiagram, reduce_diagram


class Order(NamedTuple):
    """What some cases are to read next, in turn; nothing if they are to stop and act."""

    rows: Indices
    sensors: Sequence[int]


class Family(NamedTuple):
    """Decisions, and the sensors that bear on them and on no others."""

    decisions: frozenset[int]
    sensors: int
    """The set includes what is seen anyway, numbered after the market's sensors."""


class Phase(NamedTuple):
    """The sensors that can be bought just before one decision."""

    opening: Scope
    """What is seen anyway, or decided, before them, in order of time."""
    sensors: int
    time: int
    """The number of the stage that they precede."""


class ReadingPolicy(ABC):
    @abstractmethod
    def orders(self, cases: Cases, read: int, phase: int) -> Iterator[Order]:
        """Divide `cases`, which show a phase's opening and the sensors `read`, by what is next."""

    def decide(self, decision: int, cases: Cases, read: int) -> Indices:
        """Return each case's option of a decision that precedes the last phase."""
        raise TypeError(f"{type(self).__name__} reads before every decision.")


@dataclass(frozen=True)
class PlanningProblem:
    options: LimitOptions
    valuer: SetValuer
    catalogue: SensorCatalogue
    family: Family | None = None
    """Narrows the outlook and the opening to decisions that are planned apart from the rest."""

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
    def judge(self) -> Judge:
        return Judge(self.valuer)

    @cached_property
    def search(self) -> SetSearch:
        """The search for the best fixed set, done."""
        return SetSearch(self.judge, self.catalogue, 1).run()

    def search_first(self) -> bool:
        """Do that search in half of the time limit; tell whether it was cut.

        What follows has the other half, however far the search overran its own.
        """
        work, half = self.work, (self.options.time_limit or math.inf) / 2
        # The search rations its effort by the limit, which must not vary from run to run.
        work.time_limit = half if work.elapsed < half else work.elapsed + half
        _ = self.search
        cut, work.stopped = work.stopped, work.cancelled
        work.time_limit = work.elapsed + half if cut else work.time_limit + half
        return cut

    @property
    def best_set(self) -> int:
        return self.search.ranking[0][0]

    @cached_property
    def remaining(self) -> RemainingDecisions:
        diagram, timeline = self.diagram, self.diagram.timeline
        if diagram.problems and not (problem := diagram.problems[0]).moves:
            part, options = DecisionGroup(problem.groups.hypothesis, ()), self.options
            bits = options.objective == "information"
            return RemainingDecisions(
                self.network, timeline.findings, (part,), options.stakes or 1.0, bits
            )
        whole = remaining_decisions(
            self.network, timeline.findings, timeline.stages[self._times[-1] :]
        )
        if self.family is None:
            return whole
        decisions = self.family.decisions
        return replace(whole, parts=tuple(p for p in whole.parts if decisions & set(p.events)))

    @cached_property
    def phases(self) -> list[Phase]:
        """The occasions for buying, in order of time. Usually there is just one."""
        times, everything = self.diagram.times, (1 << len(self.catalogue.names)) - 1
        if len(self._times) == 1:
            return [Phase(self._opening_at(self._times[0]), everything, self._times[0])]
        return [
            Phase(self._opening_at(t), set_of(s for s, own in enumerate(times) if own == t), t)
            for t in self._times
        ]

    @property
    def opening(self) -> Scope:
        """What is seen anyway, or decided, before the last phase, in order of time."""
        return self.phases[-1].opening

    @property
    def reads_first(self) -> bool:
        """Tell whether every sensor can be planned for as if it preceded all decisions."""
        return self._times == [0]

    @cached_property
    def _times(self) -> list[int]:
        diagram = self.diagram
        times = sorted({diagram.times[sensor] for sensor in members(self.catalogue.offered)})
        if not any(times) or (diagram.problems is not None and self._waiting_teaches_nothing()):
            return [0] if diagram.problems is not None else times or [diagram.occasions[0]]
        return times

    def _waiting_teaches_nothing(self) -> bool:
        """Tell whether nothing that happens before a sensor's time has any bearing on it.

        So it is with separate faults, each with its own sensors and its own repair.
        """
        diagram, catalogue = self.diagram, self.catalogue
        offered = members(catalogue.offered)
        if (
            catalogue.cost(catalogue.offered) > catalogue.spending_limit
            or len(offered) > catalogue.max_size
        ):
            return False
        linked = [setup.sensors for setup in catalogue.setups]
        linked += [catalogue.needs[sensor] | catalogue.rivals[sensor] for sensor in offered]
        bonds = [[v, *causes] for v, causes in enumerate(self.network.causes)]
        bonds += [[diagram.readings[s] for s in members(own & catalogue.offered)] for own in linked]
        time_of = {diagram.readings[sensor]: diagram.times[sensor] for sensor in offered}
        first = set(diagram.timeline.events_before(0))
        for part in components(bonds):
            variables = {variable for position in part for variable in bonds[position]}
            if times := {time_of[variable] for variable in variables & time_of.keys()}:
                earlier = set(diagram.timeline.events_before(max(times))) - first
                if len(times) > 1 or variables & earlier:
                    return False
        return True

    def _opening_at(self, time: int) -> Scope:
        diagram = self.diagram
        if self.remaining.stakes is not None:
            return diagram.readings[len(self.catalogue.names) :]
        events = diagram.timeline.events_before(time)
        if self.family is None:
            return events
        own = {diagram.reading_names(sensor)[0] for sensor in members(self.family.sensors)}
        return tuple(v for v in events if reading_names(diagram.model, self.network, v)[0] in own)

    def variables(self, sensors: int) -> Scope:
        """Return all that is known once `sensors` are read."""
        return (*self.opening, *(self.diagram.readings[sensor] for sensor in members(sensors)))

    def in_turn(self, sensors: int) -> list[int]:
        """List a set so that prerequisites come first."""
        return sorted(members(sensors), key=lambda sensor: self.catalogue.needs[sensor].bit_count())


@dataclass(frozen=True)
class FixedSet(ReadingPolicy):
    """Reads a set that is chosen in advance, in the order given."""

    planning: PlanningProblem
    sensors: Sequence[int]

    def orders(self, cases: Cases, read: int, phase: int) -> Iterator[Order]:
        due = self.planning.phases[phase].sensors & ~read
        yield Order(np.arange(len(cases)), [s for s in self.sensors if due >> s & 1])

    def decide(self, decision: int, cases: Cases, read: int) -> Indices:
        (rule,) = [own for own in self._strategy.policies if own.decision == decision]
        return rule.choices.ravel()[flat_index(self.planning.network, cases, rule.observes)]

    @cached_property
    def _strategy(self) -> Policy:
        # A plan cannot do without its early decisions, so this takes no notice of the clock.
        return best_policy(self.planning.diagram.reading(set_of(self.sensors)))


def planning_problem(model: Model, options: LimitOptions, work: WorkBudget) -> PlanningProblem:
    diagram = reduce_diagram(model, options)
    return PlanningProblem(
        options, SetValuer(diagram, options, work), limited_market(diagram, options)
    )
