"""The inner loop of the exact EVSI, compiled by Numba for the usual few states.

It has a module of its own because importing Numba takes longer than most solves.
"""

import numpy as np
from numba import njit

from activefusion_solver.model.tables import Array

_TILE = 1024


@njit(cache=True, nogil=True, fastmath=True)
def stream_three(gains: Array, left: Array, right: Array) -> Array:
    """Return Σ_b max(0, max_d Σ_θ gains[d, θ]·left[θ, a]·right[θ, b]) for each a.

    There are at most three states, and the actions are taken three at a time, so that all weights
    stay in registers while the loop over b is vectorised.
    """
    actions, states = gains.shape
    totals = np.zeros(left.shape[1])
    w = np.zeros((actions + 3, 3))
    best = np.empty(_TILE if actions > 3 else 0)
    for start in range(0, right.shape[1], _TILE):
        x = right[0, start : start + _TILE]
        y = right[min(1, states - 1), start : start + _TILE]
        z = right[states - 1, start : start + _TILE]
        for a in range(left.shape[1]):
            for d in range(actions):
                for t in range(states):
                    w[d, t] = gains[d, t] * left[t, a]
            p0, p1, p2 = w[0, 0], w[0, 1], w[0, 2]
            q0, q1, q2 = w[1, 0], w[1, 1], w[1, 2]
            r0, r1, r2 = w[2, 0], w[2, 1], w[2, 2]
            total = 0.0
            if actions == 1:
                for b in range(len(x)):
                    total += max(p0 * x[b] + p1 * y[b] + p2 * z[b], 0.0)
            elif actions == 2:
                for b in range(len(x)):
                    p = max(p0 * x[b] + p1 * y[b] + p2 * z[b], 0.0)
                    total += max(q0 * x[b] + q1 * y[b] + q2 * z[b], p)
            elif actions <= 3:
                for b in range(len(x)):
                    p = max(p0 * x[b] + p1 * y[b] + p2 * z[b], 0.0)
                    q = max(q0 * x[b] + q1 * y[b] + q2 * z[b], r0 * x[b] + r1 * y[b] + r2 * z[b])
                    total += max(p, q)
            else:
                best[: len(x)] = 0.0
                for d in range(0, actions, 3):
                    p0, p1, p2 = w[d, 0], w[d, 1], w[d, 2]
                    q0, q1, q2 = w[d + 1, 0], w[d + 1, 1], w[d + 1, 2]
                    r0, r1, r2 = w[d + 2, 0], w[d + 2, 1], w[d + 2, 2]
                    for b in range(len(x)):
                        p = max(p0 * x[b] + p1 * y[b] + p2 * z[b], best[b])
                        q = max(q0 * x[b] + q1 * y[b] + q2 * z[b], p)
                        best[b] = max(r0 * x[b] + r1 * y[b] + r2 * z[b], q)
                for b in range(len(x)):
                    total += best[b]
            totals[a] += total
    return totals


@njit(cache=True, nogil=True)
def total_of_three(gains: Array, left: Array, right: Array) -> float:
    """Add up `stream_three` for halves [θ, 1, outcome], with no array made in Python."""
    states = len(left)
    return stream_three(gains, left.reshape(states, -1), right.reshape(states, -1)).sum()
