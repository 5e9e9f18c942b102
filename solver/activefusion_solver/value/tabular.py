"""One interface to the three evaluators, adding up the questions of a problem."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from activefusion_solver.effort import WorkBudget
from activefusion_solver.errors import StoppedError
from activefusion_solver.memo import Memo
from activefusion_solver.search.catalogue import SensorCatalogue
from activefusion_solver.search.schema import Method, SetValue
from activefusion_solver.value.clt import CentralLimit
from activefusion_solver.value.exact import ExactEvaluator
from activefusion_solver.value.reduction import DecisionProblem, ReducedDiagram
from activefusion_solver.value.sampled import MAX_DRAWS, margin, refine
from activefusion_solver.value.schema import ProblemOptions
from activefusion_solver.value.whole_diagram import WholeDiagram

AFFORDABLE = 1.5e9
"""The effort, in rough nanoseconds, up to which `auto` values exactly."""
_ROUNDING = 1e-13


class Estimate(NamedTuple):
    gross: float
    margin: float = 0.0
    """The half-width of the 95% interval."""
    method: Method = "exact"


class SetValuer:
    """Values sets of one problem's sensors, and remembers what it has worked out."""

    def __init__(
        self, diagram: ReducedDiagram, options: ProblemOptions, work: WorkBudget | None = None
    ) -> None:
        self.diagram = diagram
        self.method: str = getattr(options, "method", "auto")
        self.seed, self.tolerance = options.seed, options.tolerance
        self.work = work = work or WorkBudget()
        self.notes = list(diagram.notes)
        self.problems = [q for q in diagram.problems or () if q.evpi > 0]
        self.evaluators = [ExactEvaluator(q, work, len(self.problems)) for q in self.problems]
        self._whole = WholeDiagram(diagram, work) if diagram.problems is None else None
        self._gains = [Memo(evaluator.gain) for evaluator in self.evaluators]
        self._limits = [CentralLimit(problem, self.seed) for problem in self.problems]
        self.scale = sum(problem.evpi for problem in self.problems)
        """The value of perfect information if nothing were seen anyway; it sets the scale."""
        if self._whole:
            self._solved = Memo(self._whole.gross)
            if self.method in ("sampled", "clt"):
                self.notes.append("This diagram is solved whole for each set, so values are exact.")
            self.method = "exact"
        self.evpi = self._perfect_or_bound()
        """The value of perfect information, on top of what is seen anyway."""
        self.scale = self.scale or self.evpi.gross

    def _perfect_or_bound(self) -> Estimate:
        try:
            return self._perfect_information()
        except StoppedError:
            self.notes.append("Perfect information was not solved in time; it is an upper bound.")
            return Estimate(self._whole.span if self._whole else self.scale)

    def _perfect_information(self) -> Estimate:
        if self._whole:
            gross, exact = self._whole.perfect_information()
            if not exact:
                self.notes.append(
                    "Perfect information was too large to solve; it is an upper bound."
                )
            return Estimate(max(gross, 0.0))
        known, unsure = 0.0, []
        for problem, evaluator, gains in self._by_problem():
            if not problem.seen or evaluator.effort(problem.seen) <= AFFORDABLE:
                known += gains[problem.seen]
            else:
                unsure.append((replace(problem, seen=0), [problem.seen]))
        if not unsure:
            return Estimate(self._tidy(self.scale - known))
        self.notes.append("Perfect information is estimated by sampling.")
        (seen,) = self._sample(unsure, [known], self.tolerance * self.scale / 4)
        return Estimate(self._tidy(self.scale - seen.gross), seen.margin, "sampled")

    @property
    def spent(self) -> float:
        """The effort of the exact values so far."""
        solves = self._whole.spent if self._whole else 0.0
        return solves + sum(evaluator.streamer.spent for evaluator in self.evaluators)

    def effort(self, mask: int) -> float:
        """Estimate the nanoseconds that `exact` would take; infinite if it cannot be done."""
        if self._whole:
            return self._whole.effort(mask)
        return sum(evaluator.effort(mask | q.seen) for q, evaluator, _ in self._by_problem())

    def prepare(self, mask: int) -> None:
        """Announce that many subsets of `mask` will be valued exactly."""
        for problem, evaluator, _ in self._by_problem():
            evaluator.prepare(mask | problem.seen)

    def is_prepared(self, mask: int) -> bool:
        return all(e.is_prepared(mask | problem.seen) for problem, e, _ in self._by_problem())

    def exact(self, mask: int) -> float:
        if not mask:
            return 0.0  # What is seen anyway may be too much to value, and it cancels.
        if self._whole:
            return self._tidy(self._solved[mask])
        total = 0.0
        for problem, _, gains in self._by_problem():
            relevant, seen = problem.groups.relevant, problem.seen
            total += gains[(mask | seen) & relevant] - gains[seen & relevant]
        return self._tidy(total)

    def exact_with_each(self, mask: int, sensors: Sequence[int]) -> dict[int, float]:
        """Value `mask` plus each of `sensors`, for those that one cheap pass can do."""
        totals = {} if self._whole else dict.fromkeys(sensors, 0.0)
        for problem, evaluator, gains in self._by_problem():
            self.work.check()
            found = evaluator.gains_with_each(mask | problem.seen, list(totals))
            seen = gains[problem.seen & problem.groups.relevant] if found else 0.0
            totals = {sensor: totals[sensor] + gain - seen for sensor, gain in found.items()}
        return {sensor: self._tidy(gross) for sensor, gross in totals.items()}

    def clt(self, mask: int) -> float:
        pairs = zip(self.problems, self._limits, strict=True)
        return sum(limit.gain(mask | q.seen) - limit.gain(q.seen) for q, limit in pairs)

    def value(self, mask: int) -> Estimate:
        return self.values([mask])[0]

    def values(
        self, masks: Sequence[int], affordable: float = AFFORDABLE, stream: int = 0
    ) -> list[Estimate]:
        """Value each set by the chosen method, exactly up to the effort `affordable` if `auto`.

        The sets that are sampled share their draws; another `stream` has independent ones.
        """
        if self.method == "clt":
            return [Estimate(self.clt(mask), math.nan, "clt") for mask in masks]
        found: dict[int, Estimate] = {}
        for mask in masks:
            if found:
                self.work.check()
            if self._is_valued_exactly(mask, affordable):
                found[mask] = Estimate(self.exact(mask))
        if rest := [mask for mask in masks if mask not in found]:
            goal = self.tolerance * self.evpi.gross
            work = [(problem, rest) for problem in self.problems]
            found.update(
                zip(rest, self._sample(work, [0.0] * len(rest), goal, stream), strict=True)
            )
        return [found[mask] for mask in masks]

    def _is_valued_exactly(self, mask: int, affordable: float) -> bool:
        if self.method == "exact" or not mask:
            return True
        return self.method == "auto" and self.effort(mask) <= affordable

    def describe(
        self, mask: int, estimate: Estimate, catalogue: SensorCatalogue | None = None
    ) -> SetValue:
        """Price an estimate, in the problem's market or in another over the same sensors."""
        catalogue = catalogue or self.diagram.catalogue
        gross, half_width, method = estimate
        interval = None if method == "clt" else (gross, gross)
        if method == "sampled":
            top = self.evpi.gross + self.evpi.margin
            gross = min(max(gross, 0.0), self.evpi.gross)
            interval = max(gross - half_width, 0.0), min(gross + half_width, top)
        cost = catalogue.cost(mask)
        return SetValue(
            sensors=catalogue.named(mask),
            gross=gross,
            cost=cost,
            net=catalogue.net(gross, cost),
            method=method,
            interval=interval,
        )

    def remarks(self) -> list[str]:
        """Return the notes that a result built on this valuer should carry."""
        approximate = ["The clt method is an approximation with no error bound."]
        return [*dict.fromkeys(self.notes), *approximate * (self.method == "clt")]

    def _by_problem(self) -> "zip[tuple[Question, Exact, Memo[int, float]]]":
        return zip(self.problems, self.evaluators, self._gains, strict=True)

    def _tidy(self, gross: float) -> float:
        return gross if gross > _ROUNDING * self.scale else 0.0

    def _sample(
        self,
        work: Sequence[tuple[DecisionProblem, Sequence[int]]],
        known: Sequence[float],
        goal: float,
        stream: int = 0,
    ) -> list[Estimate]:
        """Sample each question's sets, and add them to `known`, until the margins reach `goal`."""
        estimates = [Estimate(gross, 0.0, "sampled") for gross in known]
        rngs = np.random.default_rng([self.seed, stream]).spawn(len(work))
        streams = [refine(*own, rng, self.work) for own, rng in zip(work, rngs, strict=True)]
        draws = 0
        try:
            for rounds in zip(*streams, strict=True):
                draws = rounds[0][1]
                totals = np.sum([replicates for replicates, _ in rounds], axis=0)
                estimates = [
                    Estimate(gross + float(row.mean()), margin(row, self.scale, draws), "sampled")
                    for gross, row in zip(known, totals, strict=True)
                ]
                widest = max(estimate.margin for estimate in estimates)
                if widest <= goal or not goal:
                    return estimates
                self.work.check(None if self.work.best else (goal / widest) ** 2)
        except StoppedError:
            if not draws:
                raise
        if draws == MAX_DRAWS:
            self.notes.append(f"After {draws:,} draws an interval is still wider than asked.")
        return estimates
