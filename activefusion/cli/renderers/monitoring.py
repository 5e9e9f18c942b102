"""A tracked log and a comparison of strategies as tables."""

from collections.abc import Iterator

from rich.console import RenderableType

from activefusion.cli.output import render, table
from activefusion.cli.renderers.plans import likeliest
from activefusion.cli.text import amount, percent
from activefusion_solver.public import SimulatedMean, StrategyComparison, Track, TrackedStep

_STEPS_AT_EACH_END = 100
_NODES_SHOWN = 4
_STATES_SHOWN = 3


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
    headings = [">Step", "Time"] if result.times else [">Step"]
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
        yield from map(percent, belief.values()) if few else [likeliest(belief)]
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
