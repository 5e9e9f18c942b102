"""Names that a format allows, kept distinct."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping

Rule = Callable[[str], str]

_KEYWORDS = {
    *("network", "variable", "probability", "property", "type", "discrete", "default", "table"),
    *("net", "node", "decision", "utility", "potential", "data", "states", "experience"),
    *("continuous", "function", "temporal", "class", "instance", "model_nodes", "model_data"),
}
_SIGNS = str.maketrans(
    {"<": " lt ", ">": " gt ", "=": " eq ", "+": " plus ", "%": " pct ", "ß": "ss"}
)


def identifier(name: str) -> str:
    """Letters, digits and underscores, beginning with a letter.

    >>> identifier("Météo >= 7.5"), identifier("2nd")
    ('Meteo_gt_eq_7_5', 'x2nd')
    """
    plain = unicodedata.normalize("NFKD", name.translate(_SIGNS)).encode("ascii", "ignore").decode()
    word = "_".join(re.findall(r"\w+", plain))
    return word if word[:1].isalpha() else f"x{word}"


def unreserved(name: str) -> str:
    """An identifier that is no keyword of BIF or NET."""
    word = identifier(name)
    return f"{word}_" if word in _KEYWORDS else word


def word_or_number(name: str) -> str:
    return name if re.fullmatch("0|[1-9][0-9]{0,8}", name) else unreserved(name)


def printable(text: str) -> str:
    """Replace the characters that XML forbids or that a one-line string cannot hold."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def paragraphs(text: str) -> str:
    return "\n".join(map(printable, text.splitlines())).strip()


def without_quotes(text: str) -> str:
    """pyAgrum ends a string of a NET file at any quotation mark, escaped or not."""
    return paragraphs(text).replace('"', "'")


def quotable(name: str) -> str:
    """Any text that needs no escape between quotation marks."""
    return printable(name).replace('"', "'").replace("\\", "/") or "x"


def distinct(names: Iterable[str], rule: Rule) -> dict[str, str]:
    """Map each name to a legal one. Names that are legal already stay as they are."""
    legal = {name: rule(name) for name in names}
    taken, tried = {name for name, word in legal.items() if name == word}, Counter[str]()
    for name, word in legal.items():
        if name != word:
            while legal[name] in taken:
                tried[word] += 1
                legal[name] = f"{word}_{tried[word] + 1}"
            taken.add(legal[name])
    return legal


def renamed(legal: Mapping[str, str]) -> dict[str, str]:
    """Map each legal name back to the one it replaces, where they differ."""
    return {word: name for name, word in legal.items() if name != word}
