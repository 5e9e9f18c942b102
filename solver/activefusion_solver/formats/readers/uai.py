"""The UAI competitions' format. Variables and states are named by their index from 0."""

import re
from collections.abc import Callable

from activefusion_solver.errors import InputError
from activefusion_solver.formats.draft import Draft, DraftNode, check_state_count
from activefusion_solver.formats.readers.scanner import numbers
from activefusion_solver.formats.text import decoded

Companion = Callable[[str], bytes | None]
"""Gives the file that has the model's name and another extension, if there is one."""

_AGRUM_SCOPE = re.compile(r"^\d+(?: \d+)* (\d+)   # (.+)$", re.MULTILINE)


class _Words:
    def __init__(self, text: str, file: str = "") -> None:
        self._text, self._file = re.sub(r"#[^\r\n]*", "", text), file
        self._words, self._taken = self._text.split(), 0

    def take(self, count: int, what: str) -> list[str]:
        words = self._words[self._taken : self._taken + count]
        self._taken += len(words)
        if len(words) < count:
            raise self.error(f"the file ends where {what} should follow. Was it cut short?")
        return words

    def integer(self, what: str, below: int = 10**9) -> int:
        (word,) = self.take(1, what)
        if not re.fullmatch("[0-9]{1,9}", word) or int(word) >= below:
            raise self.error(f"expected {what} but found '{word[:30]}'. Correct the file there.")
        return int(word)

    def finish(self) -> None:
        if self._taken < len(self._words):
            self._taken += 1
            raise self.error("the file goes on after its last table. Check its counts.")

    def error(self, fault: str) -> InputError:
        seen, line = 0, 1
        for line, text in enumerate(self._text.splitlines(), 1):  # noqa: B007
            if (seen := seen + len(text.split())) >= self._taken:
                break
        return InputError("bad_syntax", f"Line {line}{self._file}: {fault}")


def read(text: str, companion: Companion) -> Draft:
    words, draft = _Words(text), Draft()
    if (kind := words.take(1, "the type")[0].upper()) not in ("BAYES", "ID"):
        nature = "undirected " if kind == "MARKOV" else ""
        message = f"ActiveFusion cannot represent {nature}{kind[:20]} models. Use BAYES or ID."
        raise InputError("unsupported", message)
    size = words.integer("the number of variables")
    for variable in map(str, range(size)):
        check_state_count(variable, count := words.integer("a number of states"))
        draft.reserve(variable, [count])
        draft.add(DraftNode(variable, "chance", list(map(str, range(count)))))
    scopes = [
        [str(words.integer("a variable", size)) for _ in range(words.integer("a scope's size"))]
        for _ in range(words.integer("the number of functions"))
    ]
    utilities = _mark_kinds(draft, len(scopes), companion) if kind == "ID" else set()
    for index, scope in enumerate(scopes):
        if index in utilities:
            node = draft.add(DraftNode(f"U{index}", "utility", parents=scope))
        elif scope and (node := draft.nodes[scope[-1]]).values is None and node.kind == "chance":
            node.parents = scope[:-1]
        else:
            message = f"Function {index} must end in a chance variable that no other one ends in."
            raise InputError(
                "bad_syntax", f"{message} Correct its scope.", scope[-1] if scope else None
            )
        count = words.integer(f"the size of the table of '{node.id}'")
        node.values = numbers(words.take(count, f"the table of '{node.id}'"), node.id)
    words.finish()
    if kind == "ID":
        _order_in_time(draft, size, _companion_text(companion, ".pvo"))
    _mend_agrum_order(draft, text)
    return draft


def _companion_text(companion: Companion, extension: str) -> str:
    if (data := companion(extension)) is None:
        message = (
            f"A UAI influence diagram takes three files, and the {extension} file is missing. "
            "Give the .uai, .id and .pvo files one name, and open them together."
        )
        raise InputError("missing_companion", message)
    return decoded(data, f"The {extension} file").text


def _mark_kinds(draft: Draft, functions: int, companion: Companion) -> set[int]:
    """Mark the decisions, and return the indices of the functions that are utilities."""
    words = _Words(_companion_text(companion, ".id").upper(), " of the .id file")
    kinds = words.take(words.integer("the number of variables"), "C or D")
    roles = words.take(words.integer("the number of functions"), "P or U")
    fits = len(kinds) == len(draft.nodes) and len(roles) == functions
    if not fits or set(kinds) - {"C", "D"} or set(roles) - {"P", "U"}:
        raise words.error("each variable needs C or D, and each function P or U. Correct it.")
    for node, kind in zip(draft.nodes.values(), kinds, strict=True):
        node.kind = "decision" if kind == "D" else "chance"
    return {index for index, role in enumerate(roles) if role == "U"}


def _order_in_time(draft: Draft, size: int, text: str) -> None:
    """The blocks are in order of elimination, so the latest comes first."""
    latest_first = text.replace(";", " ").split()[2:]
    if sorted(latest_first) != sorted(map(str, range(size))):
        message = "The .pvo file must list each variable once, after its two counts. Correct it."
        raise InputError("bad_syntax", message)
    known: list[str] = []
    for name in reversed(latest_first):
        if draft.nodes[name].kind == "decision":
            draft.nodes[name].parents, known = known, []
        known.append(name)


def _mend_agrum_order(draft: Draft, text: str) -> None:
    """pyAgrum, known by how it names each scope, lists parents in the opposite order."""
    labels = dict(_AGRUM_SCOPE.findall(text))
    if labels.keys() == draft.nodes.keys():
        for node in draft.nodes.values():
            node.label = labels[node.id].strip()
            if len(node.parents) > 1:
                node.parents.reverse()
                draft.remark("The tables of {} were read in pyAgrum's order of parents.", node.id)
