"""Wording figures and names for a terminal."""

import math
import re
from collections.abc import Iterable

from activefusion_solver.public import figures

# C0 and C1 controls, bar the line feed, and the marks that reverse the direction of what follows.
_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Spell out the characters that a terminal would obey instead of showing."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def amount(value: float, scale: float | None = None) -> str:
    """Write about five figures. Amounts given the same `scale` line up on the decimal point.

    >>> amount(1234.5678), amount(0.25), amount(40, scale=80)
    ('1,234.57', '0.25', '40.000')
    """
    size = abs(value if scale is None else scale)
    if not math.isfinite(size) or 0 < size < 1e-6:
        return f"{value:.4g}"
    decimals = max(2, figures.decimals_for(size, 5))
    return figures.fixed(value, decimals, padded=scale is not None)


def percent(probability: float) -> str:
    """Write a probability for a column. A rare event keeps its first digit, however small."""
    if 0 < probability < 5e-5:
        return f"{figures.figure(100 * probability, 1)}%"
    return figures.percent(probability, 2, padded=True)


def names(members: Iterable[str], empty: str = "(no sensors)") -> str:
    return ", ".join(members) or empty
