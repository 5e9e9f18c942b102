"""Every set's worth in many draws of the parameters at once, for a diagram with few sets.

The number of the draw becomes one more chance node, a parent of each table that is drawn. One
backward induction then serves a whole batch of draws: a policy that cannot see that node is fixed
beforehand, and one that can see it is chosen afresh in each draw.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from activefusion_solver.decision.policy import best_policy
from activefusion_solver.decision.timeline import Timeline
from activefusion_solver.inference.engine import eliminate
from activefusion_solver.inference.plan import plan_elimination
from activefusion_solver.model.blocks import Block
from activefusion_solver.model.criteria import criterion_of, unpriced_effect, utility_factors
from activefusion_solver.model.network import Factor, Network
from activefusion_solver.model.parameter_draws import ParameterDraws
from activefusion_solver.model.tables import Array, normalised
from activefusion_solver.search.catalogue import SensorCatalogue
from activefusion_solver.search.sets import NO_SENSORS, SensorSet, members, set_of
from activefusion_solver.value.fixed_policy import FixedPolicies

_MOST_OPTIONAL_SENSORS = 7
_CELLS_AT_ONCE = 2**20
_SMALLEST_BATCH = 16
_PLAIN_FIELDS = ("table", "formula", "values", "previous", "sensor.cost")


class StrategyValues(NamedTuple):
    """Net values in each draw of a batch, over the fixed policy that reads no sensor."""

    draws: range
    fixed: dict[SensorSet, Array]
    """Of each set, with the policy that is best for the parameters' values."""
    afresh: dict[SensorSet, Array]
    """Of each set, with the policy that is best in that draw."""
    likelihoods: Array
    """Of the findings."""


