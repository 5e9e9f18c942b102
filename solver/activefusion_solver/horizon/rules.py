"""A policy in plain rules: a small classification tree, fitted to what it does in simulated lives.

The rules are a summary, and say how often the policy agrees with them. A rule asks how likely a
node is to be in a state, or in a run of its last states, or how late in the horizon it is.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from activefusion_solver.effort import WorkBudget
from activefusion_solver.figures import roundest
from activefusion_solver.horizon.framing import Frame
from activefusion_solver.horizon.graphs import PolicyGraph
from activefusion_solver.horizon.iteration import usual_length
from activefusion_solver.horizon.lower import Footsteps, walk
from activefusion_solver.horizon.schema import Condition, Rule, RuleList
from activefusion_solver.horizon.stages import Stage
from activefusion_solver.inference.lookup import Indices
from activefusion_solver.model.tables import Array

_MOST_CASES, _FEWEST_CASES, _CELLS = 3_000, 400, 100_000
_LONGEST_LIFE = 200
_MOST_RULES, _MOST_CHOICES = 7, 12
_APPEAL_OF_A_MIDDLE_STATE = 0.6
_LEAST_GAIN = 0.005
"""The share of all cases that a further rule must set right."""


class _Questions(NamedTuple):
    """What a rule may ask, each with its answer in every case, as [case, question]."""

    conditions: list[Condition]
    answers: Array
    appeal: list[float]
    """Questions that are harder to read must part the cases that much better."""


@dataclass
class _Branch:
    cases: Indices
    split: tuple[float, int, float]
    """The fall in impurity, the question and the threshold of its best split."""
    children: list["_Branch"] = field(default_factory=list)
    """The cases that reach the threshold, and then the others."""


def rules_of(frame: Frame, graph: PolicyGraph, seed: int, work: WorkBudget) -> Iterator[RuleList]:
    """Yield, for each stage of a step, the rules for what to read and for each decision."""
    span, layers = graph.span, graph.span.layers()
    steps = min(usual_length(span), _LONGEST_LIFE)
    states = max(stage.states for stage in span.process.later)
    whims = np.zeros(min(max(_CELLS // states, _FEWEST_CASES), _MOST_CASES) // steps + 1)
    choices = [sorted(set(plans.sets), key=frame.catalogue.cost) for plans in graph.plans]
    met: dict[int, list[tuple[int, Footsteps]]] = defaultdict(list)
    for count, own in enumerate(
        walk(graph, choices, whims, steps, np.random.default_rng(seed), work)
    ):
        met[count % span.width].append((count // span.width + 1, own))
    for footsteps in met.values():
        stage = layers[footsteps[-1][1].layer].stage
        alike = [
            (step, own) for step, own in footsteps if layers[own.layer].stage.state == stage.state
        ]
        when = np.repeat([step for step, _ in alike], len(whims)) if span.loop is None else None
        if stage.catalogue.offered:
            before = _questions(
                frame, stage, np.concatenate([own.beliefs for _, own in alike]), when
            )
            bought = [tuple(frame.catalogue.names_in(s)) for _, own in alike for s in own.sets]
            yield _fitted(None, before, bought, work)
        after = _questions(frame, stage, np.concatenate([own.posteriors for _, own in alike]), when)
        cards = [stage.network.cards[decision] for decision in stage.decisions]
        taken = np.unravel_index(np.concatenate([own.actions for _, own in alike]), cards or [1])
        for node, options in zip(map(frame.named, stage.decisions), taken, strict=False):
            names = frame.model.states(node)
            yield _fitted(frame.model.ids[node], after, [(names[n],) for n in options], work)


def _questions(frame: Frame, stage: Stage, beliefs: Array, steps: Indices | None) -> _Questions:
    model, originals = frame.model, {copy: v for v, copy in frame.copies.items()}
    joint = beliefs.reshape(-1, *(stage.network.cards[v] for v in stage.state))
    conditions, answers, appeal = [], [], []
    for axis, variable in enumerate(stage.state, 1):
        node = originals.get(variable, variable)
        if node >= len(model.ids):
            continue
        states = model.states(node)
        chances = joint.sum(axis=tuple(n for n in range(1, joint.ndim) if n != axis))
        runs = [slice(n, None) for n in range(len(states) - 1, 0, -1)]
        for run in [*runs, *(slice(n, n + 1) for n in range(1, len(states) - 1))]:
            name, earlier = model.ids[node], node != variable
            conditions.append(Condition(node=name, states=states[run], earlier=earlier, at_least=0))
            answers.append(_readable(chances[:, run].sum(axis=1)))
            appeal.append(_APPEAL_OF_A_MIDDLE_STATE if run.stop else 1.0)
    if steps is not None:
        conditions.append(Condition(node=None, states=[], at_least=0))
        answers.append(steps.astype(float))
        appeal.append(1.0)
    table = np.array(answers, dtype=float).reshape(-1, len(beliefs)).T
    return _Questions(conditions, table, appeal)


def _readable(chances: Array) -> Array:
    """Round down to thresholds that a reader can hold, such as 0.123%, 45.6% and 99.87%."""
    nearness = np.floor(np.log10(np.minimum(chances, 10 * (1 - chances)).clip(1e-6, 0.5)))
    scale = 10 ** (2 - nearness)
    return np.asarray(np.floor(chances * scale + 1e-6) / scale)


def _fitted(
    decision: str | None, asked: _Questions, chosen: Sequence[tuple[str, ...]], work: WorkBudget
) -> RuleList:
    """Grow the tree best split first (Breiman and others' CART), then cut what adds too little."""
    kinds = {choice: number for number, choice in enumerate(dict.fromkeys(chosen))}
    labels = np.array([kinds[choice] for choice in chosen])
    counts = np.bincount(labels)
    marks = (labels[:, None] == np.argsort(-counts)[:_MOST_CHOICES]).astype(float)

    def branch(cases: Indices) -> _Branch:
        work.check()
        return _Branch(cases, _best_split(asked.answers[cases], asked.appeal, marks[cases]))

    leaves = [root := branch(np.arange(len(labels)))]
    while len(leaves) < _MOST_RULES and (leaf := max(leaves, key=lambda own: own.split)).split[0]:
        reaches = asked.answers[leaf.cases, leaf.split[1]] >= leaf.split[2]
        leaf.children = [branch(leaf.cases[reaches]), branch(leaf.cases[~reaches])]
        leaves = [*(own for own in leaves if own is not leaf), *leaf.children]

    def listed(own: _Branch, given: dict[int, float]) -> tuple[list[Rule], int]:
        """Return the rules of a branch in order, and the number of cases that they get right."""
        votes = np.bincount(labels[own.cases])
        if own.children:
            above, more = listed(own.children[0], given | {own.split[1]: own.split[2]})
            below, others = listed(own.children[1], given)
            if more + others - votes.max() >= max(_LEAST_GAIN * len(labels), 1):
                return above + below, more + others
        rule = Rule(
            when=[asked.conditions[q].model_copy(update={"at_least": given[q]}) for q in given],
            choice=list(list(kinds)[votes.argmax()]),
            share=len(own.cases) / len(labels),
        )
        return [rule], int(votes.max())

    rules, right = listed(root, {})
    return RuleList(decision=decision, rules=rules, agreement=right / len(labels))


def _best_split(answers: Array, appeal: list[float], marks: Array) -> tuple[float, int, float]:
    """Return the greatest fall in Gini impurity, with its question and a round threshold."""
    best, total = (0.0, 0, 0.0), marks.sum(axis=0)
    sizes = np.arange(1, len(marks))
    for question, own in enumerate(answers.T if len(marks) > 1 else []):
        order = np.argsort(own, kind="stable")
        ordered, below = own[order], marks[order].cumsum(axis=0)[:-1]
        purity = (below**2).sum(axis=1) / sizes + ((total - below) ** 2).sum(axis=1) / sizes[::-1]
        gains = np.where(ordered[1:] > ordered[:-1], purity - total @ total / len(marks), 0.0)
        # Of two splits that are as good, the one with more room around its threshold is safer.
        gains *= appeal[question] * (1 + 0.01 * np.minimum(np.diff(ordered), 1))
        if gains[place := gains.argmax()] > best[0] + 1e-6:
            low, high = ordered[place : place + 2].tolist()
            best = float(gains[place]), question, roundest(low, high, [(low + high) / 2, high])
    return best
