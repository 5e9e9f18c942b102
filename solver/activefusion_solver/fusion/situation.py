"""One round of sensing and deciding, as plans and simulations see it, and what a policy is."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from activefusion_solver.fusion.cases import Cases, Indices, flat_index
from activefusion_solver.fusion.outlook import Outlook, Part, outlook_on
from activefusion_solver.inference.strategy import Strategy, best_strategy
from activefusion_solver.inference.timeline import reading_names
from activefusion_solver.model.diagram import Model
from activefusion_solver.model.graph import components
from activefusion_solver.model.network import Network, Scope
from activefusion_solver.progress import Clock
from activefusion_solver.selection.judge import Judge
from activefusion_solver.selection.schema import LimitOptions
from activefusion_solver.selection.search import Search
from activefusion_solver.selection.select import limited_market
from activefusion_solver.value.market import Market
from activefusion_solver.value.masks import mask_of, members
from activefusion_solver.value.problem import Problem, reduce
from activefusion_solver.value.valuer import Valuer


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


class Policy(ABC):
    @abstractmethod
    def orders(self, cases: Cases, read: int, phase: int) -> Iterator[Order]:
        """Divide `cases`, which show a phase's opening and the sensors `read`, by what is next."""

    def decide(self, decision: int, cases: Cases, read: int) -> Indices:
        """Return each case's option of a decision that precedes the last phase."""
        raise TypeError(f"{type(self).__name__} reads before every decision.")


@dataclass(frozen=True)
class Situation:
    options: LimitOptions
    valuer: Valuer
    market: Market
    family: Family | None = None
    """Narrows the outlook and the opening to decisions that are planned apart from the rest."""

    @property
    def problem(self) -> Problem:
        return self.valuer.problem

    @property
    def network(self) -> Network:
        return self.problem.timeline.network

    @property
    def clock(self) -> Clock:
        return self.valuer.clock

    @cached_property
    def judge(self) -> Judge:
        return Judge(self.valuer)

    @cached_property
    def search(self) -> Search:
        """The search for the best fixed set, done."""
        return Search(self.judge, self.market, 1).run()

    def search_first(self) -> bool:
        """Do that search in half of the time limit; tell whether it was cut.

        What follows has the other half, however far the search overran its own.
        """
        clock, half = self.clock, (self.options.time_limit or math.inf) / 2
        # The search rations its effort by the limit, which must not vary from run to run.
        clock.time_limit = half if clock.elapsed < half else clock.elapsed + half
        _ = self.search
        cut, clock.stopped = clock.stopped, clock.cancelled
        clock.time_limit = clock.elapsed + half if cut else clock.time_limit + half
        return cut

    @property
    def best_set(self) -> int:
        return self.search.ranking[0][0]

    @cached_property
    def outlook(self) -> Outlook:
        problem, timeline = self.problem, self.problem.timeline
        if problem.questions and not (question := problem.questions[0]).moves:
            part, options = Part(question.groups.hypothesis, ()), self.options
            bits = options.objective == "information"
            return Outlook(self.network, timeline.findings, (part,), options.stakes or 1.0, bits)
        whole = outlook_on(self.network, timeline.findings, timeline.stages[self._times[-1] :])
        if self.family is None:
            return whole
        decisions = self.family.decisions
        return replace(whole, parts=tuple(p for p in whole.parts if decisions & set(p.events)))

    @cached_property
    def phases(self) -> list[Phase]:
        """The occasions for buying, in order of time. Usually there is just one."""
        times, everything = self.problem.times, (1 << len(self.market.names)) - 1
        if len(self._times) == 1:
            return [Phase(self._opening_at(self._times[0]), everything, self._times[0])]
        return [
            Phase(self._opening_at(t), mask_of(s for s, own in enumerate(times) if own == t), t)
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
        problem = self.problem
        times = sorted({problem.times[sensor] for sensor in members(self.market.offered)})
        if not any(times) or (problem.questions is not None and self._waiting_teaches_nothing()):
            return [0] if problem.questions is not None else times or [problem.occasions[0]]
        return times

    def _waiting_teaches_nothing(self) -> bool:
        """Tell whether nothing that happens before a sensor's time has any bearing on it.

        So it is with separate faults, each with its own sensors and its own repair.
        """
        problem, market = self.problem, self.market
        offered = members(market.offered)
        if market.cost(market.offered) > market.spending_limit or len(offered) > market.max_size:
            return False
        linked = [setup.sensors for setup in market.setups]
        linked += [market.needs[sensor] | market.rivals[sensor] for sensor in offered]
        bonds = [[v, *causes] for v, causes in enumerate(self.network.causes)]
        bonds += [[problem.readings[s] for s in members(own & market.offered)] for own in linked]
        time_of = {problem.readings[sensor]: problem.times[sensor] for sensor in offered}
        first = set(problem.timeline.events_before(0))
        for part in components(bonds):
            variables = {variable for position in part for variable in bonds[position]}
            if times := {time_of[variable] for variable in variables & time_of.keys()}:
                earlier = set(problem.timeline.events_before(max(times))) - first
                if len(times) > 1 or variables & earlier:
                    return False
        return True

    def _opening_at(self, time: int) -> Scope:
        problem = self.problem
        if self.outlook.stakes is not None:
            return problem.readings[len(self.market.names) :]
        events = problem.timeline.events_before(time)
        if self.family is None:
            return events
        own = {problem.reading_names(sensor)[0] for sensor in members(self.family.sensors)}
        return tuple(v for v in events if reading_names(problem.model, self.network, v)[0] in own)

    def variables(self, sensors: int) -> Scope:
        """Return all that is known once `sensors` are read."""
        return (*self.opening, *(self.problem.readings[sensor] for sensor in members(sensors)))

    def in_turn(self, sensors: int) -> list[int]:
        """List a set so that prerequisites come first."""
        return sorted(members(sensors), key=lambda sensor: self.market.needs[sensor].bit_count())


@dataclass(frozen=True)
class FixedSet(Policy):
    """Reads a set that is chosen in advance, in the order given."""

    situation: Situation
    sensors: Sequence[int]

    def orders(self, cases: Cases, read: int, phase: int) -> Iterator[Order]:
        due = self.situation.phases[phase].sensors & ~read
        yield Order(np.arange(len(cases)), [s for s in self.sensors if due >> s & 1])

    def decide(self, decision: int, cases: Cases, read: int) -> Indices:
        (rule,) = [own for own in self._strategy.policies if own.decision == decision]
        return rule.choices.ravel()[flat_index(self.situation.network, cases, rule.observes)]

    @cached_property
    def _strategy(self) -> Strategy:
        # A plan cannot do without its early decisions, so this takes no notice of the clock.
        return best_strategy(self.situation.problem.reading(mask_of(self.sensors)))


def situation_of(model: Model, options: LimitOptions, clock: Clock) -> Situation:
    problem = reduce(model, options)
    return Situation(options, Valuer(problem, options, clock), limited_market(problem, options))
