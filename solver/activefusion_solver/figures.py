"""Numbers and percentages as a reader is shown them, in summaries and on the command line.

The page writes them by the same rules (`ui/format.ts`), so that a sentence from the solver agrees
with the table beside it. Both are held to the cases in `tests/twins/figures.json`.
"""

import math
from collections.abc import Sequence
from decimal import MAX_PREC, ROUND_HALF_UP, Context, Decimal

_ROUNDING = Context(prec=MAX_PREC, rounding=ROUND_HALF_UP)
"""Halves go away from zero, as in a spreadsheet. Python's own formats round them to even."""
_ROUNDING_ERROR = 1e-12
"""A share this close to 0 or 1 is taken to be exactly that."""


def fixed(value: float, decimals: int, *, padded: bool = True) -> str:
    """Round to so many decimals. Padded with zeros, a column lines up on its decimal point.

    >>> fixed(1234.5, 2), fixed(1234.5, 2, padded=False)
    ('1,234.50', '1,234.5')
    """
    if not math.isfinite(value):
        return str(value)
    rounded = _ROUNDING.quantize(Decimal(str(value)), Decimal(10) ** -decimals)
    written = f"{rounded:z,f}"
    return written if padded or not decimals else written.rstrip("0").rstrip(".")


def decimals_for(size: float, digits: int) -> int:
    """Return how many decimals show a number of this size to so many significant digits."""
    return max(0, digits - 1 - math.floor(math.log10(size))) if size else 0


def figure(value: float, digits: int = 4) -> str:
    """Round to so many significant digits, but never the whole part.

    >>> figure(1234567.8), figure(45.0), figure(0.0123456)
    ('1,234,568', '45', '0.01235')
    """
    size = abs(value)
    if not 1e-5 <= size < 1e15:
        return f"{value:z.{digits}g}".replace("e-0", "e-")
    return fixed(value, decimals_for(size, digits), padded=False)


def roundest(above: float, at_most: float, near: Sequence[float]) -> float:
    """Return a threshold between two numbers: the first of `near` to fit, in the fewest digits.

    >>> roundest(0.312, 0.487, [0.3995]), roundest(14, 15, [14.5, 15])
    (0.4, 15.0)
    """
    rounded = (float(f"{number:.{digits}e}") for digits in range(16) for number in near)
    return next((number for number in rounded if above < number <= at_most), at_most)


def percent(share: float, decimals: int = 1, *, padded: bool = False) -> str:
    """Write a share of 1 as a percentage. Only certainty is shown as 0% or 100%.

    >>> percent(0.25), percent(0.25, padded=True), percent(0.99999)
    ('25%', '25.0%', '>99.9%')
    """
    step = 10**-decimals
    if _ROUNDING_ERROR < share < step / 200:
        return f"<{fixed(step, decimals)}%"
    if 100 - step / 2 <= 100 * share < 100 * (1 - _ROUNDING_ERROR):
        return f">{fixed(100 - step, decimals)}%"
    return f"{fixed(100 * share, decimals, padded=padded)}%"


def percent_in_words(share: float) -> str:
    """Write a whole percentage for a sentence: "40%", "under 1%" or "over 99%"."""
    # A summary's shares are ratios of long sums, whose last digits are rounding error.
    return percent(round(share, 9), 0).replace("<", "under ").replace(">", "over ")


def range_in_words(
    above: float | None, at_most: float | None, decimals: int, unit: str | None, is_count: bool
) -> str:
    """Word a range of readings to follow "is". An end that is None is open.

    >>> range_in_words(110.57, None, 1, "mg/L", False), range_in_words(2, 5, 0, None, True)
    ('above 110.6 mg/L', '3 to 5')
    """

    def shown(number: float) -> str:
        return f"{fixed(number, decimals, padded=False)} {unit or ''}".rstrip()

    if above is None:
        return "any number" if at_most is None else f"at most {shown(at_most)}"
    if at_most is None:
        return f"{shown(above + 1)} or more" if is_count else f"above {shown(above)}"
    if is_count and above + 1 == at_most:
        return shown(at_most)
    return f"{fixed(above + is_count, decimals, padded=False)} to {shown(at_most)}"
