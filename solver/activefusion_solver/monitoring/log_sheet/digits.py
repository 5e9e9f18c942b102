"""Dates and times of day that look like plain numbers: 0830, 8.30, 29.01, 202601, 260131.

Read as numbers, these would show a gap at the end of every hour, month or year.
"""

import re
from collections.abc import Sequence

import numpy as np

_CLOCK = re.compile(r"(?:([01]?\d|2[0-4])[.,]?)?([0-5]\d)|0")
_YEAR = r"((?:19|20)\d\d)"
_DATES = (
    ("", _YEAR + r"([01]\d)([0-3]\d)", r"\1-\2-\3"),
    ("", _YEAR + r"([01]\d)([0-3]\d)([0-2]\d)([0-5]\d)", r"\1-\2-\3 \4:\5"),
    ("", _YEAR + r"([01]\d)([0-3]\d)([0-2]\d)([0-5]\d)([0-5]\d)", r"\1-\2-\3 \4:\5:\6"),
    ("week", _YEAR + r"\.?([0-5]\d)", r"\1-W\2"),
    ("date|month|time", _YEAR + r"\.?(0[1-9]|1[0-2])", r"\1-\2"),
    ("date|month", r"(0?[1-9]|1[0-2])\." + _YEAR, r"\2-\1"),
    ("month", r"(0?[1-9]|1[0-2])/(\d\d)", r"20\2-\1"),
    ("date", r"(\d\d)(\d\d)(\d\d)", r"\1-\2-\3"),
    ("date", r"([0-3]?\d)\.([01]?\d)", r"\1.\2."),
)
"""The words of which a heading needs one, the form of the cells, and how to spell it out."""


def spelled_out(heading: str, texts: Sequence[str]) -> list[str] | None:
    """Return the cells of a column with separators put in, if its numbers are really times.

    >>> spelled_out("time", ["0830", "0900"]), spelled_out("time", ["830", "860"])
    (['08:30', '09:00'], None)
    """
    numbers = [text for text in texts if text[:1].isdigit()]
    for words, form, spelling in _DATES:
        cell = re.compile(f"^{form}$")
        if numbers and re.search(words, heading) and all(map(cell.match, numbers)):
            return [cell.sub(spelling, text) for text in texts]
    if heading in ("time", "hour") and numbers and all(map(_CLOCK.fullmatch, numbers)):
        clocks = {text: re.sub(r"\D", "", text).zfill(4) for text in numbers}
        padded = any(len(text) == 4 and text.isdigit() and text[0] == "0" for text in numbers)
        if padded or _jumps_by_the_hour([int(digits) for digits in clocks.values()]):
            return [f"{clocks[t][:2]}:{clocks[t][2:]}" if t in clocks else t for t in texts]
    return None


def _jumps_by_the_hour(numbers: Sequence[int]) -> bool:
    """Tell 830, 900, 930 from counts, which are evenly spaced, and from years."""
    gaps = np.diff(numbers)
    if len({number // 100 for number in numbers}) < 2 or 1900 < min(numbers) < max(numbers) < 2100:
        return False
    return bool(np.ptp(gaps) and ((gaps % 100).any() or gaps.min() < 0 < gaps.max()))
