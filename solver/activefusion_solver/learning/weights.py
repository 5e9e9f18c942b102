"""Choosing how many rows each incomplete source counts as.

Sources are added one at a time. The path of EM's fixed points (`path.py`) gives the largest weight
before EM jumps to another answer, and cross-validation (`validation.py`) chooses among the weights
up to that.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile
from typing import Literal

import numpy as np

from activefusion_solver.effort import WorkBudget
from activefusion_solver.learning.expectation import DataRows
from activefusion_solver.learning.goodness_of_fit import Misfit, worst_pair
from activefusion_solver.learning.mixture import Mixture
from activefusion_solver.learning.path import ContinuationPath, FixedPoint
from activefusion_solver.learning.schema import LearnSettings
from activefusion_solver.learning.validation import CrossValidation, ScoredWeight, ValidationRows
from activefusion_solver.model.network import Factor
from activefusion_solver.model.tables import Array

_MOST_WORK_TRACED = 1_500_000
_COSTLY_WORK = 10_000_000
_WORK_OF_A_SAMPLE = 4_000_000
_SMALLEST_SAMPLE, _LARGEST_SAMPLE = 5_000, 20_000
_MOST_CRITICAL_POINTS = 4
_MOST_POINTS_PAST = 40
_SELECTION_SHARE = 0.9
"""The part of the progress bar that goes to choosing weights."""


@dataclass(frozen=True, eq=False)
class SourceStage:
    """One source being added to the anchor and to the sources before it."""

    name: str
    base_rows: float
    points: list[FixedPoint]
    tracing: Literal["exact", "grid", "none"]
    weight: float = 0.0
    scores: Sequence[ScoredWeight] = ()

    @cached_property
    def allowed(self) -> list[FixedPoint]:
        """The points up to the first critical one."""
        before = list(takewhile(lambda point: not point.critical, self.points))
        # A grid meets a critical point only after stepping past it.
        return self.points[: len(before) + 1] if self.tracing == "exact" else before


@dataclass(frozen=True, eq=False)
class Fit:
    counts: Array
    stages: list[SourceStage]
    drift: float
    """The most that one more EM step would move a probability."""


def weight_grid(anchor_rows: float, full_weight: float) -> list[float]:
    """Return the weights worth trying.

    >>> weight_grid(16, 20)
    [0.0, 2.0, 4.0, 8.0, 20]
    """
    grid = [0.0]
    while (weight := max(2 * grid[-1], anchor_rows / 8)) < full_weight / 1.3:
        grid.append(weight)
    return [*grid, full_weight]


class WeightSelection:
    """Mixes `sources` into `anchor`. Without `validation`, the rule `validated` is `critical`."""

    def __init__(
        self,
        anchor: Mixture,
        sources: Mapping[str, DataRows],
        validation: ValidationRows | None,
        settings: LearnSettings,
        work: WorkBudget,
    ) -> None:
        self._anchor, self._sources = anchor, sources
        self._settings, self._work = settings, work
        self.samples = {name: self._sample(rows) for name, rows in sources.items()}
        """What the search reads in place of each source: all of it, unless it is very large."""
        self._folds = validation and CrossValidation(
            anchor, self.samples, validation, settings.seed, work
        )
        self._tracing: Literal["exact", "grid", "none"]
        if settings.tracing != "auto":
            self._tracing = settings.tracing
        elif settings.rule in ("em", "complete"):
            self._tracing = "none"
        else:
            products = sum(rows.work for rows in self.samples.values())
            self._tracing = (
                "exact" if products <= _MOST_WORK_TRACED and not self.sampled else "grid"
            )
        self._misfits: dict[str, Misfit | None] = {}
        self._tasks_begun = 0
        # Each source is traced, and scored too if there is validation; twice if they need ordering.
        tasks_a_source = (2 if validation else 1) * (2 if len(sources) > 1 else 1)
        self._tasks = len(sources) * tasks_a_source

    @property
    def sampled(self) -> bool:
        return any(self.samples[name] is not rows for name, rows in self._sources.items())

    def fit(self) -> Fit:
        """Add the sources one at a time, each at the weight that the rule gives it."""
        base, counts, stages = self._anchor, self._anchor.anchor, []
        starts = self._folds.anchors if self._folds else []
        for name in self._best_first():
            stage = self._trace(name, base, counts)
            limit, full = stage.allowed[-1].weight, float(len(self._sources[name]))
            if self._folds:
                scores = self._validate(self._folds, name, base, starts, limit)
                best = min(scores, key=lambda score: score.log_loss)
                stage, starts = replace(stage, weight=best.weight, scores=scores), best.counts
            else:
                fixed = {"em": full, "complete": 0.0}
                stage = replace(stage, weight=fixed.get(self._settings.rule, limit))
            stages.append(stage)
            base = base.adding(self.samples[name], stage.weight)
            counts = [point for point in stage.allowed if point.weight <= stage.weight][-1].counts
            if self._tracing != "none":
                counts = self._converged(base, counts)
        self._work.check(_SELECTION_SHARE, "Fitting the tables")
        return self._finish(stages, self._plain_start() if self._settings.rule == "em" else counts)

    def misfit(self, name: str, start: Array) -> Misfit | None:
        """Test a source against plain EM's fit to it alone, which begins at the counts `start`."""
        if name not in self._misfits:
            cells, rows = self._anchor.cells, self.samples[name]
            mixture = self._anchor.adding(rows, len(self._sources[name]))
            tables = cells.tables(cells.normalised(mixture.converge(start, self._work, 1e-4)))
            fitted = [Factor(tuple(cells.family(v)), table) for v, table in tables.items()]
            network = cells.network.with_chance(fitted)
            self._misfits[name] = worst_pair(network, rows.codes, self._work)
        return self._misfits[name]

    def _plain_start(self) -> Array:
        """Plain EM starts at the anchor, or at its own fit to the samples of large sources."""
        mixture = self._anchor
        if self.sampled:
            for rows in self.samples.values():
                mixture = mixture.adding(rows, len(rows))
        return mixture.converge(self._anchor.anchor, self._work, 1e-4)

    def _finish(self, stages: list[SourceStage], counts: Array) -> Fit:
        mixture = self._anchor
        for stage in stages:
            mixture = mixture.adding(self._sources[stage.name], stage.weight)
        counts = self._converged(mixture, counts)
        theta = mixture.cells.normalised(counts)
        drift = np.abs(mixture.cells.normalised(mixture.step(theta)[0]) - theta).max()
        return Fit(counts, stages, float(drift))

    def _converged(self, mixture: Mixture, start: Array) -> Array:
        # The costlier a pass, the less it pays to crawl along a ridge of equally good tables.
        products = sum(rows.work for rows, _ in mixture.parts)
        gain = 1e-6 if products > _COSTLY_WORK else 1e-9 if products > _MOST_WORK_TRACED else 0.0
        return mixture.converge(start, self._work, gain=gain)

    def _best_first(self) -> list[str]:
        """Order the sources: those that the model fits, and then by how well each does alone."""
        anchor = self._anchor

        def shortfall(name: str) -> float:
            full = len(self._sources[name])
            if folds := self._folds:
                scores = self._validate(folds, name, anchor, folds.anchors, full)
                return min(score.log_loss for score in scores)
            return 1 - self._trace(name, anchor, anchor.anchor).allowed[-1].weight / full

        if len(self._sources) == 1 or self._settings.rule in ("em", "complete"):
            return list(self._sources)
        # A few labelled rows can favour a faulty source by chance, and it would then crowd out
        # the sound ones. The test of fit rests on the source's own rows, which are many.
        return sorted(
            self._sources,
            key=lambda name: (bool(self.misfit(name, anchor.anchor)), shortfall(name)),
        )

    def _trace(self, name: str, base: Mixture, counts: Array) -> SourceStage:
        """Follow EM's fixed point as the weight of the source `name` grows from 0."""
        if self._tracing == "none":
            return SourceStage(name, base.rows, [FixedPoint(0.0, counts, 1.0)], "none")
        report, full = (
            self._progress_reporter(f"Tracing the path of {name}"),
            float(len(self._sources[name])),
        )
        path = ContinuationPath(base, counts, self.samples[name], self._work, self._settings.seed)
        if self._tracing == "exact":
            found = _truncated(path.trace(full))
        else:
            found = path.on_grid(weight_grid(self._anchor.rows, full))
        points = []
        for point in found:
            points.append(point)
            report(np.log1p(point.weight / base.rows) / np.log1p(full / base.rows))
        return SourceStage(name, base.rows, points, self._tracing)

    def _validate(
        self,
        folds: CrossValidation,
        name: str,
        base: Mixture,
        starts: Sequence[Array],
        limit: float,
    ) -> list[ScoredWeight]:
        grid = weight_grid(self._anchor.rows, float(len(self._sources[name])))
        report = self._progress_reporter(f"Scoring {name} on held-out rows")
        return folds.score_weights(
            base, starts, self.samples[name], [w for w in grid if w <= limit], report
        )

    def _progress_reporter(self, message: str) -> Callable[[float], None]:
        done, self._tasks_begun = self._tasks_begun, self._tasks_begun + 1
        return lambda part: self._work.check(
            _SELECTION_SHARE * (done + part) / self._tasks, message
        )

    def _sample(self, rows: DataRows) -> DataRows:
        """Return a random sample of a source that is too large to be traced whole."""
        affordable = len(rows) * _WORK_OF_A_SAMPLE // rows.work
        size = min(max(affordable, _SMALLEST_SAMPLE), _LARGEST_SAMPLE)
        if len(rows) <= max(affordable, 2 * size) or self._settings.tracing == "exact":
            return rows
        chosen = np.random.default_rng(self._settings.seed).choice(len(rows), size, replace=False)
        return rows.subset(chosen)


def _truncated(points: Iterator[FixedPoint]) -> Iterator[FixedPoint]:
    """End a tangled path early: what lies past the first critical point is only drawn."""
    critical = past = 0
    for point in points:
        yield point
        critical += bool(point.critical)
        past += bool(critical)
        if critical == _MOST_CRITICAL_POINTS or past == _MOST_POINTS_PAST:
            return
