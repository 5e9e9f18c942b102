"""The best policies for decisions in sequence, by backward induction on the engine.

Each policy ranges only over the known variables that are not d-separated from the utilities its
decision can change, so unrelated decisions stay small however many there are.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from activefusion_solver.decision.timeline import Timeline
from activefusion_solver.effort import WorkBudget
from activefusion_solver.graph import components, reachable
from activefusion_solver.inference.engine import eliminate, ratio
from activefusion_solver.inference.plan import MEMORY_LIMIT, too_dense
from activefusion_solver.inference.product import aligned
from activefusion_solver.model.network import Factor, Network, Scope
from activefusion_solver.model.tables import Array

_TIE = 1e-12


@dataclass(frozen=True)
class DecisionRule:
    decision: int
    observes: Scope
    utilities: Scope
    """The utility nodes that the decision can change."""
    values: Array
    """Their expected total, with the axes (*observes, decision)."""

    @property
    def choices(self) -> np.ndarray:
        """The best option in each situation; the first, if rounding alone separates them."""
        best = self.values.max(axis=-1, keepdims=True)
        return np.asarray((self.values >= best - _TIE * np.abs(best)).argmax(axis=-1))

    @property
    def cpt(self) -> Factor:
        """The policy as the CPT of a chance node that takes the decision's place."""
        table = np.eye(self.values.shape[-1])[self.choices]
        return Factor((*self.observes, self.decision), table)


@dataclass(frozen=True)
class Policy:
    network: Network
    """The diagram with each open decision turned into a chance node that follows its policy."""
    findings: Mapping[int, int]
    policies: tuple[DecisionRule, ...]

    def followed_in(self, network: Network) -> "Policy":
        """Follow the same policies in a diagram that has the same arcs but other numbers."""
        return replace(self, network=network.with_chance(p.cpt for p in self.policies))

    def expected_utility(self) -> float:
        return float(self.expectation(self.network.utilities, ()))

    def expectation(self, utilities: Collection[int], given: Scope) -> Array:
        """Return the expected total of `utilities` for each combination of states of `given`."""
        network, findings = self.network, self.findings
        total = np.zeros([network.cards[variable] for variable in given])
        for utility in utilities:
            factors = network.factors([utility, *given], findings)
            total += _mean(network.factor(utility).given(findings), factors, given, network, None)
        return total


def best_policy(timeline: Timeline, work: WorkBudget | None = None) -> Policy:
    """Find the policies of maximum expected utility."""
    network, findings = timeline.network, timeline.findings
    policies: list[DecisionRule] = []
    for position in reversed(range(len(timeline.stages))):
        stages = timeline.stages[: position + 1]
        known = [v for observed, decision in stages for v in (*observed, decision)]
        policy = _best_policy(network, findings, known, work)
        network = network.with_chance([policy.cpt])
        policies.insert(0, policy)
    return Policy(network, findings, tuple(policies))


def _best_policy(
    network: Network, findings: Mapping[int, int], known: Sequence[int], work: WorkBudget | None
) -> DecisionRule:
    """Optimise the decision that ends `known`; later ones already follow their policies."""
    *earlier, decision = known
    utilities = tuple(sorted(reachable(network.effects, [decision]) & network.utilities.keys()))
    settled = set(known)
    terms = []
    for utility in utilities:
        payoff = network.factor(utility).given(findings)
        factors = [payoff, *network.factors([utility, *known], findings)]
        hidden = [[v for v in factor.scope if v not in settled] for factor in factors]
        linked = [factors[position] for position in components(hidden)[0]]
        touched = {variable for factor in linked for variable in factor.scope}
        scope = tuple(variable for variable in known if variable in touched)
        terms.append(Factor(scope, _mean(payoff, linked[1:], scope, network, work)))
    observes = tuple(v for v in earlier if any(v in term.scope for term in terms))
    shape = [network.cards[variable] for variable in (*observes, decision)]
    if (needed := 32 * float(np.prod(shape, dtype=float))) > MEMORY_LIMIT:
        raise too_dense(needed)
    values = np.zeros(shape)
    for term in terms:
        values += aligned(term, (*observes, decision))
    return DecisionRule(decision, observes, utilities, values)


def _mean(
    payoff: Factor,
    factors: Sequence[Factor],
    given: Scope,
    network: Network,
    work: WorkBudget | None,
) -> Array:
    """Average `payoff` under the product of `factors`, for each combination of `given`."""
    total = eliminate([*factors, payoff], network.cards, given, work=work)
    mass = eliminate(factors, network.cards, given, work=work)
    return ratio(total.table, mass.table) * np.exp(total.log_scale - mass.log_scale)