class DrawnStrategies:
    """Values the sets that `catalogue` allows, at the prices of each draw."""

    def __init__(
        self, policies: FixedPolicies, catalogue: SensorCatalogue, draws: ParameterDraws
    ) -> None:
        self._policies, self._catalogue, self._draws = policies, catalogue, draws
        self._diagram, self._work = policies.believed.diagram, policies.believed.work
        self._draw = len(self._diagram.timeline.network.cards)
        """The variable that stands for the number of the draw."""

    def batch_size(self) -> int:
        """Return how many draws can be valued at once; 0 if they must be solved one by one."""
        options, optional = self._policies.believed.options, self._catalogue.optional
        timeline = self._diagram.timeline
        if options.objective != "decision" or options.target is not None:
            return 0
        if not (timeline.stages and timeline.network.utilities):
            return 0
        if optional.bit_count() > _MOST_OPTIONAL_SENSORS or not all(
            map(_is_plain, self._draws.blocks)
        ):
            return 0
        timeline, network = self._diagram.reading(self._catalogue.offered), timeline.network
        known = timeline.events_before(len(timeline.stages))
        factors = network.factors([*network.utilities, *known], timeline.findings)
        factors += [network.factor(own).given(timeline.findings) for own in network.utilities]
        plan = plan_elimination([factor.scope for factor in factors], network.cards, known)
        size = int(_CELLS_AT_ONCE // max(plan.largest, 1))
        return size if size >= _SMALLEST_BATCH else 0

    def values(self) -> Iterator[StrategyValues]:
        optional, required = members(self._catalogue.optional), self._catalogue.required
        extras = (own for size in range(len(optional) + 1) for own in combinations(optional, size))
        sets = list(filter(self._catalogue.allows, (required | set_of(own) for own in extras)))
        for draws, tables in self._draws.batches(self.batch_size()):
            network = self._stacked(tables, len(draws))
            timeline = replace(self._diagram.timeline, network=network)
            baseline, fixed, afresh = self._followed(NO_SENSORS, network), {}, {}
            for sensors in sets:
                self._work.check(draws.start / self._draws.count, "Drawing parameters")
                charge = baseline + self._cost(sensors, tables)
                fixed[sensors] = self._followed(sensors, network) - charge
                afresh[sensors] = self._solved(sensors, timeline) - charge
            yield StrategyValues(draws, fixed, afresh, self._likelihoods(timeline))

    def _stacked(self, tables: Mapping[Block, Array], count: int) -> Network:
        """Return the diagram in which each drawn table has the draw as its first parent."""
        model, network = self._diagram.model, self._diagram.timeline.network
        drawn = {
            model.index[block.node]: table
            for block, table in tables.items()
            if block.node and block.field in ("table", "formula")
        }
        chance = [Factor((self._draw,), np.full(count, 1 / count))]
        for variable in drawn.keys() & network.tables.keys():
            scope, usual = network.factor(variable)
            table = normalised(drawn[variable]).reshape(count, *usual.shape)
            chance.append(Factor((self._draw, *scope), table))
        parents, utilities = list(network.parents), dict(network.utilities)
        for name, weight in self._weights(tables).items():
            variable = model.index[name]
            if variable in drawn or np.ndim(weight):
                written = getattr(model.nodes[variable], "table", [])
                payoffs = drawn[variable][..., 0] if variable in drawn else np.array([written])
                utilities[variable] = (weight * payoffs).reshape(count, *utilities[variable].shape)
                parents[variable] = (self._draw, *parents[variable])
        return replace(network, parents=tuple(parents), utilities=utilities).with_chance(chance)

    def _weights(self, tables: Mapping[Block, Array]) -> dict[str, float | Array]:
        """Return each utility's factor into money; a column of them where its weight is drawn."""
        document = self._diagram.model.document
        factors: dict[str, float | Array] = dict(utility_factors(document))
        if unpriced_effect(document):
            return factors
        drawn = {
            document.criteria[int(block.path[1])].id: table[:, 0]
            for block, table in tables.items()
            if block.quantity == "weight"
        }
        return factors | {
            n: drawn[own] for n, own in criterion_of(document).items() if own in drawn
        }

    def _cost(self, sensors: SensorSet, tables: Mapping[Block, Array]) -> float | Array:
        """Return what comes off a set's gross value: its usual price, plus each draw's change."""
        catalogue, given = self._catalogue, self._policies.believed.options.costs or {}
        if not catalogue.priced:
            return 0.0
        bought = [name for name in catalogue.names_in(sensors) if name not in given]
        cost: float | Array = catalogue.cost(sensors)
        for block, table in tables.items():
            if block.quantity == "cost":
                setup = None if block.node else catalogue.setups[int(block.path[1])]
                if setup.sensors & sensors if setup else block.node in bought:
                    usual = self._diagram.model.resolution.evaluation.tables[block]
                    cost = cost + (table - usual).ravel()
        return cost

    def _followed(self, sensors: SensorSet, network: Network) -> Array:
        policy = self._policies.whole[sensors]
        followed = replace(policy, network=network.with_chance(rule.cpt for rule in policy.rules))
        return followed.expectation(network.utilities, (self._draw,))

    def _solved(self, sensors: SensorSet, timeline: Timeline) -> Array:
        informed = self._diagram.reading(sensors, timeline).observing([self._draw], 0)
        policy = best_policy(informed, self._work)
        return policy.expectation(timeline.network.utilities, (self._draw,))

    def _likelihoods(self, timeline: Timeline) -> Array:
        network = timeline.network
        factors, log_scale = network.scaled_factors([self._draw], timeline.findings)
        joint = eliminate(factors, network.cards, (self._draw,))
        return np.asarray(joint.table * len(joint.table) * np.exp(joint.log_scale + log_scale))


def _is_plain(block: Block) -> bool:
    """Tell whether a drawn field leaves the diagram's shape, and the meaning of money, alone."""
    if block.node:
        return block.field in _PLAIN_FIELDS
    return block.quantity == "cost" or (block.quantity == "weight" and block.path[1] != 0)
