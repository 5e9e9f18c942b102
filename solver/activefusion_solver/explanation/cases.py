"""The situations that a decision can meet, with what each action is worth in each."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from activefusion_solver.decision.policy import DecisionRule, Policy, best_policy
from activefusion_solver.explanation.tree import Indices
from activefusion_solver.graph import reachable
from activefusion_solver.inference.posteriors import joint
from activefusion_solver.model.network import Scope
from activefusion_solver.model.tables import Array
from activefusion_solver.search.sets import members
from activefusion_solver.search.valuer import SetValuer
from activefusion_solver.value.importance_sampling import ImportanceSampler
from activefusion_solver.value.reduction import DecisionProblem, ReducedDiagram
from activefusion_solver.value.sample_batch import SampleBatch
from activefusion_solver.value.sampled import batch_rounds

_MOST_CASES = 2**14
_MOST_CELLS = 2**21
_DRAWS = 2**13
_MOST_TRUE_STATES = 2**12
_STREAM = 20
_TIE = 1e-12


@dataclass(frozen=True)
class PolicyTable:
    decisions: Scope
    observed: Scope
    readings: Indices
    """[case, observed variable]: its state."""
    chances: Array
    payoffs: Array
    """[case, action]: the expected utility there, times the case's chance."""
    options: Indices
    """[action, decision]: the option that the action takes."""
    hypothesis: Scope
    truths: Indices
    """[true state, hypothesis variable]: its state."""
    outcomes: Array
    """[true state, action]: their joint chance when the best action is always taken."""
    estimated: bool
    leanings: Sequence[Array] = ()
    """For each observed variable, how each state weighs between the two commonest actions."""


def policy_tables(valuer: SetValuer, mask: int) -> Iterator[PolicyTable]:
    """Yield the cases of each decision; of only the first in a sequence with very many readings."""
    diagram = valuer.diagram
    if follows_every_decision(diagram, mask):
        strategy = best_policy(diagram.reading(mask), valuer.work)
        for position, policy in enumerate(strategy.policies):
            if policy.utilities:
                hypothesis = _hinges_on(diagram, position, policy)
                yield _policy_cases(strategy, policy, hypothesis, valuer.seed)
    else:
        for problem in diagram.problems or ():
            if problem.moves or problem.groups.hypothesis:
                yield _question_cases(valuer, problem, mask)


def follows_every_decision(diagram: ReducedDiagram, mask: int) -> bool:
    """Tell whether the cases come from solving the whole diagram, one decision at a time."""
    if diagram.problems is None:
        return True
    return any(len(q.moves) > 1 for q in diagram.problems) and all(
        q.groups.outcomes(mask | q.seen) <= _MOST_CASES for q in diagram.problems
    )


def _hinges_on(diagram: ReducedDiagram, position: int, policy: DecisionRule) -> Scope:
    """Return the chance nodes that a decision's payoff depends on, and that it cannot change."""
    timeline = diagram.timeline
    network = timeline.network
    influenced = timeline.influenced(timeline.decisions[position:])
    inner = reachable(network.causes, policy.utilities) & influenced
    inputs = {cause for variable in inner for cause in network.causes[variable]}
    found = sorted((inputs - influenced - timeline.findings.keys()) & network.tables.keys())
    while math.prod(network.cards[variable] for variable in found) > _MOST_TRUE_STATES:
        found.pop()
    return tuple(found)


def _policy_cases(
    strategy: Policy, policy: DecisionRule, hypothesis: Scope, seed: int
) -> PolicyTable:
    network, findings = strategy.network, strategy.findings
    actions = network.cards[policy.decision]
    everything = joint(network, policy.observes, findings).ravel()
    rows = np.flatnonzero(everything)
    chances = everything[rows]
    if estimated := len(rows) > _MOST_CASES:
        counts = np.random.default_rng([seed, _STREAM]).multinomial(_MOST_CASES, chances)
        rows, chances = rows[counts > 0], counts[counts > 0] / _MOST_CASES
    outcomes = joint(network, (*hypothesis, policy.decision), findings).reshape(-1, actions)
    return PolicyTable(
        decisions=(policy.decision,),
        observed=policy.observes,
        readings=_states(rows, policy.observes, network.cards),
        chances=chances,
        payoffs=policy.values.reshape(-1, actions)[rows] * chances[:, None],
        options=np.arange(actions)[:, None],
        hypothesis=hypothesis,
        truths=_states(np.arange(len(outcomes)), hypothesis, network.cards),
        outcomes=outcomes,
        estimated=estimated,
    )


