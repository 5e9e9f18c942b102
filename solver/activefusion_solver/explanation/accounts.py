"""Turn a policy's table into a rule that a person can follow, and a table of where it leads.

Two forms are tried: a small decision tree, and a scorecard whose points are rounded weights of
evidence (log likelihood ratios). Each is judged by the expected utility that it gives up.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from activefusion_solver.decision.rollback import is_as_good
from activefusion_solver.decision.timeline import NO_READING, reading_names
from activefusion_solver.effort import WorkBudget
from activefusion_solver.explanation.policy_table import PolicyTable
from activefusion_solver.explanation.schema import (
    ActionRule,
    DecisionAccount,
    OutcomeTable,
    ReadingPoints,
    RuleCondition,
    ScoreBand,
    Scorecard,
)
from activefusion_solver.explanation.tree import Leaf, fit_tree
from activefusion_solver.inference.lookup import Indices
from activefusion_solver.model.tables import Array
from activefusion_solver.value.reduction import ReducedDiagram

_MOST_ACTIONS = 24
_MOST_TRUE_STATES = 24
_ALWAYS_SHOWN = 6
_TOP_SCORES = (1, 2, 3, 4, 5, 7, 10, 15, 20, 50)
_WORTH_FINER_POINTS = 0.005
_ROUNDING = 1e-9


class _Card(NamedTuple):
    """A scorecard: the points for each state of each reading, and the bands of their total."""

    points: list[Indices]
    bands: list[Leaf]


def account_for(
    diagram: ReducedDiagram, table: PolicyTable, max_rules: int, work: WorkBudget
) -> DecisionAccount:
    """Give the rules or the scorecard, whichever keeps more of the best policy's value."""
    model, network = diagram.model, diagram.timeline.network
    best = table.payoffs.max(axis=1, keepdims=True)
    regrets = np.where(is_as_good(table.payoffs, best), 0.0, best - table.payoffs)
    at_stake = float(regrets.sum(axis=0).min())
    actions = _largest(table.outcomes.sum(axis=0), _MOST_ACTIONS, _ALWAYS_SHOWN)
    regrets = regrets[:, actions]
    action_names = [
        _state_names(diagram, table.decisions, options) for options in table.options[actions]
    ]
    observed = []
    for variable in table.observed:
        node, states = reading_names(model, network, variable)
        observed.append((node, [None if state is NO_READING else state for state in states]))

    leaves = fit_tree(table.readings, regrets, max_rules, work)
    card = None
    if table.evidence_weights and _lost(leaves) > _ROUNDING * at_stake:
        bands = min(max_rules, int(table.outcomes.any(axis=0).sum()))
        card = _fit_card(table, regrets, bands, at_stake, work)
    if card and len(card.bands) > 1 and _lost(card.bands) < _lost(leaves):
        leaves, rules = card.bands, []
        readings = [
            ReadingPoints(node=node, states=states, points=points.tolist())
            for (node, states), points in zip(observed, card.points, strict=True)
            if points.any()
        ]
        readings.sort(key=lambda reading: model.index[reading.node])
        scorecard = Scorecard(readings=readings, bands=_bands(leaves, action_names, table.chances))
    else:
        scorecard = None
        rules = [
            ActionRule(
                conditions=[
                    RuleCondition(
                        node=observed[column][0], states=[observed[column][1][s] for s in states]
                    )
                    for column, states in leaf.allowed.items()
                ],
                action=action_names[leaf.action],
                probability=table.chances[leaf.cases].sum(),
            )
            for leaf in sorted(leaves, key=lambda leaf: leaf.action)
        ]
    lost = _lost(leaves)
    return DecisionAccount(
        decisions=[model.ids[decision] for decision in _named(diagram, table.decisions)],
        rules=rules,
        scorecard=scorecard,
        retained=max(1 - lost / at_stake, 0) if lost > _ROUNDING * at_stake > 0 else 1,
        outcomes=_outcome_table(diagram, table, actions, action_names),
        estimated=table.estimated,
    )


def _lost(leaves: Sequence[Leaf]) -> float:
    """Return the expected utility that a rule gives up against the best policy."""
    return sum(leaf.regret for leaf in leaves)


def _fit_card(
    table: PolicyTable, regrets: Array, most: int, at_stake: float, work: WorkBudget
) -> _Card:
    """Round the readings' weights to whole points: as few as will do nearly as well as any."""
    weights = [own - own.min() for own in table.evidence_weights]
    heaviest = max(weight.max() for weight in weights) or 1.0
    cards = []
    for top in _TOP_SCORES:
        points = [np.rint(weight * top / heaviest).astype(np.intp) for weight in weights]
        totals = sum(own[states] for own, states in zip(points, table.readings.T, strict=True))
        bands = fit_tree(np.reshape(totals, (-1, 1)), regrets, most, work, ordered=True)
        cards.append(_Card(points, bands))
    good_enough = min(_lost(card.bands) for card in cards) + _WORTH_FINER_POINTS * at_stake
    return next(card for card in cards if _lost(card.bands) <= good_enough)


def _bands(
    leaves: Sequence[Leaf], action_names: Sequence[list[str]], chances: Array
) -> list[ScoreBand]:
    """Turn leaves in rising order of score into bands that cover every total."""
    starts = [leaf.allowed[0][0] for leaf in leaves[1:]]
    return [
        ScoreBand(
            at_least=start,
            at_most=None if following is None else following - 1,
            action=action_names[leaf.action],
            probability=chances[leaf.cases].sum(),
        )
        for leaf, start, following in zip(leaves, [None, *starts], [*starts, None], strict=True)
    ]


def _outcome_table(
    diagram: ReducedDiagram, table: PolicyTable, actions: Indices, action_names: list[list[str]]
) -> OutcomeTable:
    """Return the joint chance of each true state and action: the policy's confusion matrix."""
    rows: dict[tuple[str, ...], Array] = {}
    for truth, chances in zip(table.truths, table.outcomes, strict=True):
        state = tuple(_state_names(diagram, table.hypothesis, truth))
        rows[state] = rows.get(state, 0) + chances
    states, joint = list(rows), np.array(list(rows.values()))
    shown = _largest(joint.sum(axis=1), _MOST_TRUE_STATES)
    return OutcomeTable(
        hypothesis=[diagram.model.ids[variable] for variable in _named(diagram, table.hypothesis)],
        states=[list(states[row]) for row in shown],
        actions=action_names,
        probabilities=joint[shown][:, actions].tolist(),
    )


def _largest(chances: Array, most: int, all_up_to: int = 0) -> Indices:
    """Return the places of the largest chances above 0, in their own order."""
    if len(chances) <= all_up_to:
        return np.arange(len(chances))
    likeliest = np.argsort(-chances, kind="stable")[:most]
    return np.sort(likeliest[chances[likeliest] > 0])


def _named(diagram: ReducedDiagram, variables: Sequence[int]) -> list[int]:
    """Leave out the solver's own helper variables, which have no names."""
    return [variable for variable in variables if variable < len(diagram.model.ids)]


def _state_names(diagram: ReducedDiagram, variables: Sequence[int], states: Indices) -> list[str]:
    state_of = dict(zip(variables, states.tolist(), strict=True))
    return [diagram.model.states(v)[state_of[v]] for v in _named(diagram, variables)]
