"""OpenMarkov's ProbModelXML, versions 0.2 to 1.0."""

import html
import math
import re
from xml.etree.ElementTree import Element

from activefusion_solver.errors import InputError
from activefusion_solver.formats.draft import Draft, DraftNode, Kind, point
from activefusion_solver.formats.readers.markup import child, text
from activefusion_solver.formats.readers.pgmx_criteria import read_criteria
from activefusion_solver.formats.readers.potentials import define, link_ends, names, variables
from activefusion_solver.formats.readers.uncertain_values import UncertainValues
from activefusion_solver.formats.readers.utilities import Formula, combine_utilities, expression
from activefusion_solver.formulas.language import name_in_formula

_NETWORKS = ("BayesianNetwork", "InfluenceDiagram", "LIMID", "DAN")
_KINDS: dict[str, Kind] = {"chance": "chance", "decision": "decision", "utility": "utility"}
_FORMULAS: dict[str, Formula] = {"Sum": sum, "Product": math.prod}


def read(root: Element) -> Draft:
    net = child(root, "probnet")
    if (kind := net.get("type", "")) not in _NETWORKS:
        message = (
            f"ActiveFusion cannot represent a network of type {kind[:40]}. "
            "In OpenMarkov, turn it into a Bayesian network or an influence diagram."
        )
        raise InputError("unsupported", message)
    draft = Draft(description=_comment(net))
    for element in net.findall("variables/variable"):
        _declare(draft, element)
    for link in net.findall("links/link"):
        _link(draft, link, kind)
    draft.stop_if_refused()
    formulas, defined = {}, set[str]()
    uncertain = UncertainValues(draft)
    for potential in net.findall("potentials/potential"):
        node = draft.node(next(iter(variables(potential)), ""), "A potential")
        if node.id in defined:
            message = f"'{node.id}' has a second potential. Keep one."
            raise InputError("bad_syntax", message, node.id)
        defined.add(node.id)
        node.parents = list(dict.fromkeys([*variables(potential)[1:], *node.parents]))
        if node.kind == "decision":
            draft.remark("The saved policy of {} was left out; solving finds the best.", node.id)
        elif node.kind == "utility" and (formula := _formula(node, potential)):
            formulas[node.id] = formula
        else:
            define(draft, node, potential, uncertain)
    if kind == "DAN":
        from activefusion_solver.formats.readers.dan import redraw

        draft.stop_if_refused()
        redraw(draft, net)
    scales = read_criteria(draft, root, formulas)
    for name, formula in formulas.items():
        if formula is math.prod and any(scales.get(p, 1) != 1 for p in draft.nodes[name].parents):
            sentence = (
                "Each factor of {} was scaled by its own criterion first, as OpenMarkov does."
            )
            draft.remark(sentence, name)
    combine_utilities(draft, formulas, scales)
    if kind == "LIMID":
        draft.notes.append("The file is a LIMID; without its forgetting it may be worth more.")
    for name in names(root, ".//finding"):
        draft.remark("The findings saved for {} were not applied. Enter them as evidence.", name)
    if root.find(".//policies/*") is not None:
        draft.notes.append("The policies imposed in the file were left out.")
    return draft


def _comment(element: Element) -> str:
    """OpenMarkov keeps a comment as a page of HTML; its paragraphs become lines."""
    comment = text(element, "comment")
    if not comment.lower().startswith("<html"):
        return comment
    paragraphs = re.split(r"(?i)</p>|<br ?/?>|</li>", comment)
    lines = (html.unescape(re.sub(r"<[^<>]*>", "", part)).split() for part in paragraphs)
    return "\n".join(" ".join(words) for words in lines if words)


def _declare(draft: Draft, element: Element) -> None:
    name, role = element.get("name", ""), element.get("role", "")
    if element.get("timeSlice") is not None:
        draft.refuse("temporal variables", name)
    elif role not in _KINDS:
        draft.refuse(f"variables with the role '{role[:20]}'", name)
    elif role != "utility" and element.get("type") == "numeric":
        draft.refuse("numeric variables", name)
    node = draft.add(DraftNode(name, _KINDS.get(role, "chance"), names(element, "states/state")))
    node.note = _comment(element)
    if (place := element.find("coordinates")) is not None:
        node.position = point(f"{place.get('x')} {place.get('y')}")


def _link(draft: Draft, link: Element, network: str) -> None:
    tail, head = link_ends(draft, link)
    head.parents.append(tail.id)
    if link.get("directed") not in ("true", "1"):
        draft.refuse("undirected links", head.id)
    if network != "DAN" and any(part.tag in ("potential", "revelationcondition") for part in link):
        draft.refuse("link restrictions and revelation conditions", head.id)


def _formula(node: DraftNode, potential: Element) -> Formula | None:
    """Return how a utility follows from other utilities, if it does. A function names {them}."""
    if potential.get("type") != "Function":
        return _FORMULAS.get(potential.get("type", ""))
    source = re.sub(
        r"\{([^{}]*)\}", lambda name: name_in_formula(name[1]), text(potential, "function")
    )
    return expression(source, node.parents)
