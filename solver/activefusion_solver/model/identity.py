"""What a node or a state is, whatever it is called.

Whatever has never been renamed needs no entry in the document: its name is its identity, and the
editor writes that name down at the first rename. No analysis reads identities. They let history
and stored choices follow a rename. The editor's `document/identity.ts` reads them the same way.
"""

from collections.abc import Sequence

from activefusion_solver.model.document import UtilityNode, WrittenDocument, WrittenNode


def node_identities(document: WrittenDocument) -> dict[str, str]:
    """Return the identity of each node, by its id."""
    nodes = document.nodes
    return _distinct([node.id for node in nodes], [node.identity for node in nodes])


def parameter_identities(document: WrittenDocument) -> dict[str, str]:
    """Return the identity of each parameter, by its id."""
    parameters = document.parameters
    return _distinct([own.id for own in parameters], [own.identity for own in parameters])


def state_identities(node: WrittenNode) -> dict[str, str]:
    """Return the identity of each state, by its name. They are unique within the node only."""
    if isinstance(node, UtilityNode):
        return {}
    written = node.state_identities or {}
    return _distinct(node.states, [written.get(state) for state in node.states])


def _distinct(names: Sequence[str], written: Sequence[str | None]) -> dict[str, str]:
    """Give no two names one identity.

    A program may have copied a node whole, or reused a name that is another's identity. Neither
    is a flaw: the first written identity holds, and the other node or state is a new one.
    """
    identities: dict[str, str] = {}
    taken: set[str] = set()
    for name, identity in zip(names, written, strict=True):
        if identity and identity not in taken and name not in identities:
            identities[name] = identity
            taken.add(identity)
    for name in names:
        if name not in identities:
            identity = name
            while identity in taken:
                identity += "+"
            identities[name] = identity
            taken.add(identity)
    return {name: identities[name] for name in names}
