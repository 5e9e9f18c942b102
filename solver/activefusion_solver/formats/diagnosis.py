"""GeNIe's marks on states: which are faults, and which is assumed until a node is observed.

No analysis uses them, so they are kept as lines of the node's note, such as "Fault: 'worn'.",
where they can be read and edited. An export to GeNIe turns those lines into marks again.
"""

from collections.abc import Mapping, Sequence

MARKS = {"fault": "Fault: ", "default": "Default state: "}
"""From the attribute of a <state> to the beginning of its line in a note."""
_NORMAL = {
    "no",
    "false",
    "absent",
    "none",
    "negative",
    "ok",
    "normal",
    "good",
    "healthy",
    "working",
}

Marks = dict[str, list[str]]
"""The states that bear each mark."""


def with_marks(note: str | None, marks: Mapping[str, Sequence[str]]) -> str:
    """Return `note` with a line for each of `marks`, in place of any such lines that it had."""
    openings = tuple(f"{opening}'" for opening in MARKS.values())
    lines = [line for line in (note or "").splitlines() if not line.startswith(openings)]
    for mark, states in marks.items():
        lines.append(MARKS[mark] + ", ".join(f"'{state}'" for state in states) + ".")
    return "\n".join(lines)


def marked(note: str | None, mark: str, states: Sequence[str]) -> list[str]:
    """Return the states to which a note gives `mark`."""
    lines = [line for line in (note or "").splitlines() if line.startswith(MARKS[mark])]
    return [state for state in states if any(f"'{state}'" in line for line in lines)]


def likely_faults(states: Sequence[str], chances: Sequence[float]) -> list[str]:
    """Take every state for a fault but the one named as normal, or else the likeliest.

    >>> likely_faults(["worn", "OK", "broken"], [0.5, 0.3, 0.2])
    ['worn', 'broken']
    """
    _, _, normal = max(
        (state.casefold() in _NORMAL, chance, state)
        for state, chance in zip(states, chances, strict=True)
    )
    return [state for state in states if state != normal] or [normal]
