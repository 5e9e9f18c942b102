"""Consecutive steps of a log as one batch.

The belief is carried forward by exact filtering. The posteriors and best actions of all the steps
are then found in one batched elimination, which is far faster than solving each step's diagram.
"""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from activefusion_solver.decision.hypothesis import inputs_of
from activefusion_solver.decision.policy import best_policy
from activefusion_solver.decision.remaining import (
    BestOption,
    RemainingDecisions,
    remaining_decisions,
)
from activefusion_solver.decision.timeline import Timeline
from activefusion_solver.dynamic.dynamics import Dynamics
from activefusion_solver.dynamic.filtering import Belief, advance, prior_factor, priors
from activefusion_solver.dynamic.present import StepStart, acting_now, posteriors_in
from activefusion_solver.dynamic.smoothing import SmoothedChain
from activefusion_solver.graph import reachable
from activefusion_solver.inference.cases import (
    UNKNOWN,
    Cases,
    beliefs,
    blank_cases,
    case_probabilities,
)
from activefusion_solver.inference.engine import ratio
from activefusion_solver.inference.plan import BATCH
from activefusion_solver.model.diagram import Model
from activefusion_solver.model.network import Factor, Network, Scope
from activefusion_solver.model.tables import Array
from activefusion_solver.monitoring.log import at_step, evidence_in, log_cases
from activefusion_solver.monitoring.look_ahead import LookAhead
from activefusion_solver.monitoring.schema import Readings

_MOST_STATES_MIXED = 256
_STATES_FOR_A_STEP = 0.25
"""With more states of the hypothesis for each step of a batch, mixing saves nothing."""


