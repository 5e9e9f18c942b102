"""A block of data rows as inputs to the elimination engine, with the rows as its batch axis.

Only the variables that some row of the block lacks are left to eliminate. Tables with the same
such variables become one input, whose logarithm is a matrix product of log probabilities and
the rows' one-hot codes; a naive Bayes model of any width is then a single input. A blank leaf
needs no elimination either: it picks its table row's blank cell, whose logarithm is 0.
"""

import math
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from activefusion_solver.inference.cases import known_variables, likelihoods
from activefusion_solver.inference.engine import Elimination
from activefusion_solver.inference.lookup import joint_index
from activefusion_solver.inference.plan import BATCH, EliminationPlan, plan_elimination
from activefusion_solver.inference.product import aligned
from activefusion_solver.learning.cells import LOG_ZERO, Cells
from activefusion_solver.learning.tangent import CountingElimination
from activefusion_solver.matching.columns import MISSING, Codes
from activefusion_solver.model.network import Scope
from activefusion_solver.model.tables import Array

_MOST_DENSE_COLUMNS_A_TABLE = 16


class _SharedInput:
    """A table that no row's values select from, so that it needs no batch axis."""

    def __init__(self, cells: Cells, variable: int) -> None:
        self.scope = tuple(cells.family(variable))
        self.positions = cells.positions(variable)[..., :-1]

    def gather(self, full: Array) -> Array:
        return full[self.positions]

    def scatter(self, amounts: Array, full: Array) -> None:
        full[self.positions] += amounts


class _RowInput:
    """The tables whose hidden variables are `hidden`, each at the values of every row."""

    def __init__(
        self, cells: Cells, hidden: Scope, variables: Sequence[int], codes: Codes, dense: bool
    ) -> None:
        self.scope = (*hidden, BATCH)
        self.shape = (*(cells.network.cards[v] for v in hidden), len(codes))
        parts, picks, width = [], [], 0
        for variable in variables:
            family = cells.family(variable)
            positions = cells.positions(variable)
            if variable in hidden:
                positions = positions[..., :-1]
            shown = tuple(v for v in family if v not in hidden)
            positions = positions.transpose([family.index(v) for v in (*hidden, *shown)])
            # The remainder sends a missing leaf to the last state, which is the blank.
            cards = positions.shape[len(hidden) :]
            picked = joint_index([*(codes[:, shown] % np.array(cards)).T], cards)
            used, pick = np.unique(picked, return_inverse=True)
            parts.append(positions.reshape(math.prod(self.shape[:-1]), -1)[:, used])
            picks.append((pick + width).astype(np.int32))
            width += len(used)
        self.positions = np.hstack(parts)
        columns = np.column_stack(picks).ravel()
        starts = np.arange(0, len(columns) + 1, len(picks), dtype=np.int32)
        self._one_hot: Any = csr_array((np.ones(len(columns)), columns, starts)).T
        if dense and width <= _MOST_DENSE_COLUMNS_A_TABLE * len(picks):
            self._one_hot = self._one_hot.toarray(order="C")

    def gather(self, full: Array) -> Array:
        return np.ascontiguousarray(full[self.positions] @ self._one_hot).reshape(self.shape)

    def scatter(self, amounts: Array, full: Array) -> None:
        full[self.positions] += amounts.reshape(-1, self.shape[-1]) @ self._one_hot.T


def hidden_variables(cells: Cells, codes: Codes) -> list[int]:
    """Return the variables that have to be eliminated for these rows."""
    lacking = (codes == MISSING).any(axis=0)
    return [v for v in cells.variables if lacking[v] and v not in cells.leaves]


def widest_plan(cells: Cells, hidden: Collection[int]) -> EliminationPlan:
    """Plan for rows that lack `hidden`, to learn their cost before laying out any block."""
    scopes = {(*sorted(set(cells.family(v)) & set(hidden)), BATCH) for v in cells.variables}
    return _plan(tuple(sorted(scopes)), cells.network.cards)


