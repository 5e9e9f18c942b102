"""The cost-effectiveness acceptability curve: each strategy's chance of being best, at each rate.

A strategy keeps its policy, which is scored in every draw of the parameters. Findings say something
about the parameters too, so each draw is weighted by how likely it makes them.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from activefusion_solver.effort import WorkBudget
from activefusion_solver.errors import StoppedError
from activefusion_solver.model.diagram import Model
from activefusion_solver.model.parameter_draws import ParameterDraws
from activefusion_solver.model.tables import Array
from activefusion_solver.outcomes.fixed_sets import SetOutcomes
from activefusion_solver.outcomes.schema import AcceptabilityCurve, CostEffectivenessOptions
from activefusion_solver.outcomes.trade_off import TradeOff
from activefusion_solver.plans.totals import criterion_networks
from activefusion_solver.value.drawn_diagram import DrawnDiagram
from activefusion_solver.value.reduction import reduce_diagram

_STEPS = 60
_STREAM = 31


def acceptability(
    model: Model,
    options: CostEffectivenessOptions,
    axes: TradeOff,
    strategies: Sequence[SetOutcomes],
    highest: float,
    work: WorkBudget,
) -> AcceptabilityCurve | None:
    """Return the curve from a rate of 0 to `highest`, on the draws that time allows."""
    random = np.random.default_rng([options.seed, _STREAM])
    draws = ParameterDraws(model, options.draws, random)
    points: list[Array] = []
    likelihoods = []
    with suppress(StoppedError):
        for point, likelihood in _scored(draws, options, axes, strategies):
            work.check(0.5 + 0.5 * len(points) / options.draws, "Drawing the parameters")
            points.append(point)
            likelihoods.append(likelihood)
    if not points:
        return None
    costs, effects = np.array(points).T
    weights = np.array(likelihoods) / sum(likelihoods)
    rates = np.linspace(0, highest, _STEPS + 1)
    winners = ((rate * effects - costs).argmax(axis=0) for rate in rates)
    chances = np.array([np.bincount(own, weights, len(strategies)) for own in winners])
    return AcceptabilityCurve(
        rates=rates.tolist(),
        chances=chances.T.round(12).tolist(),
        draws=len(weights),
        margin=min(1.96 * 0.5 * math.sqrt(weights @ weights), 1),
    )


def _scored(
    draws: ParameterDraws,
    options: CostEffectivenessOptions,
    axes: TradeOff,
    strategies: Sequence[SetOutcomes],
) -> Iterator[tuple[Array, float]]:
    """Yield each draw's [strategy, (cost, effect)], and the probability of the findings in it."""
    model = draws.base
    diagram = reduce_diagram(model, options)
    drawn = DrawnDiagram(diagram, draws, options.costs)
    weights = (block for block in draws.blocks if block.quantity == "weight")
    reweighted = {model.document.criteria[int(block.path[1])].id for block in weights}
    size = min(drawn.batch_size(own.sensors) for own in strategies)
    if not size or reweighted - {axes.criterion.id}:
        for version in map(draws.model, range(draws.count)):
            diagram = reduce_diagram(version, options)
            points = [axes.point(version.document, own.totals_in(diagram)) for own in strategies]
            yield np.array(points), diagram.timeline.evidence_probability
        return
    usual, money = (
        criterion_networks(model, diagram.timeline.network),
        axes.money_weights(model.document),
    )
    for batch, tables in draws.batches(size):
        table = np.zeros((len(batch), len(strategies), 2))
        for criterion, network in usual.items():
            unweighted = {model.ids[utility]: 1.0 for utility in network.utilities}
            stacked = drawn.stacked(network, unweighted, tables, len(batch))
            per_unit = [-money[criterion], axes.sign * (criterion == axes.criterion.id)]
            for place, own in enumerate(strategies):
                assert own.policy is not None
                table[:, place] += np.outer(drawn.followed(own.policy, stacked), per_unit)
        for place, own in enumerate(strategies):
            table[:, place, 0] += drawn.price(diagram.catalogue, own.sensors, tables)
        yield from zip(table, drawn.likelihoods(stacked).tolist(), strict=True)
