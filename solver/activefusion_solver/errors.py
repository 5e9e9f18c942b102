"""What goes wrong, said so that the user can find and mend it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice

_SHOWN_FLAWS = 25
_SHOWN_NAMES = 8


@dataclass(frozen=True)
class Flaw:
    """One mistake in the input: a stable code, a sentence, and the place to highlight."""

    code: str
    message: str
    node: str | None = None
    field: str | None = None
    row: int | None = None
    """Index of the table row, from 0."""
    given: dict[str, str] | None = None
    """The parent states of that row."""
    column: int | None = None
    """Index of the cell in that row, from 0, if it holds a formula."""
    parameter: str | None = None
    """The parameter that is at fault, or the first that the cell uses."""


class InputError(ValueError):
    """Something the user got wrong. `code` and `node` are those of the first of its `flaws`."""

    def __init__(
        self, code: str, message: str, node: str | None = None, flaws: Sequence[Flaw] = ()
    ) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.node = node
        self.flaws = tuple(flaws) or (Flaw(code, message, node),)

    def __reduce__(self) -> tuple[type["InputError"], tuple[object, ...]]:
        return type(self), (self.code, self.message, self.node, self.flaws)

    @classmethod
    def from_flaws(cls, flaws: Sequence[Flaw]) -> "InputError":
        """Report several mistakes at once."""
        first = flaws[0]
        if len(flaws) == 1:
            return cls(first.code, first.message, first.node, flaws)
        lines = [f"There are {len(flaws)} problems:"]
        lines += [f"- {flaw.message}" for flaw in flaws[:_SHOWN_FLAWS]]
        if len(flaws) > _SHOWN_FLAWS:
            lines.append(f"- and {len(flaws) - _SHOWN_FLAWS} more.")
        return cls(first.code, "\n".join(lines), first.node, flaws)


class StoppedError(Exception):
    """The caller cancelled work that had no answer to give yet."""


def listing(items: Sequence[str]) -> str:
    """Join items as in a sentence: "A, B and C"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def quoted(names: Iterable[str]) -> str:
    """List names for a message, shortening a long list.

    >>> quoted(["a", "b", "c"])
    "'a', 'b' and 'c'"
    """
    everything = list(names)
    shown = [f"'{name}'" for name in everything[:_SHOWN_NAMES]]
    if len(everything) > _SHOWN_NAMES:
        shown.append(f"{len(everything) - _SHOWN_NAMES} more")
    return listing(shown)


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """Return a sentence, with a leading space, that offers the closest known name; or ""."""
    # Matching is quadratic in the length of the names, so both are capped.
    folded = {other[:80].casefold(): other for other in islice(known, 5000)}
    close = get_close_matches(name.strip()[:80].casefold(), folded, n=1)
    return f" Did you mean '{folded[close[0]]}'?" if close else ""
