"""Value sets where the payoff is a sum of small terms: many faults behind one decision.

A set with few combinations of readings is valued exactly, by going through them all. For a larger
one the readings are drawn, and the posteriors of each draw are still exact.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np

from activefusion_solver import effort
from activefusion_solver.effort import WorkBudget
from activefusion_solver.errors import InputError, StoppedError
from activefusion_solver.inference.posteriors import joint
from activefusion_solver.inference.product import aligned
from activefusion_solver.memo import Memo
from activefusion_solver.model.network import Factor, Scope
from activefusion_solver.search.catalogue import SensorCatalogue
from activefusion_solver.search.sets import NO_SENSORS, SensorIndex, SensorSet, members
from activefusion_solver.search.valuer import CommonSample, Estimate, Hints
from activefusion_solver.value.additive.direct_readings import buy_direct_readings, simple_decisions
from activefusion_solver.value.additive.problem import (
    AdditiveProblem,
    AdvantageTerm,
    case_numbers,
    outcomes,
)
from activefusion_solver.value.additive.reduction import AdditiveDiagram
from activefusion_solver.value.additive.sample import PosteriorSample
from activefusion_solver.value.diagram_valuer import DiagramValuer
from activefusion_solver.value.importance_sampling import REPLICATES
from activefusion_solver.value.narrowing import narrowed
from activefusion_solver.value.reduction import ReducedDiagram
from activefusion_solver.value.sampled import margin
from activefusion_solver.value.schema import ProblemOptions

_LARGEST_EXACT_EVPI = 2**22
"""In joint states times actions."""
_STATES_DRAWN_FOR_EVPI = 2**23
_EVPI_STREAM = 13
_MANY_DECISIONS = 100


class AdditiveValuer(DiagramValuer):
    """Gives `exact` values where they are affordable, and `sampled` ones; or only one kind."""

    sample: CommonSample

    def __init__(
        self,
        diagram: ReducedDiagram,
        options: ProblemOptions,
        work: WorkBudget,
        *,
        exact: bool = True,
        sampled: bool = True,
    ) -> None:
        super().__init__(diagram, options, work, exact=exact, sampled=sampled)
        self.additive = AdditiveDiagram(diagram, work)
        self.posterior_sample = PosteriorSample(self.additive, options.seed, work)
        self.sample = self._common_sample()
        self._exact_gains = Memo[tuple[AdditiveProblem, SensorSet], float](
            lambda key: key[0].exact_gain(key[1])
        )
        self._efforts = Memo[tuple[AdditiveProblem, SensorSet], float](
            lambda key: key[0].effort_of_exact_gain(key[1])
        )

    @cached_property
    def scale(self) -> float:
        """The EVPI if nothing were seen anyway."""
        return self._clairvoyance.gross

    def evsi(self, sensors: SensorSet) -> float:
        keys, gains = list(self._reading(sensors)), self._exact_gains
        self.work.spent += effort.KEPT_VALUE * len(keys)
        if self._effort_of_exact_gains(keys) > effort.LONGEST:
            message = (
                "Valuing these sensors exactly would take over a quarter of an hour. "
                "Value fewer sensors, or use the method auto or sampled."
            )
            raise InputError("too_dense", message)
        return self._without_rounding(sum(gains[key] - gains[key[0], NO_SENSORS] for key in keys))

    def effort_of(self, sensors: SensorSet) -> float:
        return self._effort_of_exact_gains(self._reading(sensors)) if self._is_exact else math.inf

    def perfect_information(self) -> Estimate:
        whole = self._clairvoyance
        try:
            seen = self._gain_from_what_is_seen()
        except StoppedError:
            self.notes.append("Perfect information was not solved in time; it is an upper bound.")
            return whole
        gross, width = self._without_rounding(whole.gross - seen.gross), whole.margin + seen.margin
        if width:
            self.notes.append("Perfect information is estimated by sampling.")
        return Estimate(gross, width, "sampled" if width else "exact")

    def gains(self, base: SensorSet, sensors: Sequence[SensorIndex]) -> Sequence[float]:
        return self.posterior_sample.gains(base, sensors)

    def steering_value(self, sensors: SensorSet) -> Estimate:
        return self.quick_value(sensors, effort.IN_A_PROOF)

    def sampled_values(self, sets: Sequence[SensorSet], stream: int) -> list[Estimate]:
        rounds = self.posterior_sample.rounds(sets, stream)
        return narrowed(self, rounds, self.tolerance * self.evpi.gross)

    def separate_parts(self) -> Sequence[SensorSet]:
        return [problem.relevant for problem in self.additive.problems]

    def hints(self, free: SensorSet) -> Hints:
        """A sensor has promise if it moves the expected payoffs, even too little to act on."""
        promise = dict.fromkeys(members(free), 0.0)
        for problem in self.additive.problems:
            for sensor in members(free & problem.relevant):
                reading = problem.readings[sensor]
                log_chances, advantages, _ = problem.group_of[reading].tables[(reading,)]
                chances = np.exp(log_chances)
                shifts = advantages - (advantages @ chances)[..., None]
                promise[sensor] = float((shifts**2 @ chances).sum())
        return Hints(promise)

    def first_sets(self, catalogue: SensorCatalogue) -> Iterator[tuple[SensorSet, Estimate]]:
        """Among many decisions even the first draws take seconds, so begin without any."""
        if len(self.diagram.clusters) < _MANY_DECISIONS or not self.reports_samples:
            return
        additive, network = self.additive, self.diagram.timeline.network
        chosen, least = buy_direct_readings(
            simple_decisions(additive), additive.sensor_of, network, catalogue, self.work
        )
        if chosen != catalogue.required:
            unknown = max(self.evpi.gross + self.evpi.margin - least, 0.0)
            yield chosen, Estimate(least, unknown, "sampled", only_above=unknown)

    def _common_sample(self) -> CommonSample:
        return self.posterior_sample

    def _reading(self, sensors: SensorSet) -> Iterator[tuple[AdditiveProblem, SensorSet]]:
        """Yield the problems that a set bears on, each with its own part of the set."""
        problems = dict.fromkeys(self._problem_of.get(sensor) for sensor in members(sensors))
        return ((problem, sensors & problem.relevant) for problem in problems if problem)

    @cached_property
    def _problem_of(self) -> dict[SensorIndex, AdditiveProblem]:
        return {sensor: own for own in self.additive.problems for sensor in members(own.relevant)}

    def _effort_of_exact_gains(self, keys: Iterable[tuple[AdditiveProblem, SensorSet]]) -> float:
        # A dear value counts in full even if it is kept, since its subsets are asked for next.
        needed = ((self._efforts[key], key in self._exact_gains) for key in keys)
        return sum(
            effort.KEPT_VALUE if kept and own <= effort.CHEAP else own for own, kept in needed
        )

    def _gain_from_what_is_seen(self) -> Estimate:
        keys = [(problem, NO_SENSORS) for problem in self.additive.problems]
        spare = min(effort.AFFORDABLE, self.work.allowance(effort.SHARE_FOR_A_SIDE_FIGURE))
        if self._effort_of_exact_gains(keys) <= max(spare, effort.QUICK):
            return Estimate(sum(self._exact_gains[key] for key in keys))
        return self._sampled_gain_from_what_is_seen()

    def _sampled_gain_from_what_is_seen(self) -> Estimate:
        rounds = self.posterior_sample.rounds([NO_SENSORS], _EVPI_STREAM, beyond_seen=False)
        return narrowed(self, rounds, self.tolerance * self.scale / 2)[0]

    @cached_property
    def _clairvoyance(self) -> Estimate:
        """The gain from knowing every term's hypothesis, over knowing nothing at all."""
        network, findings = self.diagram.timeline.network, self.diagram.timeline.findings
        known, large = 0.0, []
        try:
            for problem in self.additive.problems:
                by_cluster: dict[int, list[AdvantageTerm]] = {}
                for term in problem.terms:
                    by_cluster.setdefault(term.choice, []).append(term)
                for terms in by_cluster.values():
                    scope = tuple(sorted({v for term in terms for v in term.hypothesis}))
                    if len(terms) == 1:
                        known += terms[0].prior @ terms[0].advantages.max(axis=0)
                    elif outcomes(network.cards, scope) * problem.shape[1] <= _LARGEST_EXACT_EVPI:
                        chances = joint(network, scope, findings)
                        known += np.vdot(chances, self._informed_gains(terms, scope))
                    else:
                        large.append(terms)
            return self._with_drawn_gains(float(known), large) if large else Estimate(float(known))
        except StoppedError:
            self.notes.append("Perfect information was not solved in time; it is an upper bound.")
            return Estimate(self.additive.total_stake)

    def _informed_gains(self, terms: Sequence[AdvantageTerm], scope: Scope) -> np.ndarray:
        """Return the best action's advantage in each joint state of `scope`."""
        cards, best = self.diagram.timeline.network.cards, np.zeros(())
        for action in range(len(terms[0].advantages)):
            total = np.zeros(())
            for term in terms:
                table = term.advantages[action].reshape([cards[v] for v in term.hypothesis])
                total = total + aligned(Factor(term.hypothesis, table), scope)
            best = np.maximum(best, total)
        return best

    def _with_drawn_gains(self, known: float, clusters: Sequence[list[AdvantageTerm]]) -> Estimate:
        sampler, cards = self.additive.sampler, self.diagram.timeline.network.cards
        rng, size = (
            np.random.default_rng([self.options.seed, _EVPI_STREAM]),
            self.posterior_sample.size,
        )
        affordable = self.work.allowance(effort.SHARE_FOR_A_SIDE_FIGURE) / effort.DRAWN_STATE
        batches = max(1, int(min(_STATES_DRAWN_FOR_EVPI, affordable) // (size * sampler.width)))
        gains = np.zeros(size)
        for _ in range(batches):
            drawn = sampler.draws(size, rng)
            weights = 1 / (batches * sampler.density(drawn, size))
            for terms in clusters:
                advantages = np.zeros((len(terms[0].advantages), size))
                for term in terms:
                    states = case_numbers(cards, term.hypothesis, drawn, size)
                    advantages += term.advantages.take(states, axis=1)
                gains += weights * advantages.max(axis=0)
        replicates = gains.reshape(REPLICATES, -1).mean(axis=1)
        width = margin(replicates, self.additive.largest_draw, batches * size)
        return Estimate(known + float(replicates.mean()), width, "sampled")
