"""The drawing that GeNIe keeps beside an XDSL model: labels, comments and positions."""

import math
from xml.etree.ElementTree import Element

from activefusion_solver.formats.draft import Draft, Point, point
from activefusion_solver.formats.readers.markup import text

_GAP = 140


def apply_drawing(draft: Draft, genie: Element) -> None:
    """Submodels have coordinates of their own, so they are set side by side, in rows."""
    draft.name = genie.get("name") or draft.name
    draft.description = _comment(genie, "comment")
    windows = [genie, *genie.iter("submodel")]
    drawings = [[(e, _centre(e)) for e in w if e.tag in ("node", "textbox")] for w in windows]
    shifts = _shifts([[centre for _, centre in shapes if centre] for shapes in drawings])
    for window, shapes, (across, down) in zip(windows, drawings, shifts, strict=True):
        for element, centre in shapes:
            position = centre and (centre[0] + across, centre[1] + down)
            if element.tag == "textbox":
                if position and (caption := _comment(element, "caption")):
                    draft.texts.append((caption, position))
            elif node := draft.nodes.get(element.get("id", "")):
                node.label, node.position = text(element, "name"), position
                node.note = _comment(element, "comment")
        if window is not genie:
            name = text(window, "name") or window.get("id", "")
            draft.remark("The submodels {} were opened out onto one canvas.", name)


def _shifts(drawings: list[list[Point]]) -> list[Point]:
    """Return how far to move each drawing so that none covers another; the first stays put."""
    row_length, shifts = math.ceil(math.sqrt(len(drawings))), []
    margin = left = min((x for x, _ in drawings[0]), default=0.0)
    top = bottom = min((y for _, y in drawings[0]), default=0.0)
    for index, centres in enumerate(drawings):
        if index and not index % row_length:
            left, top = margin, bottom + _GAP
        xs, ys = zip(*centres or [(0.0, 0.0)], strict=True)
        shifts.append((left - min(xs), top - min(ys)))
        left += max(xs) - min(xs) + _GAP
        bottom = max(bottom, top + max(ys) - min(ys))
    return shifts


def _comment(element: Element, tag: str) -> str:
    return text(element, tag).replace("\\n", "\n")


def _centre(element: Element) -> Point | None:
    edges = text(element, "position").split()
    first, last = point(" ".join(edges[:2])), point(" ".join(edges[2:]))
    return ((first[0] + last[0]) / 2, (first[1] + last[1]) / 2) if first and last else None
