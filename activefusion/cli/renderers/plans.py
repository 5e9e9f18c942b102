"""A sequential plan as a tree."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text
from rich.tree import Tree

from activefusion.cli.output import render, styled, table
from activefusion.cli.renderers.value import ceiling, totals_table
from activefusion.cli.text import amount, names, percent
from activefusion_solver.public import PlanNode, SequentialPlan

_LEAST_REACH = 0.005
"""Branches that fewer cases than this come to are left to the JSON."""


@render.register
def _plan(result: SequentialPlan) -> Iterator[RenderableType]:
    tree = Tree(_step(result.tree), guide_style="dim")
    whole = _grow(tree, result.tree, 1.0)
    yield tree
    if not whole:
        yield "… marks a branch that goes on. Less likely branches are listed by --json."
    scale, fixed = result.perfect_information, result.best_fixed
    low, high = (amount(end, scale) for end in result.interval)
    method = "exact" if result.method == "exact" else f"sampled, 95%: {low} to {high}"
    ours, theirs = (result.net, result.gross, result.cost), (fixed.net, fixed.gross, fixed.cost)
    rows = [
        [f"This plan ({result.optimality})", *(amount(x, scale) for x in ours), method],
        [
            f"Best fixed set: {names(fixed.sensors)}",
            *(amount(x, scale) for x in theirs),
            fixed.method,
        ],
    ]
    yield table(["", ">Net", ">Gross", ">Cost", "Method"], rows)
    yield from totals_table([("This plan", result)], result.units)
    yield ceiling(result.perfect_information, result.unit)


def _grow(tree: Tree, node: PlanNode, reach: float) -> bool:
    """Add the branches of `node`; tell whether all that lies below it is shown."""
    whole = True
    for branch in node.branches:
        onward = reach * branch.probability
        cut = branch.read is not None and (onward < _LEAST_REACH or not branch.branches)
        label = styled(f"{branch.result} ({percent(branch.probability)}) → ", "")
        twig = tree.add(label + _step(branch) + (" …" if cut else ""))
        whole &= not cut and _grow(twig, branch, onward)
    return whole


def _step(node: PlanNode) -> Text:
    parts = [styled(f"{name}: {option}", "bold yellow") for name, option in node.actions.items()]
    if node.read is not None:
        price = f" for {amount(node.cost)}" if node.cost else ""
        parts.append(styled(f"read {node.read}{price}", "cyan"))
    text = styled(", then " if node.read else ", ", "").join(parts or [styled("stop", "bold")])
    if node.read is None and node.beliefs:
        beliefs = "; ".join(f"{name} {likeliest(each)}" for name, each in node.beliefs.items())
        text += styled(f"  ({beliefs})", "dim")
    return text


def likeliest(belief: dict[str, float]) -> str:
    state = max(belief, key=belief.__getitem__)
    return f"{state} {percent(belief[state])}"
