"""Many partly known cases at once: a row a case, a column a variable, a state in each cell."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from activefusion_solver.inference.engine import Elimination, ratio
from activefusion_solver.inference.plan import BATCH, EliminationPlan, plan_elimination
from activefusion_solver.model.network import Factor, Network, Scope
from activefusion_solver.model.tables import Array

UNKNOWN = -1
_CELLS_AT_ONCE = 2**21

Cases = NDArray[np.int16]
Indices = NDArray[np.intp]


def blank_cases(network: Network, count: int, findings: Mapping[int, int] | None = None) -> Cases:
    """Return `count` cases in which only `findings` are known."""
    cases = np.full((count, len(network.cards)), UNKNOWN, dtype=np.int16)
    for variable, state in (findings or {}).items():
        cases[:, variable] = state
    return cases


def known_variables(cases: Cases) -> list[int]:
    return np.flatnonzero((cases != UNKNOWN).any(axis=0)).tolist()


def likelihoods(network: Network, cases: Cases, variables: Iterable[int]) -> list[Factor]:
    """Return what `cases` say of each variable, as a table over it and the batch."""
    factors = []
    for variable in variables:
        column, states = cases[:, variable], np.arange(network.cards[variable])[:, None]
        possible = (column == states) | (column == UNKNOWN)
        factors.append(Factor((variable, BATCH), possible.astype(np.float64)))
    return factors


def sweeps(
    network: Network, factors: Sequence[Factor], keep: Scope, *, reversible: bool = False
) -> Iterator[Elimination]:
    """Sum the product of `factors` down to `keep` and the batch, as much as fits at a time."""
    plan = plan_elimination([factor.scope for factor in factors], network.cards, (*keep, BATCH))
    count = max(factor.table.shape[-1] for factor in factors if BATCH in factor.scope)
    for part in _parts(plan, count, reversible):
        tables = [table[..., part] if BATCH in scope else table for scope, table in factors]
        yield Elimination(plan, tables, reversible=reversible)


def _parts(plan: EliminationPlan, count: int, reversible: bool) -> Iterator[slice]:
    size = max(1, _CELLS_AT_ONCE // max(1, plan.total if reversible else plan.largest))
    return (slice(start, start + size) for start in range(0, count, size))


def weigh(
    network: Network,
    cases: Cases,
    keep: Scope = (),
    findings: Mapping[int, int] | None = None,
    extra: Sequence[Factor] = (),
) -> tuple[Array, Array]:
    """Return P(keep, case, findings) times `extra`, as a table (*keep, case) and its log scale."""
    known = known_variables(cases)
    wanted = [*keep, *known, *(v for factor in extra for v in factor.scope if v != BATCH)]
    factors = [
        *network.factors(wanted, findings or {}),
        *likelihoods(network, cases, known),
        *extra,
        Factor((BATCH,), np.ones(len(cases))),
    ]
    parts = [
        (sweep.table, np.broadcast_to(sweep.log_scale, sweep.table.shape[-1:]))
        for sweep in sweeps(network, factors, keep)
    ]
    tables, scales = zip(*parts, strict=True)
    return np.concatenate(tables, axis=-1), np.concatenate(scales)


def beliefs(
    network: Network,
    cases: Cases,
    variables: Sequence[int],
    findings: Mapping[int, int] | None = None,
    extra: Sequence[Factor] = (),
) -> list[Array]:
    """Return the posterior [case, state] of each of `variables`, which have no finding."""
    if not variables:
        return []
    asked = list(dict.fromkeys([*variables, *known_variables(cases)]))
    evidence = likelihoods(network, cases, asked)
    factors = [*evidence, *network.factors(asked, findings or {}), *extra]
    parts = []
    for sweep in sweeps(network, factors, (), reversible=True):
        gradients = sweep.gradients(np.ones_like(sweep.table))
        parts.append([sweep.factors[n].table * gradients[n] for n in range(len(variables))])
    masses = (np.concatenate(tables, axis=-1) for tables in zip(*parts, strict=True))
    return [ratio(mass, mass.sum(axis=0)).T for mass in masses]


def flat_index(network: Network, cases: Cases, scope: Sequence[int]) -> Indices:
    """Return each case's position in a flattened table over `scope`."""
    index = np.zeros(len(cases), dtype=np.intp)
    for variable in scope:
        index = index * network.cards[variable] + cases[:, variable]
    return index


def grouped(keys: np.ndarray) -> list[Indices]:
    """Partition row numbers so that the rows of `keys` in each part are equal."""
    if not keys.size:
        return [np.arange(len(keys))] if len(keys) else []
    flat = np.ascontiguousarray(keys).reshape(len(keys), -1)
    _, labels = np.unique(flat.view(f"V{flat.itemsize * flat.shape[1]}")[:, 0], return_inverse=True)
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
