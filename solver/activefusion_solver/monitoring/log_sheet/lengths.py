"""Lengths of time, as people write them: "15 min", "weekly", "3 months"."""

import re
from typing import Literal, NamedTuple

MINUTE, HOUR, DAY, WEEK = 60, 3_600, 86_400, 604_800

Scale = Literal["seconds", "months", "number"]


class Length(NamedTuple):
    """Months are counted apart from seconds, since they differ in length."""

    amount: float
    scale: Scale

    def __str__(self) -> str:
        for name, unit in _LONGEST_FIRST:
            count = round(self.amount / unit.amount, 6)
            if unit.scale == self.scale and count >= 1 and (count.is_integer() or name == "second"):
                return f"1 {name}" if count == 1 else f"{count:.12g} {name}s"
        return f"{self.amount:g} seconds" if self.scale == "seconds" else f"{self.amount:g}"


ONE = Length(1, "number")
UNITS = {
    "year": Length(12, "months"),
    "quarter": Length(3, "months"),
    "month": Length(1, "months"),
    "week": Length(WEEK, "seconds"),
    "day": Length(DAY, "seconds"),
    "hour": Length(HOUR, "seconds"),
    "minute": Length(MINUTE, "seconds"),
    "second": Length(1, "seconds"),
    "millisecond": Length(0.001, "seconds"),
}
_LONGEST_FIRST = [(name, unit) for name, unit in UNITS.items() if name != "quarter"]
_SHORT = {"y": "year", "yr": "year", "mo": "month", "w": "week", "wk": "week", "d": "day"} | {
    "daily": "day",
    "h": "hour",
    "hr": "hour",
    "min": "minute",
    "s": "second",
    "sec": "second",
    "ms": "millisecond",
}
_LENGTH = re.compile(r"(\d{1,12}(?:\.\d{1,12})?)? ?([a-z]*)")


def unit_named(word: str) -> str | None:
    """Return the key in `UNITS` that a word in lower case stands for."""
    spellings = (word, word.removesuffix("s"), word.removesuffix("ly"))
    return next((name for s in spellings if (name := _SHORT.get(s, s)) in UNITS), None)


def parse_length(text: str) -> Length:
    """Read a length, or raise `ValueError`.

    >>> str(parse_length("14d")), str(parse_length("Quarterly")), str(parse_length("2.5"))
    ('2 weeks', '3 months', '2.5')
    """
    if found := _LENGTH.fullmatch(text.strip().lower()):
        name = unit_named(found[2])
        unit = UNITS[name] if name else ONE
        amount = float(found[1] or 1) * unit.amount
        whole = unit.scale != "months" or float(amount).is_integer()
        if amount and whole and (name or (found[1] and not found[2])):
            return Length(amount, unit.scale)
    raise ValueError("write a length such as '15 minutes', '1 week' or '3 months', or 'uneven'")
