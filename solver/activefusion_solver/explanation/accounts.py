"""From a decision's cases to a rule that a person can follow, and a table of where it leads."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from activefusion_solver.decision.timeline import NO_READING, reading_names
from activefusion_solver.effort import WorkBudget
from activefusion_solver.explanation.cases import PolicyTable
from activefusion_solver.explanation.schema import (
    ActionRule,
    DecisionAccount,
    OutcomeTable,
    ReadingPoints,
    RuleCondition,
    ScoreBand,
    Scorecard,
)
from activefusion_solver.explanation.tree import Indices, Leaf, fit_tree
from activefusion_solver.model.tables import Array
from activefusion_solver.value.reduction import ReducedDiagram

_MOST_ACTIONS = 24
_MOST_TRUE_STATES = 24
_ALWAYS_SHOWN = 6
_TOP_SCORES = (1, 2, 3, 4, 5, 7, 10, 15, 20, 50)
_WORTH_FINER_POINTS = 0.005
_ROUNDING = 1e-9


class _Card(NamedTuple):
    points: list[Indices]
    bands: list[Leaf]


def account_for(
    diagram: ReducedDiagram, cases: PolicyTable, max_rules: int, work: WorkBudget
) -> DecisionAccount:
    """Give the rules or the scorecard, whichever keeps more of the best policy's value."""
    model, network = diagram.model, diagram.timeline.network
    regrets = cases.payoffs.max(axis=1, keepdims=True) - cases.payoffs
    regrets[regrets <= 1e-12 * np.abs(cases.payoffs)] = 0
    at_stake = float(regrets.sum(axis=0).min())
    actions = _largest(cases.outcomes.sum(axis=0), _MOST_ACTIONS, _ALWAYS_SHOWN)
    regrets = regrets[:, actions]
    spelt = [_spell(diagram, cases.decisions, options) for options in cases.options[actions]]
    observed = []
    for variable in cases.observed:
        node, states = reading_names(model, network, variable)
        observed.append((node, [None if state is NO_READING else state for state in states]))

    leaves = fit_tree(cases.readings, regrets, max_rules, work)
    card = None
    if cases.leanings and _lost(leaves) > _ROUNDING * at_stake:
        bands = min(max_rules, int(cases.outcomes.any(axis=0).sum()))
        card = _fit_card(cases, regrets, bands, at_stake, work)
    if card and len(card.bands) > 1 and _lost(card.bands) < _lost(leaves):
        leaves, rules = card.bands, []
        readings = [
            ReadingPoints(node=node, states=states, points=points.tolist())
            for (node, states), points in zip(observed, card.points, strict=True)
            if points.any()
        ]
        readings.sort(key=lambda reading: model.index[reading.node])
        scorecard = Scorecard(readings=readings, bands=_bands(leaves, spelt, cases.chances))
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
                action=spelt[leaf.action],
                probability=cases.chances[leaf.cases].sum(),
            )
            for leaf in sorted(leaves, key=lambda leaf: leaf.action)
        ]
    lost = _lost(leaves)
    return DecisionAccount(
        decisions=[model.ids[decision] for decision in _real(diagram, cases.decisions)],
        rules=rules,
        scorecard=scorecard,
        retained=max(1 - lost / at_stake, 0) if lost > _ROUNDING * at_stake > 0 else 1,
        outcomes=_outcome_table(diagram, cases, actions, spelt),
        estimated=cases.estimated,
    )


def _lost(leaves: Sequence[Leaf]) -> float:
    return sum(leaf.regret for leaf in leaves)


def _fit_card(
    cases: PolicyTable, regrets: Array, most: int, at_stake: float, work: WorkBudget
) -> _Card:
    """Round the readings' weights to whole points: as few as will do nearly as well as any."""
    weights = [leaning - leaning.min() for leaning in cases.leanings]
    heaviest = max(weight.max() for weight in weights) or 1.0
    cards = []
    for top in _TOP_SCORES:
        points = [np.rint(weight * top / heaviest).astype(np.intp) for weight in weights]
        totals = sum(own[states] for own, states in zip(points, cases.readings.T, strict=True))
        bands = fit_tree(np.reshape(totals, (-1, 1)), regrets, most, work, ordered=True)
        cards.append(_Card(points, bands))
    good_enough = min(_lost(card.bands) for card in cards) + _WORTH_FINER_POINTS * at_stake
    return next(card for card in cards if _lost(card.bands) <= good_enough)


def _bands(leaves: Sequence[Leaf], spelt: Sequence[list[str]], chances: Array) -> list[ScoreBand]:
    """Turn leaves in rising order of score into bands that cover every total."""
    starts = [leaf.allowed[0][0] for leaf in leaves[1:]]
    return [
        ScoreBand(
            at_least=start,
            at_most=None if following is None else following - 1,
            action=spelt[leaf.action],
            probability=chances[leaf.cases].sum(),
        )
        for leaf, start, following in zip(leaves, [None, *starts], [*starts, None], strict=True)
    ]


def _outcome_table(
    diagram: ReducedDiagram, cases: PolicyTable, actions: Indices, spelt: list[list[str]]
) -> OutcomeTable:
    rows: dict[tuple[str, ...], Array] = {}
    for truth, chances in zip(cases.truths, cases.outcomes, strict=True):
        state = tuple(_spell(diagram, cases.hypothesis, truth))
        rows[state] = rows.get(state, 0) + chances
    states, table = list(rows), np.array(list(rows.values()))
    shown = _largest(table.sum(axis=1), _MOST_TRUE_STATES)
    return OutcomeTable(
        hypothesis=[diagram.model.ids[variable] for variable in _real(diagram, cases.hypothesis)],
        states=[list(states[row]) for row in shown],
        actions=spelt,
        probabilities=table[shown][:, actions].tolist(),
    )


def _largest(chances: Array, most: int, all_up_to: int = 0) -> Indices:
    """Return the places of the largest chances above 0, in their own order."""
    if len(chances) <= all_up_to:
        return np.arange(len(chances))
    likeliest = np.argsort(-chances, kind="stable")[:most]
    return np.sort(likeliest[chances[likeliest] > 0])


def _real(diagram: ReducedDiagram, variables: Sequence[int]) -> list[int]:
    """Leave out the solver's own helper variables, which have no names."""
    return [variable for variable in variables if variable < len(diagram.model.ids)]


def _spell(diagram: ReducedDiagram, variables: Sequence[int], states: Indices) -> list[str]:
    state_of = dict(zip(variables, states.tolist(), strict=True))
    return [diagram.model.states(v)[state_of[v]] for v in _real(diagram, variables)]
