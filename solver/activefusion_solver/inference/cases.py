"""Inference for many cases at once, each of which may show different variables.

A case is a step of a log, a simulated world or a branch of a plan. What the cases show enters as
likelihoods of 0 or 1 along the batch axis, so one elimination serves them all.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from activefusion_solver.inference.batched import batched_sum
from activefusion_solver.inference.engine import ratio
from activefusion_solver.inference.lookup import Indices, joint_index
from activefusion_solver.inference.plan import BATCH
from activefusion_solver.model.network import Factor, Network, Scope
from activefusion_solver.model.tables import Array

UNKNOWN = -1

Cases = NDArray[np.int16 | np.int32]
"""[case, variable]: its state, or `UNKNOWN`."""


def blank_cases(network: Network, count: int, findings: Mapping[int, int] | None = None) -> Cases:
    """Return `count` cases in which only `findings` are known."""
    kind = np.int32 if network.logged else np.int16
    cases: Cases = np.full((count, len(network.cards)), UNKNOWN, dtype=kind)
    for variable, state in (findings or {}).items():
        cases[:, variable] = state
    return cases


def known_variables(cases: Cases) -> list[int]:
    """Return the variables that at least one case shows."""
    return np.flatnonzero((cases != UNKNOWN).any(axis=0)).tolist()


def likelihoods(
    network: Network,
    cases: Cases,
    variables: Iterable[int],
    apart: Mapping[int, Factor] | None = None,
) -> list[Factor]:
    """Return a factor [state, case] for each variable: 0 where the case rules the state out.

    For those that stand `apart`, it is the chance of the case's state given the parents instead.
    """
    factors = []
    for variable in variables:
        if variable in network.logged:
            scope, table = network.logged[variable]
            factors.append(Factor((*scope, BATCH), table.take(cases[:, variable], axis=-1)))
            continue
        if apart and variable in apart:
            scope, table = apart[variable]
            padded = np.concatenate([table, np.ones_like(table[..., :1])], axis=-1)
            own = padded.take(cases[:, variable], axis=-1)
            factors.append(Factor((*scope[:-1], BATCH), own))
            continue
        column, states = cases[:, variable], np.arange(network.cards[variable])[:, None]
        possible = (column == states) | (column == UNKNOWN)
        factors.append(Factor((variable, BATCH), possible.astype(np.float64)))
    return factors


def _apart(
    network: Network, known: Collection[int], needed: Iterable[int], findings: Mapping[int, int]
) -> dict[int, Factor]:
    """Return the CPTs of known numbers whose hundreds of ranges need no axis.

    Nothing else is asked of these. A number that can drop out is known through its reading, whose
    CPT is then given on the number's own parents.
    """
    if not network.cuts:
        return {}
    taken, tables = {*needed, *findings}, {}
    for variable in known:
        number, parents = variable, network.parents[variable]
        if variable in taken or not network.tables.keys().isdisjoint(network.effects[variable]):
            continue
        if variable in network.tables and len(parents) == 1 and parents[0] in network.cuts:
            (number,) = parents
            if number in taken or number in known or network.effects[number] != [variable]:
                continue
        if number in network.cuts and findings.keys().isdisjoint(network.parents[number]):
            table = network.tables[number]
            table = table if number == variable else table @ network.tables[variable]
            tables[variable] = Factor((*network.parents[number], variable), table)
    return tables


def _scopes(factors: Iterable[Factor]) -> list[int]:
    return [variable for factor in factors for variable in factor.scope if variable != BATCH]


def case_probabilities(
    network: Network,
    cases: Cases,
    keep: Scope = (),
    findings: Mapping[int, int] | None = None,
    extra: Sequence[Factor] = (),
) -> tuple[Array, Array]:
    """Return P(keep, case, findings) times `extra`, as a table (*keep, case) and its log scale."""
    known = known_variables(cases)
    wanted = [*keep, *known, *_scopes(extra)]
    apart = _apart(network, known, [*keep, *_scopes(extra)], findings or {})
    factors = [
        *network.factors(wanted, findings or {}),
        *likelihoods(network, cases, known, apart),
        *extra,
        Factor((BATCH,), np.ones(len(cases))),
    ]
    return batched_sum(factors, network.cards, keep, len(cases)).scaled()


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
    known = known_variables(cases)
    asked = list(dict.fromkeys([*variables, *known]))
    apart = _apart(network, known, [*variables, *_scopes(extra)], findings or {})
    evidence = likelihoods(network, cases, asked, apart)
    factors = [*evidence, *network.factors(asked, findings or {}), *extra]
    parts = []
    batch = batched_sum(factors, network.cards, (), len(cases))
    for _, elimination in batch.eliminations(reversible=True):
        gradients = elimination.gradients(np.ones_like(elimination.table))
        parts.append([elimination.factors[n].table * gradients[n] for n in range(len(variables))])
    masses = (np.concatenate(tables, axis=-1) for tables in zip(*parts, strict=True))
    return [ratio(mass, mass.sum(axis=0)).T for mass in masses]


def flat_index(network: Network, cases: Cases, scope: Sequence[int]) -> Indices:
    """Return each case's position in a flattened table over `scope`."""
    if not scope:
        return np.zeros(len(cases), dtype=np.intp)
    states = [cases[:, variable].astype(np.intp) for variable in scope]
    return joint_index(states, [network.cards[variable] for variable in scope])


def grouped(keys: np.ndarray) -> list[Indices]:
    """Partition row numbers so that the rows of `keys` in each part are equal."""
    if not keys.size:
        return [np.arange(len(keys))] if len(keys) else []
    flat = np.ascontiguousarray(keys).reshape(len(keys), -1)
    # Sorting each row as one string of bytes is much faster than comparing it cell by cell.
    _, labels = np.unique(flat.view(f"V{flat.itemsize * flat.shape[1]}")[:, 0], return_inverse=True)
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