def _question_cases(valuer: SetValuer, problem: DecisionProblem, mask: int) -> PolicyTable:
    groups, cards = problem.groups, problem.groups.network.cards
    parts = groups.split(mask | problem.seen) if problem.evpi > 0 else []
    sensors = [sensor for part in parts for sensor in members(part)]
    observed = tuple(groups.readings[sensor] for sensor in sensors)
    count = groups.outcomes(sum(parts))
    if estimated := count > 1 and (count > _MOST_CASES or count * groups.states > _MOST_CELLS):
        batch = _simulated(valuer, problem)
        table = batch.joint(sum(parts))
        table *= (groups.prior / table.sum(axis=1).clip(min=np.finfo(float).tiny))[:, None]
        readings = np.column_stack([batch.drawn[variable] for variable in observed])
    else:
        table = groups.joint(sum(parts))
        rows = np.flatnonzero(table.any(axis=0))
        table, readings = table[:, rows], _states(rows, observed, cards)

    payoffs = _action_values(problem, table)
    best = payoffs.max(axis=1, keepdims=True)
    choices = (payoffs >= best - _TIE * np.abs(best)).argmax(axis=1)
    outcomes = np.stack([np.bincount(choices, row, payoffs.shape[1]) for row in table], dtype=float)
    truths = _states(groups.support, groups.hypothesis, cards)
    decisions = problem.moves[0] if problem.moves else groups.hypothesis
    return PolicyTable(
        decisions=decisions,
        observed=observed,
        readings=readings,
        chances=table.sum(axis=0),
        payoffs=payoffs,
        options=_states(np.arange(payoffs.shape[1]), decisions, cards) if problem.moves else truths,
        hypothesis=groups.hypothesis,
        truths=truths,
        outcomes=outcomes,
        estimated=estimated,
        leanings=_leanings(problem, sensors, outcomes.sum(axis=0)),
    )


def _simulated(valuer: SetValuer, problem: DecisionProblem) -> SampleBatch:
    sampler = ImportanceSampler(
        problem, np.random.default_rng([valuer.seed, _STREAM]), every_state=True
    )
    return SampleBatch(sampler, batch_rounds(problem, _DRAWS), valuer.work, capacity=0)


def _action_values(problem: DecisionProblem, table: Array) -> Array:
    """Return [column, first action] for beliefs `table[θ, column]`, with later moves made well."""
    if problem.utilities is None:
        return table.T
    values = np.tensordot(table.T, problem.utilities, axes=1)
    while values.ndim > 2:
        values = values.max(axis=-1).sum(axis=-1)
    return values


def _leanings(problem: DecisionProblem, sensors: Sequence[int], frequencies: Array) -> list[Array]:
    """Return each reading's log likelihood ratio, between the states that favour either action."""
    groups = problem.groups
    if np.count_nonzero(frequencies) < 2 or len(groups.prior) > _MOST_TRUE_STATES:
        return []
    commonest, second = np.argsort(-frequencies, kind="stable")[:2]
    informed = _action_values(problem, np.diag(groups.prior))
    gain = informed[:, second] - informed[:, commonest]
    sides = np.stack([gain.clip(min=0), (-gain).clip(min=0)])
    if not sides.any(axis=1).all():
        return []
    sides /= sides.sum(axis=1, keepdims=True)
    leanings = []
    for sensor in sensors:
        silent = np.ones((len(groups.prior), groups.cards[sensor]))
        likelihoods = sides @ (groups.table(1 << sensor) if groups.split(1 << sensor) else silent)
        # A reading that rules a side out counts as odds of 10,000 to 1.
        likelihoods += 1e-4 * likelihoods.max(axis=0) + np.finfo(float).tiny
        leanings.append(np.log(likelihoods[0] / likelihoods[1]))
    return leanings


def _states(rows: Indices, variables: Scope, cards: Sequence[int]) -> Indices:
    """Spell out joint states as [row, variable]; the last variable varies fastest."""
    if not variables:
        return np.zeros((len(rows), 0), np.intp)
    return np.column_stack(np.unravel_index(rows, [cards[variable] for variable in variables]))
