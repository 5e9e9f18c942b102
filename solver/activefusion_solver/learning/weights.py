"""Choosing how many rows each incomplete source counts as."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile
from typing import Literal

import numpy as np

from activefusion_solver.effort import WorkBudget
from activefusion_solver.learning.expectation import Rows
from activefusion_solver.learning.fit import Misfit, worst_pair
from activefusion_solver.learning.mixture import Mixture
from activefusion_solver.learning.path import Path, Point
from activefusion_solver.learning.schema import LearnSettings
from activefusion_solver.learning.validation import Folds, Jury, Trial
from activefusion_solver.model.network import Factor
from activefusion_solver.model.tables import Array

_MOST_WORK_TRACED = 1_500_000
_DEAR_WORK = 10_000_000
_WORK_OF_A_SAMPLE = 4_000_000
_SMALLEST_SAMPLE, _LARGEST_SAMPLE = 5_000, 20_000
_MOST_CRITICAL_POINTS = 4
_MOST_POINTS_PAST = 40
_SEARCH = 0.9
"""The part of the progress bar that goes to choosing weights."""


@dataclass(frozen=True, eq=False)
class Stage:
    """One source being added to the anchor and to the sources before it."""

    name: str
    base_rows: float
    points: list[Point]
    tracing: Literal["exact", "grid", "none"]
    weight: float = 0.0
    trials: Sequence[Trial] = ()

    @cached_property
    def allowed(self) -> list[Point]:
        """The points up to the first critical one."""
        before = list(takewhile(lambda point: not point.critical, self.points))
        # A grid meets a critical point only after stepping past it.
        return self.points[: len(before) + (self.tracing == "exact")]


@dataclass(frozen=True, eq=False)
class Fit:
    counts: Array
    stages: list[Stage]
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


class Weighing:
    """Mixes `sources` into `anchor`. Without a `jury`, the rule `validated` acts as `critical`."""

    def __init__(
        self,
        anchor: Mixture,
        sources: Mapping[str, Rows],
        jury: Jury | None,
        settings: LearnSettings,
        work: WorkBudget,
    ) -> None:
        self._anchor, self._sources = anchor, sources
        self._settings, self._work = settings, work
        self.samples = {name: self._sample(rows) for name, rows in sources.items()}
        """What the search reads in place of each source: all of it, unless it is very large."""
        self._folds = jury and Folds(anchor, self.samples, jury, settings.seed, work)
        self._tracing: Literal["exact", "grid", "none"]
        if settings.tracing != "auto":
            self._tracing = settings.tracing
        elif settings.rule in ("em", "complete"):
            self._tracing = "none"
        else:
            work = sum(rows.work for rows in self.samples.values())
            self._tracing = "exact" if work <= _MOST_WORK_TRACED and not self.sampled else "grid"
        self._misfits: dict[str, Misfit | None] = {}
        self._tasks_begun = 0
        self._tasks = len(sources) * (1 + bool(jury)) * min(len(sources), 2)

    @property
    def sampled(self) -> bool:
        return any(self.samples[name] is not rows for name, rows in self._sources.items())

    def fit(self) -> Fit:
        base, counts, stages = self._anchor, self._anchor.anchor, []
        starts = self._folds.anchors if self._folds else []
        for name in self._best_first():
            stage = self._explore(name, base, counts)
            limit, full = stage.allowed[-1].weight, float(len(self._sources[name]))
            if self._folds:
                trials = self._validate(self._folds, name, base, starts, limit)
                best = min(trials, key=lambda trial: trial.log_loss)
                stage, starts = replace(stage, weight=best.weight, trials=trials), best.counts
            else:
                fixed = {"em": full, "complete": 0.0}
                stage = replace(stage, weight=fixed.get(self._settings.rule, limit))
            stages.append(stage)
            base = base.adding(self.samples[name], stage.weight)
            counts = [point for point in stage.allowed if point.weight <= stage.weight][-1].counts
            if self._tracing != "none":
                counts = self._settled(base, counts)
        self._work.check(_SEARCH, "Fitting the tables")
        return self._finish(stages, self._plain_start() if self._settings.rule == "em" else counts)

    def misfit(self, name: str, start: Array) -> Misfit | None:
        """Test a source against plain EM's fit to it alone, which begins at the counts `start`."""
        if name not in self._misfits:
            cells, rows = self._anchor.cells, self.samples[name]
            mixture = self._anchor.adding(rows, len(self._sources[name]))
            tables = cells.tables(cells.normalised(mixture.settle(start, self._work, 1e-4)))
            fitted = [Factor(tuple(cells.family(v)), table) for v, table in tables.items()]
            network = cells.network.with_chance(fitted)
            self._misfits[name] = worst_pair(network, rows.codes, self._work)
        return self._misfits[name]

    def _plain_start(self) -> Array:
        """Plain EM starts at the anchor, or at its own fit to the samples of large sources."""
        mixture = self._anchor
        for rows in self.samples.values() if self.sampled else ():
            mixture = mixture.adding(rows, len(rows))
        return mixture.settle(self._anchor.anchor, self._work, 1e-4)

    def _finish(self, stages: list[Stage], counts: Array) -> Fit:
        mixture = self._anchor
        for stage in stages:
            mixture = mixture.adding(self._sources[stage.name], stage.weight)
        counts = self._settled(mixture, counts)
        theta = mixture.cells.normalised(counts)
        drift = np.abs(mixture.cells.normalised(mixture.step(theta)[0]) - theta).max()
        return Fit(counts, stages, float(drift))

    def _settled(self, mixture: Mixture, start: Array) -> Array:
        # The dearer a pass, the less it pays to crawl along a ridge of equally good tables.
        work = sum(rows.work for rows, _ in mixture.parts)
        gain = 1e-6 if work > _DEAR_WORK else 1e-9 if work > _MOST_WORK_TRACED else 0.0
        return mixture.settle(start, self._work, gain=gain)

    def _best_first(self) -> list[str]:
        """Order the sources: those that the model fits, and then by how well each does alone."""
        anchor = self._anchor

        def shortfall(name: str) -> float:
            full = len(self._sources[name])
            if folds := self._folds:
                trials = self._validate(folds, name, anchor, folds.anchors, full)
                return min(trial.log_loss for trial in trials)
            return 1 - self._explore(name, anchor, anchor.anchor).allowed[-1].weight / full

        if len(self._sources) == 1 or self._settings.rule in ("em", "complete"):
            return list(self._sources)
        # A few labelled rows can favour a faulty source by chance, and it would then crowd out
        # the sound ones. The test of fit rests on the source's own rows, which are many.
        return sorted(
            self._sources,
            key=lambda name: (bool(self.misfit(name, anchor.anchor)), shortfall(name)),
        )

    def _explore(self, name: str, base: Mixture, counts: Array) -> Stage:
        if self._tracing == "none":
            return Stage(name, base.rows, [Point(0.0, counts, 1.0)], "none")
        report, full = self._begin(f"Tracing the path of {name}"), float(len(self._sources[name]))
        path = Path(base, counts, self.samples[name], self._work, self._settings.seed)
        if self._tracing == "exact":
            found = _some_way_past(path.trace(full))
        else:
            found = path.climb(weight_grid(self._anchor.rows, full))
        points = []
        for point in found:
            points.append(point)
            report(np.log1p(point.weight / base.rows) / np.log1p(full / base.rows))
        return Stage(name, base.rows, points, self._tracing)

    def _validate(
        self, folds: Folds, name: str, base: Mixture, starts: Sequence[Array], limit: float
    ) -> list[Trial]:
        grid = weight_grid(self._anchor.rows, float(len(self._sources[name])))
        report = self._begin(f"Scoring {name} on held-out rows")
        return folds.climb(
            base, starts, self.samples[name], [w for w in grid if w <= limit], report
        )

    def _begin(self, message: str) -> Callable[[float], None]:
        done, self._tasks_begun = self._tasks_begun, self._tasks_begun + 1
        return lambda part: self._work.check(_SEARCH * (done + part) / self._tasks, message)

    def _sample(self, rows: Rows) -> Rows:
        affordable = len(rows) * _WORK_OF_A_SAMPLE // rows.work
        size = min(max(affordable, _SMALLEST_SAMPLE), _LARGEST_SAMPLE)
        if len(rows) <= max(affordable, 2 * size) or self._settings.tracing == "exact":
            return rows
        chosen = np.random.default_rng(self._settings.seed).choice(len(rows), size, replace=False)
        return rows.subset(chosen)


def _some_way_past(points: Iterator[Point]) -> Iterator[Point]:
    """End a tangled path early: what lies past the first critical point is only drawn."""
    critical = past = 0
    for point in points:
        yield point
        critical += bool(point.critical)
        past += bool(critical)
        if critical == _MOST_CRITICAL_POINTS or past == _MOST_POINTS_PAST:
            return
