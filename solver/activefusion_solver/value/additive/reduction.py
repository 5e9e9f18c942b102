"""Split a diagram whose payoffs are sums of small terms into `AdditiveProblem`s, with a sampler.

Where a term's stakes lie in rare states, half of all draws are spent on such states, in proportion
to prior × stake. As in `decision.importance`, a rare fault with a huge loss is then not missed.
"""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from operator import or_

import numpy as np

from activefusion_solver.decision.clusters import DecisionCluster
from activefusion_solver.decision.terms import PayoffTerm, payoff_terms
from activefusion_solver.effort import WorkBudget
from activefusion_solver.graph import components, reachable
from activefusion_solver.inference.joint_draws import JointSampler
from activefusion_solver.inference.subnetwork import subnetworks
from activefusion_solver.model.network import Factor, Scope
from activefusion_solver.model.tables import Array
from activefusion_solver.search.sets import (
    NO_SENSORS,
    SensorIndex,
    SensorSet,
    numbered,
    only,
    union,
)
from activefusion_solver.value.additive.problem import (
    AdditiveProblem,
    AdvantageTerm,
    Audience,
    TermGroup,
)
from activefusion_solver.value.reduction import ReducedDiagram

_RARE = 20
"""A stake is rare if its mean square is this many times its squared mean: a chance of 5% or so."""
_MOST_ANCESTORS_BOOSTED = 10_000
"""Each boost needs an elimination over its ancestors. The rarest stakes come first."""


