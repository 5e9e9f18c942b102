"""Scoring a weight by how well the target is then predicted in labelled rows left out."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from activefusion_solver.effort import WorkBudget
from activefusion_solver.learning.expectation import Rows
from activefusion_solver.learning.mixture import Mixture
from activefusion_solver.matching.columns import MISSING, Codes
from activefusion_solver.model.tables import Array

_FOLDS = 5
_MOST_ROWS_SCORED = 20_000
_TOLERANCE = 2e-4


class Jury(NamedTuple):
    """The rows that judge a weight: of these, the ones that show all the `targets`."""

    anchored: Codes
    """The rows whose counts are in the anchor."""
    sources: Collection[str]
    """The sources whose incomplete rows sit too."""
    targets: Sequence[int]
    """With none, the score is of the whole row."""


class Trial(NamedTuple):
    weight: float
    log_loss: float
    counts: list[Array]
    """Where EM settled in each fold."""


class Folds:
    """The jury's rows in parts stratified by the targets, and all that is left without each."""

    def __init__(
        self, anchor: Mixture, sources: Mapping[str, Rows], jury: Jury, seed: int, work: WorkBudget
    ) -> None:
        cells, targets, self._work = anchor.cells, jury.targets, work
        sitting = [sources[name] for name in jury.sources]
        parts = [jury.anchored, *(rows.codes for rows in sitting)]
        pool = np.concatenate(parts)
        labelled = np.flatnonzero((pool[:, targets] != MISSING).all(axis=1))
        chosen = np.random.default_rng(seed).permutation(labelled)[:_MOST_ROWS_SCORED]
        if targets:
            chosen = chosen[np.lexsort(pool[chosen][:, targets].T)]
        self._fold = np.arange(len(chosen)) % _FOLDS
        folds = range(min(_FOLDS, len(chosen)))

        fold_of_row = np.full(len(pool), -1)
        fold_of_row[chosen] = self._fold
        own, *others = np.split(fold_of_row, np.cumsum([len(part) for part in parts[:-1]]))
        self.anchors = [anchor.anchor - cells.count(jury.anchored[own == fold]) for fold in folds]
        self._remainders = {
            rows: [rows.subset(held != fold) if (held != fold).any() else None for fold in folds]
            for rows, held in zip(sitting, others, strict=True)
            if held.max() >= 0
        }
        questions = pool[chosen]
        questions[:, targets] = MISSING
        self._answers = Rows(cells, pool[chosen], work)
        self._questions = Rows(cells, questions, work) if targets else None

    def climb(
        self,
        base: Mixture,
        starts: Sequence[Array],
        source: Rows,
        weights: Sequence[float],
        report: Callable[[float], None],
    ) -> list[Trial]:
        """Add `source` to `base` at each of the rising `weights`, from each fold's `starts`."""
        trials, counts = [], list(starts)
        for done, weight in enumerate(weights):
            report(done / len(weights))
            if weight:
                mixture = base.adding(source, weight)
                counts = [
                    self._without(fold, mixture).settle(start, self._work, _TOLERANCE)
                    for fold, start in enumerate(counts)
                ]
            loss = sum(self._loss(*each) for each in enumerate(counts)) / len(self._fold)
            trials.append(Trial(weight, loss, counts))
        return trials

    def _without(self, fold: int, mixture: Mixture) -> Mixture:
        rest = replace(mixture, anchor=self.anchors[fold], parts=())
        for rows, weight in mixture.parts:
            if kept := self._remainders[rows][fold] if rows in self._remainders else rows:
                rest = rest.adding(kept, weight * len(kept) / len(rows))
        return rest

    def _loss(self, fold: int, counts: Array) -> float:
        theta = self._answers.cells.normalised(counts)
        losses = -self._answers.log_likelihoods(theta)
        if self._questions:
            losses += self._questions.log_likelihoods(theta)
        return float(losses[self._fold == fold].sum())
