"""XMLBIF 0.3, with decisions and utilities as pyAgrum writes them."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from activefusion_solver.formats.draft import CARRIER, Draft
from activefusion_solver.formats.writers.dialect import Dialect
from activefusion_solver.formats.writers.markup import add, lines
from activefusion_solver.formats.writers.naming import printable
from activefusion_solver.formats.writers.preparing import pixels, worded


def _name(text: str) -> str:
    return printable(text) or "x"


# pyAgrum cannot solve a diagram in which a utility has no parents.
DIALECT = Dialect(_name, _name, _name, constant_utilities=False)


def write(draft: Draft) -> Iterator[str]:
    root = Element("BIF", VERSION="0.3")
    network = add(root, "NETWORK")
    add(network, "NAME", draft.name)
    if draft.carried:
        add(network, "PROPERTY", f"{CARRIER} = {draft.carried}")
    for node in draft.nodes.values():
        variable = add(network, "VARIABLE", TYPE=node.kind.replace("chance", "nature"))
        add(variable, "NAME", node.id)
        for state in node.states or ["0"]:
            add(variable, "OUTCOME", state)
        add(variable, "PROPERTY", f"description = {node.label or node.id}")
        if node.position:
            x, y = map(pixels, node.position)
            add(variable, "PROPERTY", f"position = ({x}, {y})")
        if node.carried:
            add(variable, "PROPERTY", f"{CARRIER} = {node.carried}")
    for node in draft.nodes.values():
        if node.kind != "decision" or node.parents:
            definition = add(network, "DEFINITION")
            add(definition, "FOR", node.id)
            for parent in node.parents:
                add(definition, "GIVEN", parent)
            if node.kind != "decision":
                add(definition, "TABLE", worded(draft.table(node)))
    return lines(root)
