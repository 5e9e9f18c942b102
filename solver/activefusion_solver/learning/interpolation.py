"""A sensor's table as a blend of estimates that rest on more and more rows.

Few rows stand behind P(reading | hypothesis, partner), so that chance differences between its rows
pass for evidence. It is blended with the estimates that leave out the partner, the hypothesis and
both. This is Jelinek and Mercer's deleted interpolation (1980).
"""

from dataclasses import dataclass, replace

import numpy as np

from activefusion_solver.model.tables import Array

_SHARES = np.linspace(0, 1, 21)


def _weights(of_hypothesis: Array, of_partner: Array) -> Array:
    """Return the four estimates' weights, from how far the two parents are heeded."""
    return np.stack(
        [a * b for a in (of_hypothesis, 1 - of_hypothesis) for b in (of_partner, 1 - of_partner)],
        axis=-1,
    )


_CANDIDATES = _weights(*np.meshgrid(_SHARES, _SHARES)).reshape(-1, 4)


@dataclass(frozen=True)
class SensorCounts:
    """One sensor's counts, and how its table is estimated from them."""

    counts: Array
    """[state of the hypothesis, state of the partner, reading]. The last state of the partner holds
    the rows that lack it, which for a sensor without a partner are all of them."""
    smoothing: float
    weights: tuple[float, ...] = (1.0, 0.0, 0.0, 0.0)

    def table(self, left_out: float = 0, left_out_elsewhere: float = 0) -> Array:
        """Return P(reading | hypothesis, partner), laid out as the counts are.

        Each cell is estimated as if there were `left_out` fewer rows in it, and so many fewer with
        its partner and reading but another state of the hypothesis.
        """
        return np.asarray(self._estimates(left_out, left_out_elsewhere) @ self.weights)

    def blended(self, rows: Array) -> "SensorCounts":
        """Weigh the estimates by how well they predict each of `rows` when it is left out.

        The weights are the posterior mean over a grid, which is steadier than the best point.
        """
        seen = rows > 0
        predictions = self._estimates(1, 0)[seen]
        logs = np.array([rows[seen] @ np.log(predictions @ each) for each in _CANDIDATES])
        weights = np.average(_CANDIDATES, axis=0, weights=np.exp(logs - logs.max()))
        return replace(self, weights=tuple(weights))

    def _estimates(self, left_out: float, left_out_elsewhere: float) -> Array:
        pooled = self.counts.sum(axis=0, keepdims=True)
        estimates = []
        for counts, fewer in ((self.counts, left_out), (pooled, left_out + left_out_elsewhere)):
            any_partner = counts.sum(axis=1, keepdims=True)
            by_partner = np.concatenate([counts[:, :-1], any_partner], axis=1)
            estimates += [self._shares(own, fewer) for own in (by_partner, any_partner)]
        return np.stack(np.broadcast_arrays(*estimates), axis=-1)

    def _shares(self, counts: Array, fewer: float) -> Array:
        fewer_here = np.minimum(counts, fewer)
        totals = counts.sum(axis=-1, keepdims=True) - fewer_here + self.smoothing * counts.shape[-1]
        return np.asarray((counts - fewer_here + self.smoothing) / totals)
