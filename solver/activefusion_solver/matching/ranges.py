"""States that name ranges of a number: making them from data, and reading them back."""

import math
import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from activefusion_solver.figures import roundest
from activefusion_solver.model.tables import Array

_NUMBER = r"([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)"
_UNIT = r"(?: ?(?![km]\b)[a-zµμ°%][a-zµμ°%/²³]*)?"
"""Such as °C or mmHg. A lone k or m may be a multiple of the number, so it is not passed over."""
_BETWEEN = re.compile(rf"{_NUMBER}{_UNIT} ?(?:to|-|–|\.\.) ?{_NUMBER}{_UNIT}")
_INTERVAL = re.compile(rf"([\[(]){_NUMBER} ?[,;] ?{_NUMBER}([\])]){_UNIT}")
_BEYOND = re.compile(rf"(<=|>=|[<>≤≥]) ?{_NUMBER}{_UNIT}")
_OR_MORE = re.compile(rf"{_NUMBER}(?:\+{_UNIT}|{_UNIT} (?:or more|and over|and above))")
_SIGN_WORDS = {"below": "<", "under": "<", "less than": "<", "up to": "<=", "at most": "<="} | {
    "above": ">",
    "over": ">",
    "more than": ">",
    "at least": ">=",
}
_SIGN_WORD = re.compile(f"^(?:{'|'.join(_SIGN_WORDS)})")
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d\d?(?!\d))")


class Range(NamedTuple):
    """The numbers from `low` to `high`, both included."""

    low: float
    high: float


def cut_points(numbers: Array, rows: Array, bins: int) -> list[float]:
    """Return where to cut so that the bins hold about equally many of the `rows` of `numbers`.

    Each cut is the roundest number that splits the data as the quantile does.

    >>> cut_points(np.array([0.5, 1.234, 3.456, 9.0]), np.ones(4), 2)
    [3.0]
    """
    values, which = np.unique(numbers, return_inverse=True)
    below = np.cumsum(np.bincount(which, rows))
    wanted = below[-1] * np.arange(1, bins) / bins
    gaps = {int(np.abs(below[:-1] - share).argmin()) for share in wanted}
    ends = (map(float, values[gap : gap + 2]) for gap in sorted(gaps))
    return [roundest(low, high, [high, low / 2 + high / 2]) for low, high in ends]


def range_names(cuts: Sequence[float]) -> list[str]:
    """Name the bins. A number that is a cut belongs to the bin above it.

    >>> range_names([45.0, 55.5])
    ['< 45', '45 to 55.5', '>= 55.5']
    """
    texts = [repr(cut).removesuffix(".0") for cut in cuts]
    return [f"< {texts[0]}", *(f"{a} to {b}" for a, b in pairwise(texts)), f">= {texts[-1]}"]


def read_ranges(states: Sequence[str]) -> dict[int, Range]:
    """Return the range of each state that names one, by the state's number.

    >>> read_ranges(["none", "1-3", "at least 4 mm"])
    {1: Range(low=1.0, high=3.0), 2: Range(low=4.0, high=inf)}
    """
    ranges = (_read_range(state.strip().lower().replace("−", "-")) for state in states)
    return {number: found for number, found in enumerate(ranges) if found}


def _read_range(state: str) -> Range | None:
    """Read a state such as "[1, 5)" or ">= 5" as a range of numbers; None if it is not one."""
    if interval := _INTERVAL.fullmatch(state):
        low, high = float(interval[2]), float(interval[3])
        return Range(
            math.nextafter(low, math.inf) if interval[1] == "(" else low,
            math.nextafter(high, -math.inf) if interval[4] == ")" else high,
        )
    state = _SIGN_WORD.sub(lambda word: _SIGN_WORDS[word[0]], _DECIMAL_COMMA.sub(".", state))
    if between := _BETWEEN.fullmatch(state):
        return Range(float(between[1]), float(between[2]))
    if or_more := _OR_MORE.fullmatch(state):
        return Range(float(or_more[1]), math.inf)
    if beyond := _BEYOND.fullmatch(state):
        sign, edge = beyond[1], float(beyond[2])
        if sign[0] in "<≤":
            return Range(-math.inf, math.nextafter(edge, -math.inf) if sign == "<" else edge)
        return Range(math.nextafter(edge, math.inf) if sign == ">" else edge, math.inf)
    return None


def range_of(number: float, ranges: Mapping[int, Range]) -> int | None:
    """Find a number's range. A shared edge goes to "≤ edge" if there is one, else upward."""
    holding = [i for i, (low, high) in ranges.items() if low <= number <= high]
    return max(holding, key=lambda i: (ranges[i].low == -math.inf, ranges[i].low), default=None)