class AdditiveDiagram:
    def __init__(self, diagram: ReducedDiagram, work: WorkBudget) -> None:
        self._diagram, self._work = diagram, work
        self._network, self._findings = diagram.timeline.network, diagram.timeline.findings
        self._terms: list[PayoffTerm] = []
        self._owners: list[int] = []
        for number, cluster in enumerate(diagram.clusters):
            if not diagram.is_in_time_for(cluster):
                continue
            work.check()
            own = payoff_terms(diagram.timeline, cluster)
            self._terms += own
            self._owners += [number] * len(own)
        self._observable = {*diagram.readings, *(v for own in diagram.clusters for v in own.seen)}
        scopes = [term.hypothesis for term in self._terms]
        self._drawn = self._observable.union(*scopes)
        self.width = max(len(self._drawn), 1)
        """About how many variables a draw holds."""
        self._subnetworks = subnetworks(
            self._network, self._findings, scopes, self._observable, work
        )
        self._log_evidence, priors = [], dict[int, Array]()
        for positions, subnetwork in self._subnetworks:
            (found,) = subnetwork.posteriors((), np.zeros((0, 1), np.intp))
            self._log_evidence.append(float(found.log_chances[0]))
            priors.update(zip(positions, (table[:, 0] for table in found.tables), strict=True))
        self._priors = [priors[position] for position in range(len(scopes))]
        self._advantages = self._over_status_quo()
        self._stakes = [
            (table - (table @ prior)[:, None]).max(axis=0) * (prior > 0)
            for table, prior in zip(self._advantages, self._priors, strict=True)
        ]
        """By term and θ: how far any action does better than was expected of it."""
        self.total_stake = sum(map(self._mean_stake, range(len(scopes))))
        """It is at least the EVPI."""
        self._boosted = self._rare_terms()
        self.sensor_of = {diagram.readings[sensor]: sensor for sensor, _ in numbered(diagram.times)}
        """The sensor that each reading for sale belongs to."""
        linked = components([[self._owners[p] for p in own] for own, _ in self._subnetworks])
        self.problems = [self._problem(parts) for parts in linked]

    @cached_property
    def sampler(self) -> JointSampler:
        cards, boosts, shares = self._network.cards, [], []
        for position in self._boosted:
            scope, boost = self._terms[position].hypothesis, self._boost(position)
            boosts.append(Factor(scope, boost.reshape([cards[variable] for variable in scope])))
            shares.append(float(self._priors[position] @ boost))
        return JointSampler(self._network, self._findings, self._drawn, boosts, shares, self._work)

    @cached_property
    def largest_draw(self) -> float:
        """The most that one weighted draw can gain."""
        common = sum(s.max() for p, s in enumerate(self._stakes) if p not in self._boosted)
        return float(common + self._boosted_stake) * (2 if self._boosted else 1)

    @cached_property
    def _boosted_stake(self) -> float:
        return sum(map(self._mean_stake, self._boosted))

    def _mean_stake(self, position: int) -> float:
        return float(self._priors[position] @ self._stakes[position])

    def _boost(self, position: int) -> Array:
        stakes = self._stakes[position]
        return stakes / (2 * self._boosted_stake) if position in self._boosted else 0 * stakes

    def _over_status_quo(self) -> list[Array]:
        expected: dict[int, Array] = {}
        for owner, term, prior in zip(self._owners, self._terms, self._priors, strict=True):
            expected[owner] = expected.get(owner, 0) + prior @ term.table
        return [
            term.table.T - term.table[:, expected[owner].argmax()]
            for owner, term in zip(self._owners, self._terms, strict=True)
        ]

    def _rare_terms(self) -> dict[int, None]:
        rarities = {
            position: self._priors[position] @ (stakes / mean) ** 2
            for position, stakes in enumerate(self._stakes)
            if (mean := self._mean_stake(position)) > 0
        }
        found, room = dict[int, None](), _MOST_ANCESTORS_BOOSTED
        for position in sorted(rarities, key=rarities.__getitem__, reverse=True):
            if rarities[position] < _RARE or room < 0:
                break
            found[position] = None
            scope = self._terms[position].hypothesis
            room -= len(reachable(self._network.causes, [*scope, *self._findings]))
        return found

    def _problem(self, parts: Sequence[int]) -> AdditiveProblem:
        self._work.check()
        diagram, cards = self._diagram, self._network.cards
        positions = [position for part in parts for position in self._subnetworks[part][0]]
        owners = sorted({self._owners[position] for position in positions})
        choice_of = {owner: choice for choice, owner in enumerate(owners)}
        actions = max(len(self._advantages[position]) for position in positions)

        def term(position: int) -> AdvantageTerm:
            table = self._advantages[position]
            return AdvantageTerm(
                choice_of[self._owners[position]],
                self._terms[position].hypothesis,
                self._priors[position],
                np.vstack([table, np.zeros((actions - len(table), table.shape[1]))]),
                self._boost(position),
            )

        groups = []
        for part in parts:
            own, subnetwork = self._subnetworks[part]
            groups.append(TermGroup(subnetwork, [*map(term, own)], cards, self._log_evidence[part]))
        variables = set[int]().union(*(group.subnetwork.variables for group in groups))
        clusters = [diagram.clusters[owner] for owner in owners]
        sensors = [self.sensor_of[variable] for variable in variables & self.sensor_of.keys()]
        audiences = _audiences(diagram, clusters, variables, sensors)
        relevant = union(audience.in_time for audience in audiences)
        return AdditiveProblem(
            clusters, groups, audiences, relevant, diagram.readings, cards, self._work
        )


def _audiences(
    diagram: ReducedDiagram,
    clusters: Sequence[DecisionCluster],
    variables: set[int],
    sensors: Sequence[SensorIndex],
) -> list[Audience]:
    read_at: dict[int, SensorSet] = {}
    for sensor in sensors:
        time = diagram.times[sensor]
        read_at[time] = read_at.get(time, NO_SENSORS) | only(sensor)
    times = sorted(read_at)
    in_time = [NO_SENSORS, *accumulate((read_at[time] for time in times), or_)]
    alike: dict[tuple[Scope, int], list[int]] = {}
    for choice, cluster in enumerate(clusters):
        seen = tuple(variable for variable in cluster.seen if variable in variables)
        alike.setdefault((seen, bisect_right(times, cluster.span.start)), []).append(choice)
    return [Audience(choices, seen, in_time[past]) for (seen, past), choices in alike.items()]
