"""A sequential plan as a tree, a tracked log and a comparison of strategies as tables."""

from collections.abc import Iterator

from activefusion_solver.plans.schema import PlanNode, SequentialPlan
from rich.console import RenderableType
from rich.text import Text
from rich.tree import Tree

from activefusion.cli.output import render, styled, table
from activefusion.cli.renderers.value import ceiling
from activefusion.cli.text import amount, names, percent
from activefusion_solver.monitoring.schema import (
    SimulatedMean,
    StrategyComparison,
    Track,
    TrackedStep,
)

_LEAST_REACH = 0.005
"""Branches that fewer cases than this come to are left to the JSON."""
_STEPS_AT_EACH_END = 100
_NODES_SHOWN = 4
_STATES_SHOWN = 3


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
        beliefs = "; ".join(f"{name} {_likeliest(each)}" for name, each in node.beliefs.items())
        text += styled(f"  ({beliefs})", "dim")
    return text


def _likeliest(belief: dict[str, float]) -> str:
    state = max(belief, key=belief.__getitem__)
    return f"{state} {percent(belief[state])}"


@render.register
def _track(result: Track) -> Iterator[RenderableType]:
    if not result.steps:
        yield "The log has no steps."
        return
    first = result.steps[0]
    nodes = [name for name in result.watched if name in first.posteriors]
    if len(first.posteriors) <= _NODES_SHOWN or not nodes:
        nodes = list(first.posteriors)
    nodes = nodes[:_NODES_SHOWN]
    headings = [">Step", *["Time"] * bool(result.times)]
    for name in nodes:
        states = first.posteriors[name]
        headings += [f">{name}\n{s}" for s in states] if len(states) <= _STATES_SHOWN else [name]
    headings += [*first.actions, ">Margin"] if first.actions else []
    numbers = range(len(result.steps))
    scale = max(step.margin or 0 for step in result.steps)
    skipped = numbers[_STEPS_AT_EACH_END:-_STEPS_AT_EACH_END]
    shown = [number for number in numbers if number not in skipped]
    rows = [
        [f"{n + 1:,}", *result.times[n : n + 1], *_cells(result.steps[n], nodes, scale)]
        for n in shown
    ]
    if skipped:
        rows.insert(_STEPS_AT_EACH_END, ["…"])
    yield table(headings, rows)
    if skipped or len(nodes) < len(first.posteriors):
        yield "Choose other nodes with --node; --json gives every node at every step."


def _cells(step: TrackedStep, nodes: list[str], scale: float) -> Iterator[str]:
    for name in nodes:
        belief = step.posteriors[name]
        few = len(belief) <= _STATES_SHOWN
        yield from map(percent, belief.values()) if few else [_likeliest(belief)]
    yield from step.actions.values()
    if step.margin is not None:
        yield amount(step.margin, scale)


@render.register
def _comparison(result: StrategyComparison) -> Iterator[RenderableType]:
    scale = max(abs(each.net.mean) for each in result.strategies)

    def money(value: SimulatedMean) -> str:
        return f"{amount(value.mean, scale)} ± {amount(value.interval[1] - value.mean, scale)}"

    rows = [
        [
            each.label,
            *map(money, (each.gain, each.utility, each.cost)),
            f"{percent(each.right.mean)} ± {percent(each.right.mean - each.right.interval[0])}",
        ]
        for each in result.strategies
    ]
    yield table(["Strategy", ">Net gain", ">Utility", ">Cost", ">Right decisions"], rows)
    length = f" of {result.steps:,} steps" if result.steps > 1 else ""
    yield (
        f"Means for one step, with 95% intervals, from {result.episodes:,} simulated "
        f"episodes{length}. Net gain is over buying no sensors."
    )
