"""Matching what people typed to the names that a model uses.

Texts are compared after Unicode normalisation (NFKC) and case folding. A near miss is only
suggested, never accepted, since a wrong guess would change the data silently.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

from activefusion_solver.errors import InputError, did_you_mean, quoted
from activefusion_solver.model.document import Cell, ChanceNode, DecisionNode, WrittenNode

MISSING_TEXTS = frozenset({"", "?", "na", "n/a", "#n/a", "nan"})
"""Folded texts that mean "no value" in a cell, unless they name a state."""

_GAPS = re.compile(r"[\s_\u200b\ufeff]+")
_DECIMAL = re.compile(r"([+-]?\d+)(?:[.,](\d{0,2}|\d{4,}))?")


def fold(text: str) -> str:
    """Drop the differences that people do not see as differences.

    >>> fold("  Blood_Pressure "), fold("2,50"), fold("1.0")
    ('blood pressure', '2.5', '1')
    """
    plain = _GAPS.sub(" ", unicodedata.normalize("NFKC", text)).strip().casefold()
    if number := _DECIMAL.fullmatch(plain):
        return f"{number[1]}.{number[2] or ''}".rstrip("0").rstrip(".")
    return plain


class Names:
    """Known names, found whatever their letter case and spacing, or by their labels."""

    def __init__(
        self,
        names: Iterable[str],
        labels: Mapping[str, str | None] | None = None,
        *,
        what: str = "a node of the model",
        code: str = "unknown_node",
        node: str | None = None,
    ) -> None:
        self._names = dict.fromkeys(names)
        self._what, self._code, self._node = what, code, node
        self._folded: dict[str, list[str]] = {}
        for name in self._names:
            self._folded.setdefault(fold(name), []).append(name)
        by_label: dict[str, list[str]] = {}
        for name, label in (labels or {}).items():
            if label:
                by_label.setdefault(fold(label), []).append(name)
        self._folded = by_label | self._folded

    @classmethod
    def of_nodes(cls, nodes: Sequence[WrittenNode], what: str = "a node of the model") -> "Names":
        labels = {node.id: node.label for node in nodes}
        return cls(labels, labels, what=what)

    @classmethod
    def of_states(cls, node: "ChanceNode[Cell] | DecisionNode[Cell]") -> "Names":
        labels = dict(zip(node.states, node.state_labels or (), strict=False))
        what = f"a state of '{node.id}'"
        return cls(node.states, labels, what=what, code="unknown_state", node=node.id)

    @property
    def spellings(self) -> list[str]:
        """Every accepted spelling, for `read_sheet` to know the header by."""
        return list(self._folded)

    def find(self, text: str) -> str | None:
        """Return the one name that `text` stands for, if there is one."""
        if text in self._names:
            return text
        matches = self._folded.get(fold(text), [])
        return matches[0] if len(matches) == 1 else None

    def match(self, text: str, place: str) -> str:
        """Like `find`, but fail with a message that starts with `place`."""
        if (name := self.find(text)) is None:
            raise self.mismatch(text, place)
        return name

    def mismatch(self, text: str, place: str) -> InputError:
        """Say why `find` found nothing."""
        if matches := self._folded.get(fold(text)):
            fault = f"could be any of {quoted(matches)}. Write one of these exactly."
        else:
            advice = did_you_mean(text, self._names) or f" Use one of {quoted(self._names)}."
            fault = f"is not {self._what}.{advice}"
        return InputError(self._code, f"{place}: '{text[:80]}' {fault}", self._node or text[:80])
