"""The cost-effectiveness acceptability curve: each strategy's chance of being best, at each rate.

A strategy keeps its policy, which is scored in every draw of the parameters. Findings say something
about the parameters too, so each draw is weighted by how likely it makes them.
"""

import math
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from activefusion_solver.effort import WorkBudget
from activefusion_solver.errors import StoppedError
from activefusion_solver.model.diagram import Model
from activefusion_solver.model.parameter_draws import ParameterDraws
from activefusion_solver.outcomes.fixed_sets import SetOutcomes
from activefusion_solver.outcomes.schema import AcceptabilityCurve, CostEffectivenessOptions
from activefusion_solver.outcomes.trade_off import TradeOff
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
    points, likelihoods = [], []
    with suppress(StoppedError):
        for draw in range(options.draws):
            work.check(0.5 + 0.5 * draw / options.draws, "Drawing the parameters")
            version = draws.model(draw)
            diagram = reduce_diagram(version, options)
            points.append([axes.point(version.document, s.totals_in(diagram)) for s in strategies])
            likelihoods.append(diagram.timeline.evidence_probability)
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
