"""The path of EM's fixed points as a source gains weight, and the critical points on it.

The method is Corduneanu and Jaakkola's ("Continuation methods for mixing heterogeneous
sources", 2002). The path is followed by pseudo-arclength continuation, so it can be traced
round a fold, where the weight turns back and EM would jump to a different answer.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.optimize import brentq

from activefusion_solver.effort import WorkBudget
from activefusion_solver.learning.expectation import DataRows
from activefusion_solver.learning.mixture import Mixture
from activefusion_solver.learning.stability import LinearisedEM
from activefusion_solver.model.tables import Array

_LONGEST_STEP = 0.3
_SHORTEST_STEP = 1e-5
_NUDGE = 0.05
_MOST_CORRECTIONS = 6
_MOST_STEPS = 1_000
_SMALLEST_COSINE = 0.95
_ROUGH, _FINE = 1e-4, 1e-9
"""Residuals: of points that only lead the way, and of critical points and the last point."""


@dataclass(frozen=True, eq=False)
class FixedPoint:
    """A fixed point of weighted EM."""

    weight: float
    counts: Array
    margin: float
    critical: Literal["fold", "branch"] | None = None


@dataclass(frozen=True, eq=False)
class _ContinuationState:
    """A point on the path with what the next predictor step needs; `stability.py` has m and τ."""

    m: Array
    tau: float
    tangent: Array
    """The unit direction of (δm/√m, δτ)."""
    margin: float
    """1 − the largest eigenvalue of EM's Jacobian; the point is stable while it is positive."""
    weakest: Array
    """The eigenvector of that eigenvalue."""
    corrections: int = 0


class _StepTooLongError(Exception):
    """A step was too long to be sure of having stayed on the same branch."""