class StepBatch:
    """Consecutive steps of a log, filtered, so that each can be described as one of a batch."""

    def __init__(
        self,
        dynamics: Dynamics,
        ahead: LookAhead,
        log: Sequence[Readings],
        times: Sequence[str],
        start: int,
        stop: int,
        belief: Belief | None,
    ) -> None:
        self._dynamics, self._log, self._start, self._belief = dynamics, log, start, belief
        self._ahead = ahead
        self.cases = log_cases(dynamics, log, start, stop)
        self.after = advance(dynamics, belief, self.cases)
        impossible = np.any([np.isnan(logs[:, 0]) for logs in self.after], axis=0)
        for row in np.flatnonzero(impossible).tolist():
            with at_step(start + row, times):
                self._timeline(row)  # It refuses the readings, and names those that clash.
        before = [np.vstack([b, a[:-1]]) for b, a in zip(belief or (), self.after, strict=False)]
        weights = priors(dynamics, before, self.cases) if belief else []
        self._priors = list(map(prior_factor, dynamics.chains, weights))
        self._beliefs: dict[Scope, Array] = {}
        """By hypothesis: [joint state, step], before the step's decisions."""

    @cached_property
    def choices(self) -> dict[int, BestOption]:
        """The best first decisions, on what was known before any was made."""
        model = self._ahead.step_model(self._flat_model, self._start + 1)
        return self._choices_in(model) if model else self.choices_now

    @cached_property
    def choices_now(self) -> dict[int, BestOption]:
        """The same if each step is valued alone."""
        return self._choices_in(self._flat_model) if self._dynamics.first.decisions else {}

    def posteriors(self, variables: list[int]) -> dict[int, Array]:
        """Return each variable's belief [step, state]; unnamed actions follow the advice."""
        acted, unsolved = self._following_advice(variables)
        tables = beliefs(self._network, acted, variables, extra=self._priors)
        found = dict(zip(variables, tables, strict=True))
        for row in unsolved:
            for variable, belief in posteriors_in(self._timeline(row), variables).items():
                found[variable][row] = belief
        return found

    def in_hindsight(
        self, variables: list[int], chains: Sequence[SmoothedChain]
    ) -> dict[int, Array]:
        """Like `posteriors`, but given the later steps of the log too."""
        acted, unsolved = self._following_advice(variables)
        found: dict[int, Array] = {}
        for smoothed in chains:
            if own := [v for v in variables if v in smoothed.chain.members]:
                tables = smoothed.beliefs(self._network, self._start, acted, own)
                found |= zip(own, tables, strict=True)
        for row in unsolved:
            timeline = self._timeline(row)
            network = best_policy(timeline).network
            known = blank_cases(network, 1, timeline.findings)
            future = [smoothed.future(self._start + row) for smoothed in chains]
            tables = beliefs(network, known, variables, extra=future)
            for variable, table in zip(variables, tables, strict=True):
                found[variable][row] = table[0]
        return {variable: found[variable] for variable in variables}

    def start_of(self, row: int) -> StepStart:
        """Return what the earlier steps have left to the step in that row."""
        dynamics, index = self._dynamics, self._start + row
        belief = [logs[row - 1] for logs in self.after] if row else self._belief
        earlier = dynamics.model.findings(evidence_in(self._log[index - 1]) if index else {})
        actions = {v: state for v, state in earlier.items() if v in dynamics.first.decisions}
        return StepStart(dynamics, belief, actions)

    @property
    def _network(self) -> Network:
        return self._dynamics.network(first=self._belief is None)

    @cached_property
    def _flat_model(self) -> Model:
        """The step under a flat belief, which each step's own weights turn into its belief."""
        flat = [np.zeros(chain.size) for chain in self._dynamics.chains] if self._belief else None
        return StepStart(self._dynamics, flat).model({})

    def _choices_in(self, model: Model) -> dict[int, BestOption]:
        timeline = acting_now(model, {})
        remaining = remaining_decisions(timeline.network, {}, timeline.stages)
        found = remaining.choices(self._payoffs(timeline, remaining))
        return {d: best for d, best in found.items() if d in self._dynamics.first.decisions}

    def _payoffs(self, timeline: Timeline, remaining: RemainingDecisions) -> list[Array]:
        """Return the tables of the `remaining` decisions, given what each step knew beforehand.

        The readings bear on them only through the hypothesis. If that has few states, the tables
        are found for each state, and mixed by each step's belief.
        """
        network, count = timeline.network, len(self.cases)
        influenced = timeline.influenced(timeline.decisions)
        known = blank_cases(network, count)
        known[:, : self.cases.shape[1]] = self.cases
        known[:, sorted(influenced)] = UNKNOWN
        seen = {v for part in remaining.parts for v in part.events} - influenced
        hypothesis = tuple(sorted(seen | inputs_of(network, influenced | set(network.utilities))))
        shape = [network.cards[variable] for variable in hypothesis]
        if (states := math.prod(shape)) > min(_MOST_STATES_MIXED, _STATES_FOR_A_STEP * count):
            return remaining.given(known, self._priors)
        each_state = Factor((*hypothesis, BATCH), np.eye(states).reshape(*shape, states))
        tables = remaining.given(blank_cases(network, states), [each_state])
        if hypothesis not in self._beliefs:
            joint, _ = case_probabilities(network, known, hypothesis, extra=self._priors)
            joint = joint.reshape(states, count)
            self._beliefs[hypothesis] = ratio(joint, joint.sum(axis=0))
        return [table @ self._beliefs[hypothesis] for table in tables]

    def _following_advice(self, variables: list[int]) -> tuple[Cases, list[int]]:
        """Fill in the unnamed actions. List the rows in which that takes a solve of their own."""
        network, choices = self._network, self.choices
        causes = reachable(network.causes, variables)
        unnamed = self.cases[:, network.decisions] == UNKNOWN
        acted, needs_solve = self.cases.copy(), np.zeros(len(unnamed), dtype=bool)
        for decision, is_unnamed in zip(network.decisions, unnamed.T, strict=True):
            acted[is_unnamed, decision] = (
                choices[decision].best[is_unnamed] if decision in choices else 0
            )
            if decision in causes:
                # The advice covers only first decisions, and holds only if all of it is followed.
                needs_solve |= is_unnamed & ~(unnamed.all(axis=1) & (decision in choices))
        return acted, np.flatnonzero(needs_solve).tolist()

    def _timeline(self, row: int) -> Timeline:
        evidence = evidence_in(self._log[self._start + row])
        findings = self._dynamics.model.findings(evidence)
        alone = self.start_of(row).model(findings)
        return acting_now(self._ahead.step_model(alone, self._start + row + 1) or alone, evidence)
