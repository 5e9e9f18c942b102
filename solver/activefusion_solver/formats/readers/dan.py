"""OpenMarkov's decision analysis networks (DANs), redrawn as influence diagrams.

In a DAN, no arc says what a decision knows. A variable is seen if it is `AlwaysObserved` or a
decision reveals it, a link restriction says where it does not exist, and decisions that no path
orders may be made in any order. A result that exists or is seen only after some options gets a
state "not done". An open order is kept only among tests, which become the sensors of a plan.
"""

from collections.abc import Mapping, Sequence
from itertools import combinations
from xml.etree.ElementTree import Element

import networkx as nx
import numpy as np

from activefusion_solver.errors import InputError
from activefusion_solver.formats.draft import Draft, DraftNode, aligned, shaped
from activefusion_solver.formats.readers.markup import number_list
from activefusion_solver.formats.readers.potentials import link_ends, names, variables

MAX_DECISIONS = 300
_NOT_DONE = "not done"


def asymmetric(name: str, reason: str) -> InputError:
    message = (
        f"ActiveFusion cannot represent this decision analysis network (DAN), because {reason}. "
        "In OpenMarkov, redraw it as an influence diagram."
    )
    return InputError("unsupported", message, name)


def redraw(draft: Draft, net: Element) -> None:
    """Give each decision an arc from what it knows, and name the tests in `draft.tests`."""
    graph = nx.DiGraph((p, name) for name, node in draft.nodes.items() for p in node.parents)
    graph.add_nodes_from(draft.nodes)
    decisions = [name for name, node in draft.nodes.items() if node.kind == "decision"]
    if not nx.is_directed_acyclic_graph(graph):
        name = nx.find_cycle(graph)[0][0]
        raise InputError("cycle", f"'{name}' depends on itself. Remove an arc.", name)
    if len(decisions) > MAX_DECISIONS:
        raise asymmetric(decisions[-1], f"it has more than {MAX_DECISIONS} decisions")
    later = {name: nx.descendants(graph, name) for name in decisions}
    revealers = _read_links(draft, net, graph)
    always = [
        element.get("name", "")
        for element in net.findall("variables/variable[@role='chance'][alwaysobserved]")
    ]
    # A variable is seen as soon as every decision that can change it has been made.
    waits = {v: {d for d in decisions if v in later[d]} for v in [*always, *revealers]}
    for name, revealer in revealers.items():
        if name in always or any(revealer not in later[d] for d in waits[name] - {revealer}):
            raise asymmetric(name, f"'{revealer}' is not alone in settling when '{name}' is seen")
    informative = [d for d in decisions if any(d in own for own in waits.values())]
    unordered = [
        pair
        for pair in combinations(informative, 2)
        if pair[0] not in later[pair[1]] and pair[1] not in later[pair[0]]
    ]
    draft.tests = _open_tests(unordered, informative, set(revealers.values()), later)
    # A decision that leads to no observation loses nothing by coming last.
    order = sorted(decisions, key=lambda d: (d not in informative, -len(later[d])))
    for position, name in enumerate(order):
        made = set(order[:position])
        seen = [variable for variable, own in waits.items() if own <= made]
        waits = {variable: own for variable, own in waits.items() if not own <= made}
        draft.nodes[name].parents = [*order[:position][-1:], *seen]


def _open_tests(
    unordered: Sequence[tuple[str, str]],
    informative: Sequence[str],
    tests: set[str],
    later: Mapping[str, set[str]],
) -> list[str]:
    """Return the decisions that have to become sensors for their order to stay open."""
    free = {
        name for name in tests if all(name not in later[t] and t not in later[name] for t in tests)
    }
    for pair in unordered:
        if others := [name for name in pair if name not in free]:
            reason = (
                f"the order of '{pair[0]}' and '{pair[1]}' is open, and '{others[0]}' is not a "
                "test that can be done at any point among the others"
            )
            raise asymmetric(others[0], reason)
    return [name for name in informative if any(name in pair for pair in unordered)]


def _read_links(draft: Draft, net: Element, graph: nx.DiGraph) -> dict[str, str]:
    """Return the decision that reveals each variable, and add the states "not done"."""
    revealers: dict[str, str] = {}
    for link in net.findall("links/link"):
        tail, head = link_ends(draft, link)
        exists = _existence(draft, link, tail, head)
        reveals = np.isin(tail.states, names(link, "revelationcondition/state"))
        if exists.all() and not reveals.any():
            continue
        if tail.kind != "decision" or head.kind != "chance" or head.id in revealers:
            raise asymmetric(head.id, f"'{tail.id}' restricts or reveals '{head.id}'")
        revealers[head.id] = tail.id
        if not (exists & reveals).all():
            if graph.out_degree(head.id):
                reason = f"other nodes depend on '{head.id}', which does not always exist or show"
                raise asymmetric(head.id, reason)
            _add_not_done(draft, head, tail, exists & reveals)
    return revealers


def _existence(draft: Draft, link: Element, tail: DraftNode, head: DraftNode) -> np.ndarray:
    """Mark the states of `tail` under which `head` exists.

    A restriction to some of its states adds nothing if its table gives the others no chance.
    """
    if (potential := link.find("potential")) is None:
        return np.ones(len(tail.states), bool)
    scope = variables(potential)[::-1]
    if sorted(scope) != sorted([tail.id, head.id]):
        raise asymmetric(head.id, f"the restriction on '{head.id}' is not over its link")
    table = shaped(head.id, number_list(potential, "values", head.id), draft.cards(head.id, scope))
    allowed = aligned(table, scope, [tail.id, head.id]) > 0
    exists = np.asarray(allowed.any(axis=1))
    ruled_out = ~allowed & exists[:, None]
    if ruled_out.any() and (
        head.kind != "chance"
        or np.logical_and(
            draft.table(head), aligned(ruled_out.astype(float), [tail.id, head.id], head.axes)
        ).any()
    ):
        raise asymmetric(head.id, f"'{tail.id}' rules out some states of '{head.id}'")
    return exists


def _add_not_done(draft: Draft, result: DraftNode, decision: DraftNode, seen: np.ndarray) -> None:
    table, state = draft.table(result), _NOT_DONE
    while state in result.states:
        state = f"({state})"
    result.states = [*result.states, state]
    padding = [(0, 0)] * (table.ndim - 1) + [(0, 1)]
    shown = aligned(seen, [decision.id], result.axes)
    result.values = np.where(shown, np.pad(table, padding), np.eye(len(result.states))[-1])
    result.gate = None
    if result.formulas is not None:
        result.formulas = np.where(shown, np.pad(result.formulas, padding), 0)
