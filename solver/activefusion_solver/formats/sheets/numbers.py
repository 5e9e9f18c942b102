"""Numbers as spreadsheets show them: decimal commas, grouped thousands, money, percentages.

The browser reads the same spellings (`document/numbers.ts`). Both readers are held to the cases in
`tests/number_spellings.json`.
"""

import math
import re
import unicodedata
from collections.abc import Iterable, Set
from decimal import Decimal
from functools import lru_cache
from typing import Literal

Quantity = Literal["amount", "probability", "count", "measurement", "angle"]
"""What a number stands for, which can rule out a reading of it.

A probability or an angle never reaches a thousand, and a count is whole. Only amounts and
probabilities may be fractions: in a column of data, "120/80" and "1/3" mean something else.
"""
_WITH_FRACTIONS = ("amount", "probability")

CURRENCY = (
    r"(?:[A-Z]{0,2}[$£¥฿₠-₿]|USD|EUR(?:OS?)?|GBP|CHF|JPY|CAD|AUD|NZD|CNY|INR|SEK|NOK|DKK|PLN|CZK"
    r"|HUF|BRL|MXN|ZAR|kr\.?|Fr\.|zł|Kč)"
)
_SAME_CURRENCY = {"USD": "$", "US$": "$", "EUR": "€", "EURO": "€", "EUROS": "€", "GBP": "£"}
_NUMBER = re.compile(
    rf"(?P<sign>[+-]?) ?(?P<before>{CURRENCY})? ?(?P<inner_sign>-?) ?"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?[.,]?)"
    r"(?:(?P<exponent>e[+-]?[0-9]{1,3})| ?/ ?(?P<divisor>[1-9][0-9]*)|(?<=[.,])--?)?"
    rf" ?(?P<after>%|{CURRENCY})?",
    re.IGNORECASE,
)
_ACCOUNTING_NEGATIVE = re.compile(r"([^(0-9]*)\((.*)\)([^)0-9]*)")
_ACCOUNTING_ZERO = re.compile(rf"{CURRENCY} ?-|- ?{CURRENCY}", re.IGNORECASE)
_EITHER = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_WITH_MARK = {
    ".": re.compile(
        r"(?:\d*|[1-9]\d{0,2}([,' ])\d{3}(?:\1\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d*)?"
    ),
    ",": re.compile(r"(?:\d*|[1-9]\d{0,2}([.' ])\d{3}(?:\1\d{3})*)(?:,\d*)?"),
}
_SIGNS = str.maketrans("−–’", "--'")
_FULL_WIDTH = re.compile("[\uff01-\uffe6]+")
_LONGEST = 400


class AmbiguousNumberError(ValueError):
    """A number such as "1.250", whose separator nothing settles."""


@lru_cache(maxsize=1)  # Several questions are asked of one cell in a row.
def _parts(text: str) -> re.Match[str] | None:
    if len(text) > _LONGEST:
        return None
    # Normalising all of the text would turn "10²" into 102.
    narrow = _FULL_WIDTH.sub(lambda wide: unicodedata.normalize("NFKC", wide[0]), text)
    plain = " ".join(narrow.translate(_SIGNS).split())
    if _ACCOUNTING_ZERO.fullmatch(plain):
        plain = plain.replace("-", "0")
    elif negative := _ACCOUNTING_NEGATIVE.fullmatch(plain):
        plain = "-" + "".join(negative.groups())
    parts = _NUMBER.fullmatch(plain)
    if not parts or (parts["sign"] and parts["inner_sign"]):
        return None
    return None if parts["before"] and parts["after"] == "%" else parts


def _possible_marks(parts: re.Match[str]) -> list[str]:
    digits = parts["digits"]
    if parts["exponent"] and (either := _EITHER.fullmatch(digits)):
        return [either[1]]  # Scientific notation never groups thousands.
    return [mark for mark, pattern in _WITH_MARK.items() if pattern.fullmatch(digits)]


