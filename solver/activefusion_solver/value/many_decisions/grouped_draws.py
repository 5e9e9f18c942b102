"""One sample of the whole network, from which any decision's likelihoods are found by counting.

Each state of each variable is kept as a row of bits, one a draw. The draws that agree with several
states are then the AND of their rows, and a word of 64 draws is counted in one instruction.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from activefusion_solver import effort
from activefusion_solver.effort import WorkBudget
from activefusion_solver.inference.engine import ratio
from activefusion_solver.inference.joint_draws import JointSampler
from activefusion_solver.memo import Memo
from activefusion_solver.model.network import Scope
from activefusion_solver.model.tables import Array
from activefusion_solver.value.additive.problem import AdvantageTerm, case_numbers
from activefusion_solver.value.importance_sampling import REPLICATES

Bits = NDArray[np.uint64]

_MOST_DRAWS_COUNTED = 2**15


class GroupedDraws:
    """Decisions are numbered as in `terms`, where each has just one."""

    def __init__(
        self,
        sampler: JointSampler,
        terms: Sequence[AdvantageTerm],
        cards: Sequence[int],
        size: int,
        rng: np.random.Generator,
        work: WorkBudget,
    ) -> None:
        self.terms, self._cards, self._work, self.size = terms, cards, work, size
        self.drawn = sampler.draws(size, rng)
        # Only so many draws are kept as bits; a policy that heeds few readings needs no more.
        counted = min(size, _MOST_DRAWS_COUNTED)
        self._bits = Memo[int, Bits](lambda v: _as_bits(self.drawn[v][:counted], cards[v]), np.size)
        # Rejection sampling: what a decision keeps of the draws in which its hypothesis has some
        # state are unweighted draws given that state, however the rare states were boosted.
        lottery = rng.random(size) * sampler.density(self.drawn, size) - sampler.constant
        self._truths, self._truth_bits = [], []
        for term in terms:
            work.check()
            states = case_numbers(cards, term.hypothesis, self.drawn, size)
            if sampler.constant < 1:
                states[lottery > term.boost[states]] = len(term.prior)
            self._truths.append(states.astype(np.uint8))
            self._truth_bits.append(_as_bits(self._truths[-1][:counted], len(term.prior)))
        work.spent += effort.DRAWN_STATE * size * len(terms) / 4
        self.totals = [np.bitwise_count(bits).sum(axis=1) for bits in self._truth_bits]
        """By decision and state of its hypothesis: the number of draws that are counted."""

    def counts(self, decision: int, observed: Scope) -> Array:
        """Return the number of draws with each [θ, joint state of `observed`, replicate]."""
        bits = self._truth_bits[decision][:, None]
        for variable in observed:
            bits = (bits[:, :, None] & self._bits[variable]).reshape(len(bits), -1, bits.shape[-1])
        self._work.spent += effort.COUNTING + effort.COUNTED_WORD * bits.size
        ones = np.bitwise_count(bits).reshape(*bits.shape[:2], REPLICATES, -1)
        return np.add.reduce(ones, axis=3, dtype=np.uint16).astype(float)

    def action_values(self, decision: int, counts: Array) -> Array:
        """Return [action, case]: advantage × chance, from `counts[θ, case]` and the exact prior."""
        term = self.terms[decision]
        return (term.advantages * ratio(term.prior, self.totals[decision])) @ counts

    def weighted_advantages(self, decision: int) -> NDArray[np.float32]:
        """Return [action but the status quo, draw]; a row adds up to its expected advantage."""
        term = self.terms[decision]
        others = np.delete(term.advantages, term.status_quo, axis=0)
        truths = self._truths[decision]
        totals = np.bincount(truths, minlength=len(term.prior))[: len(term.prior)].astype(float)
        table = np.pad(others * ratio(term.prior, totals), [(0, 0), (0, 1)])
        return table.astype(np.float32).take(truths, axis=1)

    def dependence(self, decision: int, variables: Sequence[int]) -> Array:
        """Return how much each variable's likelihoods differ between the states of the hypothesis.

        The measure is Pearson's φ², with all the states that were drawn counted alike.
        """
        totals, cards = self.totals[decision], [self._cards[v] for v in variables]
        truths = self._truth_bits[decision][totals > 0]
        bits = np.concatenate([self._bits[variable] for variable in variables])
        counts = [np.bitwise_count(bits & truth).sum(axis=1, dtype=np.uint32) for truth in truths]
        likelihoods = np.array(counts) / totals[totals > 0, None]
        self._work.spent += effort.COUNTING + effort.COUNTED_WORD * bits.size * len(truths)
        by_outcome = ratio(likelihoods.var(axis=0), likelihoods.mean(axis=0))
        return np.add.reduceat(by_outcome, np.cumsum([0, *cards[:-1]]))


def _as_bits(states: np.ndarray, card: int) -> Bits:
    """Return [state, word]: a bit for each draw, set where the variable has that state."""
    rows = states == np.arange(card, dtype=states.dtype)[:, None]
    return np.packbits(rows, axis=1).view(np.uint64)
