"""Whether a built model promises more than it delivers on cases that it has not seen.

It does when columns overlap, since it counts their evidence twice, and when rows are few. The
promise is the gain from reading a set of columns in cases drawn from the model. What it delivers is
the same gain on the real rows, each judged with its own counts taken out (leave-one-out). The drawn
cases are given the gaps of the real ones.

All the columns together may leave no doubt, however they overlap. So the sets tried are all of
them, the more telling half, the more telling half of those, and so on.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from activefusion_solver.learning.interpolation import SensorCounts
from activefusion_solver.learning.partners import information
from activefusion_solver.matching.columns import MISSING, Codes
from activefusion_solver.model.tables import Array

_FEWEST_ROWS = 30
_MOST_ROWS = 10_000
_MOST_CELLS = 5_000_000
_SHARE_TO_MENTION = 0.85
_FEWEST_COLUMNS = 3
_FOLDS = 10
_LEAST_LEAD = 0.05
"""Linked sensors take longer to rank, which a smaller share of further gain is not worth."""


class Shortfall(NamedTuple):
    share_kept: float
    """How much of the value that the model promises it delivers."""
    columns: int
    """How many columns are read."""


@dataclass(frozen=True)
class BayesCounts:
    """The counts behind a model in which variable 0 explains all the others."""

    prior: Array
    """The smoothed counts of the hypothesis."""
    sensors: Mapping[int, SensorCounts]
    partners: Mapping[int, int]

    def draw(self, size: int, random: np.random.Generator) -> Codes:
        cases = np.zeros((size, len(self.sensors) + 1), np.int16, order="F")
        cases[:, 0] = random.choice(len(self.prior), size, p=self.prior / self.prior.sum())
        for variable in sorted(self.sensors, key=self._depth):
            partner = partner_codes(self.partners, variable, cases)
            rows = self.sensors[variable].table()[cases[:, 0], partner].cumsum(axis=1)
            cases[:, variable] = (rows < random.random((size, 1)) * rows[:, -1:]).sum(axis=1)
        return cases

    def _depth(self, variable: int) -> int:
        return 1 + self._depth(self.partners[variable]) if variable in self.partners else 0

    def most_telling_first(self) -> list[int]:
        """Order the sensors by their mutual information with the hypothesis."""
        return sorted(self.sensors, key=lambda v: -information(self.sensors[v].counts.sum(1)[None]))

    def reading(self, variables: Sequence[int]) -> "BayesCounts":
        """Return the model as someone uses it who reads only `variables`."""
        sensors = {variable: self.sensors[variable] for variable in variables}
        partners = {v: partner for v, partner in self.partners.items() if partner in sensors}
        return BayesCounts(self.prior, sensors, partners)

    def beliefs(self, cases: Codes, *, held_out: bool) -> Array:
        """Return each case's belief about the target, up to a factor."""
        own = np.eye(len(self.prior), dtype=bool)[cases[:, 0]]
        logs = np.log(self.prior - own * held_out)
        for variable, sensor in self.sensors.items():
            cell = np.s_[:, partner_codes(self.partners, variable, cases), cases[:, variable]]
            in_own, in_other = sensor.table(held_out, 0), sensor.table(0, held_out)
            shown = cases[:, [variable]] != MISSING
            logs += shown * np.log(np.where(own, in_own[cell].T, in_other[cell].T))
        return np.exp(logs - logs.max(axis=1, keepdims=True))


Fit = Callable[[Codes], BayesCounts]
"""A way to make a model from labelled rows."""


def partner_codes(partners: Mapping[int, int], variable: int, cases: Codes) -> Codes:
    """Return the column of a sensor's partner; all gaps if it has none."""
    if variable in partners:
        return cases[:, partners[variable]]
    return np.full_like(cases[:, 0], MISSING)


def shortfall(bayes: BayesCounts, labelled: Codes, payoffs: Array, seed: int) -> Shortfall | None:
    """Return the shortfall of the largest set that clearly delivers less than it promises.

    `payoffs` is [state of the target, action].
    """
    random = np.random.default_rng(seed)
    cells_a_row = sum(own.counts.shape[-1] + len(payoffs) for own in bayes.sensors.values())
    most = min(_MOST_ROWS, _MOST_CELLS // cells_a_row)
    real = labelled[random.permutation(len(labelled))[:most]]
    if len(real) < _FEWEST_ROWS:
        return None
    drawn = bayes.draw(most, random)
    drawn[np.resize(real, drawn.shape) == MISSING] = MISSING
    read = bayes.most_telling_first()
    while (kept := _share_kept(bayes.reading(read), drawn, real, payoffs)) is None:
        read = read[: len(read) // 2]
        if len(read) < _FEWEST_COLUMNS:
            return None
    return Shortfall(kept, len(read))


def delivers_more(rival: Fit, usual: Fit, labelled: Codes, payoffs: Array, seed: int) -> bool:
    """Tell whether `rival` gains clearly more than `usual`, by cross-validation.

    Leaving one out flatters links, which are chosen on the rows that judge them. It is quick,
    though, and a rival that fails even that test needs no other.
    """
    rows = labelled[np.random.default_rng(seed).permutation(len(labelled))[:_MOST_ROWS]]
    if len(rows) < _FEWEST_ROWS:
        return False
    best, plain = (_gains(fit(rows), rows, payoffs, held_out=True).mean() for fit in (rival, usual))
    if best - plain <= _LEAST_LEAD * abs(plain):
        return False
    fold = np.arange(len(rows)) % _FOLDS

    def paid(fit: Fit) -> Array:
        parts = [(fit(rows[fold != own]), rows[fold == own]) for own in range(_FOLDS)]
        return np.concatenate([_gains(*part, payoffs, held_out=False) for part in parts])

    own = paid(usual)
    lead = paid(rival) - own
    return bool(lead.mean() > max(2 * lead.std() / np.sqrt(len(rows)), _LEAST_LEAD * own.mean()))


def _share_kept(bayes: BayesCounts, drawn: Codes, real: Codes, payoffs: Array) -> float | None:
    promised = _gains(bayes, drawn, payoffs, held_out=False)
    delivered = _gains(bayes, real, payoffs, held_out=True)
    error = np.sqrt(sum(own.var() / len(own) for own in (promised, delivered)))
    promise, kept = float(promised.mean()), float(delivered.mean())
    if promise <= 0 or kept > min(_SHARE_TO_MENTION * promise, promise - 2 * error):
        return None
    return max(kept / promise, 0)


def _gains(bayes: BayesCounts, cases: Codes, payoffs: Array, *, held_out: bool) -> Array:
    """Return what the informed action pays in each case, beyond the best blind one."""
    informed = (bayes.beliefs(cases, held_out=held_out) @ payoffs).argmax(axis=1)
    return payoffs[cases[:, 0], informed] - payoffs[cases[:, 0], (bayes.prior @ payoffs).argmax()]
