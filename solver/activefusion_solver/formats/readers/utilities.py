"""Utilities that are functions of other utilities, reduced to tables that add up.

A weighted sum only rescales the tables under it. Any other function becomes one table over all
that its arguments depend on.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import Any

import numpy as np

from activefusion_solver.errors import InputError
from activefusion_solver.formats.draft import Draft, DraftNode, aligned, shaped, unsupported
from activefusion_solver.formulas.language import FormulaError, parse_formula
from activefusion_solver.model.document import LARGEST_AMOUNT
from activefusion_solver.model.tables import Array

Formula = Callable[[Sequence[Any]], Any]
"""A utility from its parents' values, which are either all arrays or all `_Sum`s."""


@dataclass(frozen=True)
class _Sum:
    """A weighted sum of tables. What is not linear in them raises `TypeError`."""

    weights: Mapping[str, float]
    offset: float = 0.0
    constant: float | None = None
    """Its value, if none of its tables has parents."""

    __array_ufunc__ = None

    def __add__(self, other: "_Sum | float") -> "_Sum":
        other = _as_sum(other)
        weights = dict(self.weights)
        for name, weight in other.weights.items():
            weights[name] = weights.get(name, 0.0) + weight
        if self.constant is None or other.constant is None:
            return _Sum(weights, self.offset + other.offset)
        return _Sum(weights, self.offset + other.offset, self.constant + other.constant)

    def __mul__(self, other: "_Sum | float") -> "_Sum":
        if (factor := _as_sum(other).constant) is None:
            if self.constant is None:
                raise TypeError
            return _as_sum(other) * self.constant
        weights = {name: weight * factor for name, weight in self.weights.items()}
        return _Sum(weights, self.offset * factor, self.constant and self.constant * factor)

    def __truediv__(self, other: "_Sum | float") -> "_Sum":
        if not (divisor := _as_sum(other).constant):
            raise TypeError
        return self * (1 / divisor)

    def __neg__(self) -> "_Sum":
        return self * -1.0

    def __sub__(self, other: "_Sum | float") -> "_Sum":
        return self + -other

    def __rsub__(self, other: float) -> "_Sum":
        return -self + other

    __radd__, __rmul__ = __add__, __mul__


def _as_sum(value: _Sum | float) -> _Sum:
    return value if isinstance(value, _Sum) else _Sum({}, float(value), float(value))


def expression(source: str, parents: list[str]) -> Formula | None:
    """Read a function of the utilities `parents`; None if it uses anything unknown."""
    try:
        formula = parse_formula(source)
    except FormulaError:
        return None
    if not set(formula.references) <= set(parents):
        return None
    return lambda values: formula.evaluate(dict(zip(parents, values, strict=True)))


def combine_utilities(
    draft: Draft, formulas: Mapping[str, Formula], scales: Mapping[str, float] | None = None
) -> None:
    """Multiply each table by its scale, then replace the nodes that have `formulas`."""
    draft.stop_if_refused()
    utilities = {name: node for name, node in draft.nodes.items() if node.kind == "utility"}
    arguments = {name: draft.nodes[name].parents for name in formulas}
    for name, parents in arguments.items():
        if any(draft.node(parent, f"'{name}'").kind != "utility" for parent in parents):
            raise unsupported("a function of both utilities and other nodes", [name])
    sums = {
        name: _plain(draft, node) * (scales or {}).get(name, 1.0)
        for name, node in utilities.items()
        if name not in formulas
    }
    try:
        order = [name for name in TopologicalSorter(arguments).static_order() if name in formulas]
    except CycleError as error:
        name = error.args[1][0]
        raise InputError("cycle", f"'{name}' depends on itself. Remove an arc.", name) from None
    used = {parent for parents in arguments.values() for parent in parents}
    with np.errstate(all="ignore"):
        for name in order:
            values = [sums[parent] for parent in arguments[name]]
            sums[name] = _apply(draft, utilities[name], formulas[name], values)
        weights: dict[str, float] = {}
        for name in (name for name in utilities if name not in used):
            total = sums[name]
            if total.offset:
                utilities[name].parents, utilities[name].values = [], np.array(total.offset)
                weights[name] = 1.0
            for term, weight in total.weights.items():
                weights[term] = weights.get(term, 0.0) + weight
        for name, node in utilities.items():
            if name not in weights or node.values is None:
                del draft.nodes[name]
                if node.formulas is not None:
                    draft.remark("The parameters of {} no longer bear on any payoff.", name)
                draft.remark(
                    "The utilities {} were merged into those that remain, which add up.", name
                )
            elif (weight := weights[name]) != 1:
                node.values = node.values * weight + 0.0
                if node.formulas is not None:
                    scaled = [own and f"={weight!r} * {own[1:]}" for own in node.formulas.flat]
                    node.formulas = np.array(scaled, object)
                draft.remark(f"The utilities of {{}} were multiplied by {weight:g}.", name)


def _plain(draft: Draft, node: DraftNode) -> _Sum:
    node.values = shaped(node.id, node.values, draft.shape(node))
    return _Sum({node.id: 1.0}, constant=None if node.parents else float(node.values))


def _apply(draft: Draft, node: DraftNode, formula: Formula, values: Sequence[_Sum]) -> _Sum:
    """Apply a formula to utilities: as a weighted sum if it is linear, and else as one table."""
    try:
        total = _as_sum(formula(values))
    except TypeError:
        terms = [draft.nodes[name] for value in values for name in value.weights]
        node.parents = list(dict.fromkeys(parent for term in terms for parent in term.parents))
        shape = draft.shape(node)
        draft.reserve(node.id, shape)
        table = formula([_tabulated(draft, value, node.parents) for value in values])
        if np.isnan(table).any():
            raise unsupported("a formula that is undefined for some states", [node.id]) from None
        if np.abs(table).max() > LARGEST_AMOUNT:
            sentence = f"Some values of {{}} overflow, and were cut off at ±{LARGEST_AMOUNT:g}."
            draft.remark(sentence, node.id)
        node.values = np.broadcast_to(np.clip(table, -LARGEST_AMOUNT, LARGEST_AMOUNT), shape)
        draft.remark("The formulas of {} were worked out into tables.", node.id)
        return _plain(draft, node)
    if not all(map(math.isfinite, [total.offset, *total.weights.values()])):
        raise unsupported("a formula that is undefined for some states", [node.id])
    return total


def _tabulated(draft: Draft, value: _Sum, scope: Sequence[str]) -> Array:
    table = np.array(value.offset)
    for name, weight in value.weights.items():
        term = draft.nodes[name]
        table = table + weight * aligned(np.asarray(term.values), term.parents, scope)
    return table
