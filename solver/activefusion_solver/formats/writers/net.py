"""HUGIN's NET language."""

from collections.abc import Iterator

from activefusion_solver.formats.draft import CARRIER, Draft
from activefusion_solver.formats.writers.dialect import Dialect
from activefusion_solver.formats.writers.naming import quotable, unreserved, without_quotes
from activefusion_solver.formats.writers.preparing import pixels, worded
from activefusion_solver.model.tables import Array

DIALECT = Dialect(
    unreserved, quotable, quotable, without_quotes, comments=True, drawn=True, single_states=False
)
_KEYWORDS = {"chance": "node", "decision": "decision", "utility": "utility"}


def write(draft: Draft) -> Iterator[str]:
    draft.mirror()
    yield "net\n{\n    node_size = (120 40);"
    yield from _texts({"name": draft.name, "HR_Desc": draft.description, CARRIER: draft.carried})
    yield "}"
    for node in draft.nodes.values():
        yield f"\n{_KEYWORDS[node.kind]} {node.id}\n{{"
        if node.states:
            yield f"    states = ({' '.join(map(_string, node.states))});"
        if node.position:
            yield f"    position = ({pixels(node.position[0])} {pixels(node.position[1])});"
        yield from _texts({"label": node.label, "HR_Desc": node.note, CARRIER: node.carried})
        yield "}"
    for node in draft.nodes.values():
        given = f" | {' '.join(node.parents)}" if node.parents else ""
        yield f"\npotential ({node.id}{given})\n{{"
        if node.kind != "decision":
            yield f"    data = {_nested(draft.table(node))};"
        yield "}"


def _string(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace("\n", "\\n") + '"'


def _texts(attributes: dict[str, str | None]) -> list[str]:
    return [f"    {name} = {_string(text)};" for name, text in attributes.items() if text]


def _nested(table: Array) -> str:
    inner = worded(table) if table.ndim < 2 else "\n        ".join(map(_nested, table))
    return f"({inner})"
