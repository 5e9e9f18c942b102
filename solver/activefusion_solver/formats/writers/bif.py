"""BIF, with every row labelled, which is the form that all its readers agree on."""

from collections.abc import Iterator
from itertools import product

from activefusion_solver.errors import InputError, quoted
from activefusion_solver.formats.draft import CARRIER, Draft
from activefusion_solver.formats.writers.dialect import Dialect
from activefusion_solver.formats.writers.naming import unreserved, word_or_number
from activefusion_solver.formats.writers.preparing import pixels, worded

DIALECT = Dialect(unreserved, word_or_number, unreserved, labels=False, single_states=False)


def write(draft: Draft) -> Iterator[str]:
    """Yield the text of a BIF file. A model with decisions or utilities is refused."""
    if others := [name for name, node in draft.nodes.items() if node.kind != "chance"]:
        message = f"BIF cannot hold decisions or utilities: {quoted(others)}. Use BIFXML or XDSL."
        raise InputError("unsupported", message, others[0])
    yield f"network {draft.name} {{"
    yield from _carried(draft.carried)
    yield "}"
    for node in draft.nodes.values():
        yield f"variable {node.id} {{"
        yield f"  type discrete [ {len(node.states)} ] {{ {', '.join(node.states)} }};"
        if node.position:
            yield f"  property position = ({pixels(node.position[0])}, {pixels(node.position[1])});"
        yield from _carried(node.carried)
        yield "}"
    for node in draft.nodes.values():
        rows = draft.table(node).reshape(-1, len(node.states))
        given = f" | {', '.join(node.parents)}" if node.parents else ""
        yield f"probability ( {node.id}{given} ) {{"
        keys = product(*(draft.nodes[name].states for name in node.parents))
        for key, row in zip(keys, rows, strict=True):
            yield f"  {'(' + ', '.join(key) + ')' if key else 'table'} {worded(row, ', ')};"
        yield "}"


def _carried(text: str | None) -> list[str]:
    return [f'  property {CARRIER} = "{text}";'] if text else []