def _doubtful_mark(parts: re.Match[str]) -> str | None:
    """Return a separator that may either begin the decimals or group the thousands."""
    either = _EITHER.fullmatch(parts["digits"])
    return either[1] if either and not parts["exponent"] else None


def is_number(text: str) -> bool:
    return bool((parts := _parts(text)) and _possible_marks(parts))


def is_ambiguous(text: str) -> bool:
    """Say whether the value of `text` depends on which decimal mark is in use."""
    return bool((parts := _parts(text)) and _doubtful_mark(parts))


def decimal_mark(text: str) -> str | None:
    """Return the decimal mark that `text` proves to be in use.

    >>> decimal_mark("1,5"), decimal_mark("1,234,567"), decimal_mark("1,234")
    (',', '.', None)
    """
    if not (parts := _parts(text)):
        return None
    if parts["before"] in ("$", "£") and _doubtful_mark(parts) == ",":
        return "."  # Where these signs lead an amount, commas group its thousands.
    marks = _possible_marks(parts)
    return marks[0] if len(marks) == 1 else None


def decimal_marks(texts: Iterable[str]) -> set[str]:
    """Return the decimal marks that any of `texts` proves to be in use."""
    marks = set[str]()
    for text in texts:
        telling = ("." in text or "," in text) and not _EITHER.fullmatch(text)
        if telling and (mark := decimal_mark(text)):
            marks.add(mark)
    return marks


def unit(text: str) -> str:
    """Return the currency or percent sign of a number; "" if it has none."""
    parts = _parts(text)
    sign = (parts["after"] or parts["before"] or "").upper() if parts else ""
    return _SAME_CURRENCY.get(sign, sign)


def parse_number(text: str, marks: Set[str] = frozenset(), quantity: Quantity = "amount") -> float:
    """Read a number, or raise `ValueError` with the end of a sentence about it.

    "1,234" and "1.234" are settled by `marks`, the decimal marks that the numbers around it prove.

    >>> parse_number("1.234,50 €"), parse_number("12.5%"), parse_number("1,234", {"."})
    (1234.5, 0.125, 1234.0)
    """
    parts = _parts(text)
    possible = _possible_marks(parts) if parts else []
    if not parts or not possible or (parts["divisor"] and quantity not in _WITH_FRACTIONS):
        example = "0.25 or 25%" if quantity == "probability" else "12.5"
        raise ValueError(f"is not a number. Write one such as {example}.")
    mark = possible[0]
    if written := _doubtful_mark(parts):
        mark = _settled(parts, written, marks or decimal_marks([text]), quantity)
    plain = re.sub(rf"[^\d{mark}]", "", parts["digits"]).replace(",", ".")
    exact = Decimal(f"{parts['sign'] or parts['inner_sign']}{plain}{parts['exponent'] or ''}")
    value = float(exact / 100 if parts["after"] == "%" else exact) / float(parts["divisor"] or 1)
    if not math.isfinite(value):
        raise ValueError("is too large a number.")
    return value + 0.0  # This turns −0 into 0.


def _settled(parts: re.Match[str], written: str, marks: Set[str], quantity: Quantity) -> str:
    """Return the decimal mark of a number whose one separator, `written`, could be either."""
    if quantity in ("probability", "angle"):
        return written
    if len(marks) == 1:
        return next(iter(marks))
    if parts["after"] == "%":
        return written
    if quantity == "count" and not marks:
        return "," if written == "." else "."
    whole, decimal = parts["digits"].replace(written, ""), parts["digits"].replace(",", ".")
    # A fourth decimal is the one way to write 1.125 that cannot be mistaken.
    small = decimal.rstrip("0").rstrip(".") if decimal.endswith("0") else f"{decimal}0"
    sign = (parts["sign"] or parts["inner_sign"]).strip("+")
    raise AmbiguousNumberError(
        f"could mean {sign}{whole} or {sign}{small}. Write the one you mean."
    )
