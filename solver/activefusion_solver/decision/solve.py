"""`solve`: the best policy and its expected utility, with no candidate sensor bought.

This is the usual evaluation of an influence diagram, by backward induction. Installed and required
sensors are read, and the price of the required ones is subtracted.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from activefusion_solver.decision.policy import DecisionRule, Policy, best_policy
from activefusion_solver.decision.pricing import whole_catalogue
from activefusion_solver.decision.purchases import refuse_paying_twice
from activefusion_solver.decision.risk import certain_equivalent
from activefusion_solver.decision.schema import DecisionPolicy, PolicyRule, Solution, SolveOptions
from activefusion_solver.decision.timeline import (
    Timeline,
    build_timeline,
    reading_names,
    sensors_of,
)
from activefusion_solver.effort import WorkBudget
from activefusion_solver.inference.posteriors import joint
from activefusion_solver.model.criteria import unpriced_effect
from activefusion_solver.model.diagram import Model
from activefusion_solver.model.network import Factor
from activefusion_solver.model.table_checks import row_states
from activefusion_solver.progress import Monitor

MAX_RULES = 2_000


def solve(model: Model, options: SolveOptions, monitor: Monitor | None = None) -> Solution:
    """Maximise expected utility. Each decision knows all that earlier ones knew and chose."""
    timeline = timeline_without_purchases(model, options.evidence)
    catalogue, sensors = whole_catalogue(model, known=options.evidence), sensors_of(model)
    required = [model.index[name] for name in catalogue.names_in(catalogue.mandatory)]
    refuse_paying_twice(model, {v: sensors[v] for v in required}, model.network.decisions)
    policy = best_policy(timeline, WorkBudget(monitor))
    notes = list(timeline.notes)
    if not model.network.utilities:
        notes.append("The model has no utility node, so every choice is worth 0.")
    if len(timeline.stages) > 1:
        notes.append("Each decision knows all earlier decisions and what they observed.")
    price = 0.0 if unpriced_effect(model.document) else catalogue.cost(catalogue.mandatory)
    if price:
        notes.append(f"The required sensors are read, and their cost of {price:g} is subtracted.")
    described = {}
    for rule in policy.rules:
        name = model.ids[rule.decision]
        described[name] = _describe(model, policy, rule, price)
        if len(described[name].rules) == MAX_RULES:
            notes.append(f"Only the {MAX_RULES:,} likeliest situations of '{name}' are listed.")
    return Solution(
        expected_utility=policy.expected_utility() - price,
        certain_equivalents=model.network.risk_tolerance is not None,
        policy=described,
        notes=notes,
    )


def timeline_without_purchases(model: Model, evidence: Mapping[str, str]) -> Timeline:
    """Return the timeline in which only installed and required sensors are read."""
    sensors = sensors_of(model)
    read = {v: s.dropout for v, s in sensors.items() if s.status in ("installed", "required")}
    return build_timeline(model, evidence, sensors, read)


def _describe(model: Model, policy: Policy, rule: DecisionRule, price: float) -> DecisionPolicy:
    """Write a decision rule out by name, with whole expected utilities less `price`."""
    actions = model.states(rule.decision)
    observed = [reading_names(model, policy.network, v) for v in rule.observes]
    values = _whole_values(policy, rule).reshape(-1, len(actions)) - price
    tolerance = policy.network.risk_tolerance
    chances = joint(policy.network, rule.observes, policy.findings).ravel()
    likeliest = np.argsort(-chances, kind="stable")[:MAX_RULES]
    choices = rule.choices.ravel()
    rules = [
        PolicyRule(
            given=row_states(observed, row),
            probability=chances[row],
            action=actions[choices[row]],
            expected_utilities=_by_action(actions, values[row]),
        )
        for row in sorted(likeliest[chances[likeliest] > 0].tolist())
    ]
    overall = certain_equivalent(values, chances, tolerance) if tolerance else chances @ values
    return DecisionPolicy(
        observes=[name for name, _ in observed],
        rules=rules,
        options=_by_action(actions, overall),
    )


def _whole_values(policy: Policy, rule: DecisionRule) -> np.ndarray:
    """Return the rule's values with the payoffs that its decision cannot change."""
    network = policy.network
    if not network.risk_tolerance:
        others = network.utilities.keys() - rule.utilities
        return rule.values + policy.expectation(others, rule.observes)[..., None]
    any_option = Factor((rule.decision,), np.ones(network.cards[rule.decision]))
    undecided = Policy(network.with_chance([any_option]), policy.findings, ())
    return undecided.expectation(network.utilities, (*rule.observes, rule.decision))


def _by_action(actions: Sequence[str], values: np.ndarray) -> dict[str, float]:
    return dict(zip(actions, values.tolist(), strict=True))
