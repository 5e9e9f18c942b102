"""Scoring a weight by how well the target is then predicted in labelled rows left out.

This is stratified five-fold cross-validation of the log loss. The likelihood of the training rows
cannot choose a weight, since it always favours the source that has the most rows.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from activefusion_solver.effort import WorkBudget
from activefusion_solver.learning.expectation import DataRows
from activefusion_solver.learning.mixture import Mixture
from activefusion_solver.matching.columns import MISSING, Codes
from activefusion_solver.model.tables import Array

_FOLDS = 5
_MOST_ROWS_SCORED = 20_000
_TOLERANCE = 2e-4


class ValidationRows(NamedTuple):
    """The rows from which folds are held out, if they show all the `targets`."""

    anchored: Codes
    """The rows whose counts are in the anchor."""
    sources: Collection[str]
    """The sources whose incomplete rows may be held out too."""
    targets: Sequence[int]
    """With none, the score is of the whole row."""


class ScoredWeight(NamedTuple):
    weight: float
    log_loss: float
    counts: list[Array]
    """Where EM converged in each fold."""


class CrossValidation:
    """Folds of the validation rows, stratified by the targets, and the data left without each."""

    def __init__(
        self,
        anchor: Mixture,
        sources: Mapping[str, DataRows],
        validation: ValidationRows,
        seed: int,
        work: WorkBudget,
    ) -> None:
        cells, targets, self._work = anchor.cells, validation.targets, work
        held_out_from = [sources[name] for name in validation.sources]
        parts = [validation.anchored, *(rows.codes for rows in held_out_from)]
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
        self.anchors = [
            anchor.anchor - cells.count(validation.anchored[own == fold]) for fold in folds
        ]
        self._remainders = {
            rows: [rows.subset(held != fold) if (held != fold).any() else None for fold in folds]
            for rows, held in zip(held_out_from, others, strict=True)
            if held.max() >= 0
        }
        targets_hidden = pool[chosen]
        targets_hidden[:, targets] = MISSING
        self._with_targets = DataRows(cells, pool[chosen], work)
        self._without_targets = DataRows(cells, targets_hidden, work) if targets else None

    def score_weights(
        self,
        base: Mixture,
        starts: Sequence[Array],
        source: DataRows,
        weights: Sequence[float],
        report: Callable[[float], None],
    ) -> list[ScoredWeight]:
        """Add `source` to `base` at each of the rising `weights`, from each fold's `starts`."""
        scores, counts = [], list(starts)
        for done, weight in enumerate(weights):
            report(done / len(weights))
            if weight:
                mixture = base.adding(source, weight)
                counts = [
                    self._without(fold, mixture).converge(start, self._work, _TOLERANCE)
                    for fold, start in enumerate(counts)
                ]
            loss = sum(self._loss(*each) for each in enumerate(counts)) / len(self._fold)
            scores.append(ScoredWeight(weight, loss, counts))
        return scores

    def _without(self, fold: int, mixture: Mixture) -> Mixture:
        rest = replace(mixture, anchor=self.anchors[fold], parts=())
        for rows, weight in mixture.parts:
            kept = self._remainders[rows][fold] if rows in self._remainders else rows
            if kept:
                rest = rest.adding(kept, weight * len(kept) / len(rows))
        return rest

    def _loss(self, fold: int, counts: Array) -> float:
        """Return the sum of −log P(targets | the rest of the row) over one fold."""
        theta = self._with_targets.cells.normalised(counts)
        losses = -self._with_targets.log_likelihoods(theta)
        if self._without_targets:
            losses += self._without_targets.log_likelihoods(theta)
        return float(losses[self._fold == fold].sum())