@lru_cache(maxsize=64)
def _plan(scopes: tuple[Scope, ...], cards: tuple[int, ...]) -> EliminationPlan:
    return plan_elimination(scopes, cards, (BATCH,))


class RowBlock:
    """Rows that share one plan. `dense` spends memory on faster matrix products."""

    def __init__(self, cells: Cells, codes: Codes, weights: Array, dense: bool) -> None:
        self.weights = weights
        hidden = set(hidden_variables(cells, codes))
        groups: dict[Scope, list[int]] = {}
        self._shared = []
        for variable in cells.variables:
            if hidden.issuperset(family := cells.family(variable)):
                self._shared.append(_SharedInput(cells, variable))
            else:
                groups.setdefault(tuple(sorted(hidden.intersection(family))), []).append(variable)
        self._by_row = [_RowInput(cells, *group, codes, dense) for group in groups.items()]
        self._inputs: list[_RowInput | _SharedInput] = [*self._by_row, *self._shared]

        # The rows that do show a hidden variable rule out its other states. That is done before
        # exponentiating where possible, lest the state shown underflow beside a likelier one.
        self._ruled_out: list[list[Array]] = [[] for _ in self._by_row]
        self._findings = []
        partly_shown = sorted(hidden.intersection(known_variables(codes)))
        for finding in likelihoods(cells.network, codes, partly_shown):
            variable = finding.scope[0]
            holders = [i for i, own in enumerate(self._by_row) if variable in own.scope]
            if holders:
                slot = min(holders, key=lambda i: len(self._by_row[i].scope))
                self._ruled_out[slot].append(aligned(finding, self._by_row[slot].scope) == 0)
            else:
                self._findings.append(finding)
        scopes = [own.scope for own in self._inputs] + [own.scope for own in self._findings]
        self.plan = _plan(tuple(scopes), cells.network.cards)

    def log_likelihoods(self, logs: Array) -> Array:
        """Return log P(row) of each row; no more than `LOG_ZERO` if it is impossible."""
        tables, shift = self._tables(logs)
        return _log_sum(Elimination(self.plan, tables)) + shift

    def eliminate(self, logs: Array) -> tuple[CountingElimination, float]:
        """Run the forward and reverse passes; return them with the weighted log likelihood."""
        tables, shift = self._tables(logs)
        elimination = CountingElimination(self.plan, tables, self.weights)
        return elimination, float(self.weights @ (_log_sum(elimination) + shift))

    def add_counts(self, elimination: CountingElimination, full: Array) -> None:
        """Add the rows' expected counts to a full vector of cells."""
        for slot, own in enumerate(self._inputs):
            own.scatter(elimination.counts(slot), full)

    def add_count_changes(
        self, elimination: CountingElimination, log_change: Array, full: Array
    ) -> None:
        """Add how the expected counts move when the log probabilities move by `log_change`."""
        moves = {slot: own.gather(log_change) for slot, own in enumerate(self._inputs)}
        for slot, change in elimination.count_changes(moves).items():
            self._inputs[slot].scatter(change, full)

    def _tables(self, logs: Array) -> tuple[list[Array], Array]:
        """Return the plan's inputs, and the logarithm of what each row's were divided by."""
        tables, shift = [], np.zeros(len(self.weights))
        for own, masks in zip(self._by_row, self._ruled_out, strict=True):
            table = own.gather(logs)
            for mask in masks:
                table += LOG_ZERO * mask
            peak = table.reshape(-1, len(shift)).max(axis=0)
            table -= peak
            tables.append(np.exp(table, out=table))
            shift += peak
        tables += [np.exp(own.gather(logs)) for own in self._shared]
        tables += [finding.table for finding in self._findings]
        return tables, shift


def _log_sum(elimination: Elimination) -> Array:
    logs = np.log(
        elimination.table,
        where=elimination.table > 0,
        out=np.full(elimination.table.shape, LOG_ZERO),
    )
    return logs + elimination.log_scale
