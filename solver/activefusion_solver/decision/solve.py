"""`solve`: the best policy and its expected utility, with no candidate sensor bought."""

from collections.abc import Mapping, Sequence

import numpy as np

from activefusion_solver.decision.policy import DecisionRule, Policy, best_policy
from activefusion_solver.decision.purchases import refuse_paying_twice
from activefusion_solver.decision.schema import DecisionPolicy, PolicyRule, Solution, SolveOptions
from activefusion_solver.decision.timeline import (
    Timeline,
    build_timeline,
    reading_names,
    sensors_of,
)
from activefusion_solver.effort import WorkBudget
from activefusion_solver.inference.posteriors import joint
from activefusion_solver.model.diagram import Model
from activefusion_solver.model.document import Sensor
from activefusion_solver.model.table_checks import row_states
from activefusion_solver.progress import Monitor

MAX_RULES = 2_000


def solve(model: Model, options: SolveOptions, monitor: Monitor | None = None) -> Solution:
    """Maximise expected utility. Each decision knows all that earlier ones knew and chose."""
    timeline = timeline_without_purchases(model, options.evidence)
    required = _required(model, timeline)
    refuse_paying_twice(model, timeline, required)
    strategy = best_policy(timeline, WorkBudget(monitor))
    notes = list(timeline.notes)
    if not model.network.utilities:
        notes.append("The model has no utility node, so every choice is worth 0.")
    if len(timeline.stages) > 1:
        notes.append("Each decision knows all earlier decisions and what they observed.")
    if price := _price_of(model, required):
        notes.append(f"The required sensors are read, and their cost of {price:g} is subtracted.")
    policies = {}
    for policy in strategy.policies:
        name = model.ids[policy.decision]
        policies[name] = _describe(model, strategy, policy, price)
        if len(policies[name].rules) == MAX_RULES:
            notes.append(f"Only the {MAX_RULES:,} likeliest situations of '{name}' are listed.")
    return Solution(
        expected_utility=strategy.expected_utility() - price, policy=policies, notes=notes
    )


def timeline_without_purchases(model: Model, evidence: Mapping[str, str]) -> Timeline:
    """Return the timeline in which only installed and required sensors are read."""
    sensors = sensors_of(model)
    read = {v: s.dropout for v, s in sensors.items() if s.status in ("installed", "required")}
    return build_timeline(model, evidence, sensors, read)


def _required(model: Model, timeline: Timeline) -> dict[int, Sensor]:
    """Return the required sensors that are still to be read."""
    sensors = sensors_of(model).items()
    return {v: s for v, s in sensors if s.status == "required" and v not in timeline.findings}


def _price_of(model: Model, sensors: Mapping[int, Sensor]) -> float:
    costs = {model.ids[variable]: sensor.cost for variable, sensor in sensors.items()}
    setups = [setup for setup in model.document.setups if costs.keys() & setup.sensors]
    return sum(costs.values()) + sum(setup.cost for setup in setups)


def _describe(model: Model, strategy: Policy, policy: DecisionRule, price: float) -> DecisionPolicy:
    actions = model.states(policy.decision)
    observed = [reading_names(model, strategy.network, v) for v in policy.observes]
    others = strategy.network.utilities.keys() - policy.utilities
    values = policy.values + strategy.expectation(others, policy.observes)[..., None] - price
    values = values.reshape(-1, len(actions))
    chances = joint(strategy.network, policy.observes, strategy.findings).ravel()
    likeliest = np.argsort(-chances, kind="stable")[:MAX_RULES]
    choices = policy.choices.ravel()
    rules = [
        PolicyRule(
            given=row_states(observed, row),
            probability=chances[row],
            action=actions[choices[row]],
            expected_utilities=_by_action(actions, values[row]),
        )
        for row in sorted(likeliest[chances[likeliest] > 0].tolist())
    ]
    return DecisionPolicy(
        observes=[name for name, _ in observed],
        rules=rules,
        options=_by_action(actions, chances @ values),
    )


def _by_action(actions: Sequence[str], values: np.ndarray) -> dict[str, float]:
    return dict(zip(actions, values.tolist(), strict=True))