class ContinuationPath:
    """The fixed points met as `source` is added to `base`, whose own fixed point is `counts`."""

    def __init__(
        self, base: Mixture, counts: Array, source: DataRows, work: WorkBudget, seed: int = 0
    ):
        self._base, self._counts, self._source, self._work = base, counts, source, work
        self._random = np.random.default_rng(seed)
        self._along_tau = np.append(np.zeros(len(counts)), 1.0)

    def trace(self, full_weight: float) -> Iterator[FixedPoint]:
        """Yield the path from weight 0. It ends at `full_weight` exactly, unless it stalls."""
        end = math.log1p(full_weight / self._base.rows)
        start = self._linearise(self._counts / self._base.masses, 0.0)
        here = self._state_at(start, self._along_tau, np.zeros(len(start.m)), _ROUGH)
        yield self._point(here)
        length, bend = _LONGEST_STEP, np.zeros_like(here.tangent)
        for _ in range(_MOST_STEPS):
            landing = here.tau + length * here.tangent[-1] >= end
            step = (end - here.tau) / here.tangent[-1] if landing else length
            try:
                there = self._advance(here, step, _FINE if landing else _ROUGH, bend, end, landing)
                critical = self._critical_between(here, there, step)
            except _StepTooLongError:
                if (length := step / 2) < _SHORTEST_STEP:
                    return
                continue
            bend = (there.tangent - here.tangent) / step
            if critical:
                kind, at = critical
                yield replace(self._point(at), critical=kind)
                if kind == "branch" and here.margin > 0:
                    with suppress(_StepTooLongError):
                        there = self._branch_off(at, end)
                        landing, bend = False, np.zeros_like(bend)
            if landing:
                yield replace(self._point(there), weight=full_weight)
                return
            yield self._point(there)
            here = there
            if there.corrections <= 3:
                length = min(1.6 * length, _LONGEST_STEP)

    def on_grid(self, weights: Sequence[float]) -> Iterator[FixedPoint]:
        """Yield the points that warm-started EM reaches. Faster, but it can step over a fold."""
        counts, weakest = self._counts, np.zeros(len(self._counts))
        for weight in weights:
            mixture = self._base.adding(self._source, weight)
            counts = mixture.converge(counts, self._work, 1e-5)
            at = self._linearise(counts / mixture.masses, math.log(mixture.rows / self._base.rows))
            margin, weakest = at.weakest(self._perturbed(weakest), 1e-2)
            # EM rests on an unstable point only if symmetry holds it there.
            yield FixedPoint(weight, counts, margin, "branch" if margin < 0 else None)
            if margin < 0:
                return

    def _linearise(self, m: Array, tau: float) -> LinearisedEM:
        return LinearisedEM(self._base, self._source, m, tau, self._work)

    def _point(self, at: _ContinuationState) -> FixedPoint:
        weight = self._base.rows * math.expm1(at.tau)
        return FixedPoint(weight, at.m * (self._base.masses + weight), at.margin)

    def _perturbed(self, vector: Array) -> Array:
        """Add noise, without which Lanczos would miss directions that break a symmetry."""
        return vector + self._random.normal(size=len(vector)) * 0.3 / math.sqrt(len(vector))

    def _state_at(
        self, at: LinearisedEM, heading: Array, weakest: Array, within: float
    ) -> _ContinuationState:
        accuracy = math.sqrt(within) / 10
        tangent = at.solve(heading, self._along_tau, accuracy, heading)
        margin, weakest = at.weakest(self._perturbed(weakest), 10 * accuracy)
        return _ContinuationState(at.m, at.tau, tangent / np.linalg.norm(tangent), margin, weakest)

    def _advance(
        self,
        here: _ContinuationState,
        step: float,
        within: float,
        bend: Array | float = 0.0,
        end: float = math.inf,
        landing: bool = False,
    ) -> _ContinuationState:
        """Predict `step` along the path and correct back onto it."""
        move = step * here.tangent + step**2 / 2 * bend
        m = _moved(here.m, move)
        tau = end if landing else here.tau + move[-1]
        border = self._along_tau if landing else here.tangent
        at, corrections = self._correct(m, tau, border, within, step / 2 + 1e-2)
        heading = here.tangent + step * bend
        there = self._state_at(at, heading / np.linalg.norm(heading), here.weakest, within)
        if there.tangent @ here.tangent < _SMALLEST_COSINE or not (landing or 0 < at.tau < end):
            raise _StepTooLongError
        return replace(there, corrections=corrections)

    def _correct(
        self, m: Array, tau: float, border: Array, within: float, limit: float
    ) -> tuple[LinearisedEM, int]:
        """Run Newton's method at right angles to `border`; each correction must shrink."""
        for corrections in range(_MOST_CORRECTIONS + 1):
            at = self._linearise(m, tau)
            # Healthy margins shrink like 1 − λ, and a residual hides an error of itself / margin.
            error = float(np.linalg.norm(at.residual))
            if error < (wanted := max(within * min(10 * math.exp(-tau), 1), 1e-12)):
                return at, corrections
            accuracy = min(max(wanted / error / 2, error), 0.03)
            move = at.solve(border, np.append(at.residual, 0.0), accuracy)
            if not (size := float(np.linalg.norm(move))) <= limit:
                break
            m, tau, limit = _moved(m, move), tau + move[-1], 0.7 * size
        raise _StepTooLongError

    def _critical_between(
        self, here: _ContinuationState, there: _ContinuationState, step: float
    ) -> tuple[Literal["fold", "branch"], _ContinuationState] | None:
        if here.tangent[-1] * there.tangent[-1] < 0:
            return "fold", self._locate(here, there, step, lambda at: at.tangent[-1], 1e-4)
        if here.margin * there.margin < 0:
            return "branch", self._locate(here, there, step, lambda at: at.margin, 1e-8)
        return None

    def _locate(
        self,
        here: _ContinuationState,
        there: _ContinuationState,
        step: float,
        measure: Callable[[_ContinuationState], float],
        within: float,
    ) -> _ContinuationState:
        """Return the last point before `measure` changes sign."""
        bend = (there.tangent - here.tangent) / step
        tried = {0.0: here, step: there}

        def measured(length: float) -> float:
            if length not in tried:
                tried[length] = self._advance(here, length, _FINE, bend)
            return measure(tried[length])

        brentq(measured, 0.0, step, xtol=within, disp=False)
        return tried[max(h for h, at in tried.items() if measure(at) * measure(here) >= 0)]

    def _branch_off(self, at: _ContinuationState, end: float) -> _ContinuationState:
        """Step onto the branch that crosses here, along the direction that has turned unstable."""
        across = np.append(self._linearise(at.m, at.tau).jacobian(at.weakest), 0.0)
        across -= (across @ at.tangent) * at.tangent
        across /= np.linalg.norm(across)
        off, _ = self._correct(_moved(at.m, _NUDGE * across), at.tau, across, _FINE, 10 * _NUDGE)
        if off.tau >= end:
            raise _StepTooLongError
        return self._state_at(off, across, at.weakest, _FINE)


def _moved(m: Array, move: Array) -> Array:
    """Apply a change by multiplication, which keeps every cell positive."""
    return m * np.exp(np.clip(move[:-1] / np.sqrt(m), -30, 30))
