"""Small documents whose answers can be worked out by hand."""

import json
from itertools import pairwise

from tests import oracle
from tests.solver.diagrams import pump


def machine(previous="same", **sensor):
    """The pump, with a fault that carries over from step to step."""
    nodes = pump(**sensor)["nodes"]
    if previous:
        nodes[0]["previous"] = previous
    return {"nodes": nodes}


def leaves(node, path=(), reach=1.0):
    """Yield each end of a tree with its chance, and the nodes on the way to it."""
    path = (*path, node)
    if not node.branches:
        yield reach, path
    for branch in node.branches:
        yield from leaves(branch, path, reach * branch.probability)


def side_by_side(documents):
    """One document of several, with a number after every id so that they share nothing."""
    joined = {"nodes": [], "setups": [], "exclusive": []}
    for number, document in enumerate(documents):
        text = json.dumps(document)
        for each in [*document["nodes"], *document.get("setups", [])]:
            text = text.replace(f'"{each["id"]}"', f'"{each["id"]}.{number}"')
        for key, items in joined.items():
            items += json.loads(text).get(key, [])
    return joined


def utility_of_following(document, tree):
    """The expected utility, before costs, of doing as a plan's tree says."""
    utility = 0
    for reach, path in leaves(tree):
        known = {a.read: b.result for a, b in pairwise(path) if b.result != "(no reading)"}
        for node in path:
            known |= node.actions
        utility += reach * oracle.expected_utility(document, known)
    return utility
