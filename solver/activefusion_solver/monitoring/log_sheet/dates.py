"""Dates and times of day, as people and programs write them.

The standard library reads ISO 8601 and dateutil reads the names of months. Dates of numbers alone
are read here, in every order, because dateutil would guess the order anew for each of them.
"""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import NamedTuple, get_args

from dateutil import parser

from activefusion_solver.monitoring.log_sheet.lengths import DAY, HOUR, MINUTE
from activefusion_solver.monitoring.log_sheet.schema import DateOrder

ORDERS: tuple[DateOrder, ...] = get_args(DateOrder)
EPOCH = datetime(1970, 1, 1)
NO_YEAR = 1904
"""The year given to a date that names none; a leap year, so that any day is in it."""

_LONGEST = 80
_NAMES = parser.parserinfo()
_CLOCK = re.compile(
    r"(?<![\d:+])T?(?P<hour>\d{1,6})"
    r"(?:[:h](?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,:]\d+)?))?|(?= ?[ap]\.?m\b))(?![\d:])"
    r" ?(?:(?P<half>[ap])\.?m\b\.?)? ?(?:uhr\b|h\b)?"
    r" ?\(?(?P<zone>(?:z|utc|gmt|[a-z]{1,3}t|mes?z)\b)?\)?"
    r" ?(?:(?P<sign>[+-])(?P<east>\d\d?):?(?P<east_minute>\d\d)?(?![\d/.-]))?",
    re.IGNORECASE,
)
_DOTTED_CLOCK = re.compile(r"(?<=\d\d )(\d\d?)\.(\d\d)(?:\.(\d\d))?$")
_ELAPSED_DAYS = re.compile(r"(\d{1,5}) days?")
_ZONE_HOURS = {
    name: hours
    for hours, names in {
        -8: "pst",
        -7: "pdt mst",
        -6: "mdt cst",
        -5: "cdt est",
        -4: "edt",
        0: "z utc gmt wet",
        1: "bst west cet mez",
        2: "cest mesz eet",
        3: "eest",
        10: "aest",
        11: "aedt",
        12: "nzst",
        13: "nzdt",
    }.items()
    for name in names.split()
}
_NUMBERS = re.compile(r"(\d{1,4}) ?[-/.年 ] ?(\d{1,4})(?: ?[-/.月 ] ?(\d{1,4}))?[.月日]?")
_QUARTER = re.compile(r"(?:(\d{4})[-/ ]?)?q([1-4])(?:[-/ ]?(\d{4}))?")
_MONTH_AND_TWO_DIGITS = re.compile(r"([a-z]+) ?[-'/](\d\d)")
_WORD = re.compile(r"[^\W\d_]{3,}")


class Stamp(NamedTuple):
    """A cell, taken apart. Most cells of a log share their date, which is then read only once."""

    date: str
    seconds: float | None
    """The time of day."""
    offset: float | None
    """How many seconds its clock is ahead of UTC."""


def split_stamp(text: str) -> Stamp:
    """Take the time of day and the zone out of a cell.

    >>> split_stamp("Jan 5, 2026 6:30 PM EST")
    Stamp(date='jan 5, 2026', seconds=66600.0, offset=-18000)
    """
    text = " ".join(text[:_LONGEST].split())
    if text[:4].isdigit() and len(text) > 10 and not text.isdigit():
        with suppress(ValueError):
            iso = datetime.fromisoformat(text)
            seconds = iso.hour * HOUR + iso.minute * MINUTE + iso.second + iso.microsecond / 1e6
            ahead = iso.utcoffset()
            offset = None if ahead is None else ahead.total_seconds()
            # Spreadsheets give a bare time of day one of the first dates that they know.
            return Stamp(iso.date().isoformat() if iso.year > 1900 else "", seconds, offset)
    text = _DOTTED_CLOCK.sub(lambda parts: ":".join(filter(None, parts.groups())), text).lower()
    if not (clock := _CLOCK.search(text)):
        return Stamp(text, None, None)
    hour, minute = int(clock["hour"]), int(clock["minute"] or 0)
    second = float(re.sub("[,:]", ".", clock["second"] or "0"))
    rest = f"{text[: clock.start()]} {text[clock.end() :]}".strip(" ,-_").removesuffix(" at")
    if minute > 59 or second >= 61 or hour > (12 if clock["half"] else 24 if rest else hour):
        return Stamp(text, None, None)
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"] == "p")
    if days := _ELAPSED_DAYS.fullmatch(rest):
        hour, rest = hour + 24 * int(days[1]), ""
    return Stamp(" ".join(rest.split()), hour * HOUR + minute * MINUTE + second, _offset(clock))


def _offset(clock: re.Match[str]) -> float | None:
    if clock["sign"]:
        seconds = int(clock["east"]) * HOUR + int(clock["east_minute"] or 0) * MINUTE
        return seconds if clock["sign"] == "+" else -seconds
    hours = _ZONE_HOURS.get(clock["zone"])
    return None if hours is None else hours * HOUR


def is_weekday(text: str) -> bool:
    return _NAMES.weekday(text.rstrip(".")) is not None


def read_date(text: str, order: DateOrder) -> date | None:
    """Read the date of a `Stamp`. A month, quarter or week stands for its first day.

    >>> [str(read_date(text, "dmy")) for text in ("3/4/26", "2026-03-04", "q2 2026", "4/13/26")]
    ['2026-04-03', '2026-03-04', '2026-04-01', 'None']
    """
    words = _WORD.findall(text)
    with suppress(ValueError, OverflowError):
        if len(words) == 1 and is_weekday(words[0]) and any(map(str.isdigit, text)):
            text, words = text.replace(words[0], "").strip(" ,.()"), []
        if numbers := _NUMBERS.fullmatch(text):
            return _from_numbers([part for part in numbers.groups() if part], order)
        if (quarter := _QUARTER.fullmatch(text)) is not None:
            return date(int(quarter[1] or quarter[3] or NO_YEAR), 3 * int(quarter[2]) - 2, 1)
        short = _MONTH_AND_TWO_DIGITS.fullmatch(text)
        if short and order != "mdy" and (month := _NAMES.month(short[1])):
            return date(_NAMES.convertyear(int(short[2])), month, 1)
        if any(_NAMES.month(word) or is_weekday(word) for word in words):
            return parser.parse(text, default=datetime(NO_YEAR, 1, 1), ignoretz=True).date()
        return date.fromisoformat(text.upper())
    return None


def _from_numbers(parts: list[str], order: DateOrder) -> date:
    if len(parts[0]) == 4:
        roles = "ymd"
    elif len(parts) == 2:
        roles = "my" if len(parts[1]) == 4 else order.replace("y", "")
    elif order == "ymd" and len(parts[2]) == 4:
        raise ValueError
    else:
        roles = order
    found = dict(zip(roles, parts, strict=False))
    if len(found.get("y", "00")) not in (2, 4):
        raise ValueError
    year = _NAMES.convertyear(int(found.get("y", NO_YEAR)))
    return date(year, int(found["m"]), int(found.get("d", 1)))


def moment_at(seconds: float) -> datetime:
    return EPOCH + timedelta(seconds=float(seconds))


def seconds_at(day: date) -> float:
    return (day - EPOCH.date()).days * DAY
