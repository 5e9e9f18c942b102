"""A column's heading as people write it: with a unit, a currency or a short remark after it."""

import re

from activefusion_solver.formats.sheets.names import fold
from activefusion_solver.formats.sheets.numbers import CURRENCY

_SIGN = rf"[ ,/]+(?:in )?(?:%|{CURRENCY})|[%$£€]"
_ENDING = rf"(?:{_SIGN})?(?: per \w+| each| name| id)?(?:{_SIGN})?[ .*]*$"
_EXTRAS = re.compile(rf"^(?:unit|sensor|test) (?=cost|price)|{_ENDING}", re.IGNORECASE)
_LONGEST = 100
"""A longer cell is a sentence, and no heading with an ending."""


def bare_heading(heading: str) -> str:
    """Fold a heading and drop a unit in brackets, or a colon, after it."""
    return fold(re.split(r"[(\[:]", heading, maxsplit=1)[0])


def heading_stem(heading: str) -> str:
    """Like `bare_heading`, and also drop a unit with no brackets, and words that add nothing.

    >>> list(map(heading_stem, ["Unit cost in EUR", "Sens. %", "Test name", "Cost of delay"]))
    ['cost', 'sens', 'test', 'cost of delay']
    """
    bare = bare_heading(heading)
    return bare if len(bare) > _LONGEST else _EXTRAS.sub("", bare).rstrip(".")


CLOSE_SPELLINGS = (fold, bare_heading)
SPELLINGS = (*CLOSE_SPELLINGS, heading_stem)
"""The ways of reading a heading, from the strictest to the most lenient."""


def other_unit(heading: str, unit: str | None) -> str | None:
    """Return the unit in a heading's brackets, if it is not just another spelling of `unit`.

    >>> other_unit("CRP (mg/dL)", "mg/L"), other_unit("Heat [deg C]", "°C")
    ('mg/dL', None)
    """

    def plain(text: str) -> str:
        text = re.sub(r"^in |deg(?:rees?)?|[ °^]", "", fold(text).replace(" per ", "/"))
        return text.replace("μ", "u").replace("mcg", "ug")

    written = re.search(r"[(\[](.+)[)\]]\s*$", heading)
    return written[1] if written and unit and plain(written[1]) != plain(unit) else None
