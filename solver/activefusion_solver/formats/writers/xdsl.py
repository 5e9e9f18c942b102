"""GeNIe's XDSL, with its own marks for targets, observations, costs and time."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

import numpy as np

from activefusion_solver.formats.draft import CARRIER, Draft, DraftNode, Point
from activefusion_solver.formats.writers.dialect import Dialect
from activefusion_solver.formats.writers.markup import add, lines
from activefusion_solver.formats.writers.naming import identifier, paragraphs
from activefusion_solver.formats.writers.preparing import pixels, worded

_HALF_SIZE = (60, 24)
_FONT = {"color": "000000", "name": "Arial", "size": "8"}
_SLICES = "10"


def _is_compact(node: DraftNode) -> bool:
    """GeNIe's gate lists the absent state last, and needs an idle state of each parent."""
    if not (gate := node.gate):
        return True
    in_order = bool(gate.links) and gate.ranking in (None, node.states)
    return in_order and all((link[:, -1] == 1).any() for link in gate.links)


def _comment_text(text: str) -> str:
    """GeNIe reads a backslash and an n as the end of a line, and has no way to escape them."""
    return paragraphs(text).replace("\\n", "\\ n")


DIALECT = Dialect(
    identifier,
    identifier,
    identifier,
    _comment_text,
    comments=True,
    drawn=True,
    parents_first=True,
    time_plate=True,
    diagnosis=True,
    compact=_is_compact,
)


def write(draft: Draft) -> Iterator[str]:
    root = Element("smile", version="1.0", id=draft.name, numsamples="10000")
    if draft.carried:
        add(add(root, "properties"), "property", draft.carried, id=CARRIER)
    nodes = add(root, "nodes")
    timed = {n.id: n.previous for n in draft.nodes.values() if isinstance(n.previous, tuple)}
    for node in draft.nodes.values():
        element = _node(draft, nodes, node)
        _mark_for_diagnosis(draft, element, node)
        if timed and node.previous != "same":
            element.set("dynamic", "plate")
    if timed:
        plate = add(root, "dynamic", numslices=_SLICES)
        for name, (parents, table) in timed.items():
            element = add(plate, "cpt", id=name, order="1")
            add(element, "parents", " ".join(parents))
            add(element, "probabilities", worded(table))
    if sensors := {node.id: node.sensor for node in draft.nodes.values() if node.sensor}:
        costs = add(root, "observationcost")
        for name, sensor in sensors.items():
            add(add(costs, "node", id=name), "cost", repr(float(sensor["cost"])))
    _draw(draft, add(root, "extensions"))
    return lines(root)


def _node(draft: Draft, nodes: Element, node: DraftNode) -> Element:
    tag, definition = _definition(draft, node)
    element = add(nodes, tag, id=node.id)
    for state, label in zip(node.states, node.state_labels or (), strict=True):
        attributes = {"id": state} | ({"label": label} if label != state else {})
        marks = {mark: "true" for mark, states in node.marks.items() if state in states}
        add(element, "state", **attributes, **marks)
    if node.carried:
        add(element, "property", node.carried, id=CARRIER)
    if node.parents:
        add(element, "parents", " ".join(node.parents))
    for part, text in definition.items():
        add(element, part, text)
    return element


def _definition(draft: Draft, node: DraftNode) -> tuple[str, dict[str, str]]:
    if node.kind == "decision":
        return "decision", {}
    if node.kind == "utility":
        return "utility", {"utilities": worded(draft.table(node))}
    if node.outcomes is not None:
        return "deterministic", {"resultingstates": " ".join(node.outcomes)}
    if gate := node.gate:
        orders = [np.argsort(link[:, -1], kind="stable") for link in gate.links]
        rows = [link[order] for link, order in zip(gate.links, orders, strict=True)]
        parameters = worded(np.vstack([*rows, gate.leak]))
        return "noisymax", {"strengths": worded(np.hstack(orders)), "parameters": parameters}
    return "cpt", {"probabilities": worded(draft.table(node))}


def _mark_for_diagnosis(draft: Draft, element: Element, node: DraftNode) -> None:
    if node.sensor:
        ranked = "false" if node.sensor["status"] == "excluded" else "true"
        element.attrib |= {"diagtype": "observation", "ranked": ranked}
        if node.sensor["status"] in ("required", "installed"):
            element.set("mandatory", "true")
    elif node.id in draft.targets:
        element.attrib |= {"diagtype": "target", "ranked": "true"}


def _draw(draft: Draft, extensions: Element) -> None:
    genie = add(extensions, "genie", version="1.0", app="ActiveFusion", name=draft.name)
    _comment(genie, draft.description)
    for node in draft.nodes.values():
        shape = add(genie, "node", id=node.id)
        add(shape, "name", node.label or node.id)
        add(shape, "interior", color="e5f6f7")
        add(shape, "outline", color="000080")
        add(shape, "font", **_FONT)
        add(shape, "position", _box(node.position or (0, 0)))
        _comment(shape, node.note)
    for text, position in draft.texts:
        box = add(genie, "textbox")
        add(box, "caption", text.replace("\n", "\\n"))
        add(box, "font", **_FONT)
        add(box, "position", _box(position))


def _comment(parent: Element, text: str | None) -> None:
    if text:
        add(parent, "comment", text.replace("\n", "\\n"))


def _box(centre: Point) -> str:
    (x, y), (across, down) = map(pixels, centre), _HALF_SIZE
    return f"{x - across} {y - down} {x + across} {y + down}"
