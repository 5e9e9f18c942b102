import itertools

import numpy as np
import pytest

import activefusion_solver as af
from activefusion_solver.effort import WorkBudget
from activefusion_solver.learning import expectation
from activefusion_solver.learning.cells import Cells
from activefusion_solver.learning.expectation import DataRows
from activefusion_solver.learning.mixture import Mixture
from activefusion_solver.learning.stability import LinearisedEM
from activefusion_solver.matching.columns import MISSING
from benchmarks.learning_problems import wide_problem
from benchmarks.learning_speed import agrum_em, own_em


def random_case(seed):
    """A small network with zeros and a locked table, and rows drawn from it that have gaps."""
    rng = np.random.default_rng(seed)
    cards, nodes = rng.integers(2, 4, 6).tolist(), []
    for v, card in enumerate(cards):
        parents = rng.permutation(v)[: rng.integers(0, 4)].tolist()
        table = rng.dirichlet(np.ones(card), int(np.prod([cards[p] for p in parents])))
        table[:, 1:] *= rng.random((len(table), card - 1)) > 0.15
        node = {"id": f"X{v}", "kind": "chance", "states": list("abc"[:card])}
        rows = (table / table.sum(axis=1, keepdims=True)).tolist()
        nodes.append(node | {"parents": [f"X{p}" for p in parents], "table": rows})
    network = af.load({"nodes": nodes}).network
    worlds = np.array(list(itertools.product(*map(range, cards))), np.int16)
    cells = Cells(network, range(6), locked=[int(rng.integers(6))])
    joint = np.prod([network.tables[v][tuple(worlds[:, cells.family(v)].T)] for v in range(6)], 0)
    codes = worlds[rng.choice(len(worlds), 40, p=joint / joint.sum())]
    codes[rng.random(codes.shape) < rng.choice([0, 0.3, 0.3, 1], 6)] = MISSING
    return cells, codes, worlds, joint


@pytest.mark.parametrize("seed", range(25))
def test_expected_counts_match_enumeration(seed):
    cells, codes, worlds, joint = random_case(seed)
    fits = ((codes[:, None] == worlds) | (codes[:, None] == MISSING)).all(axis=2) * joint
    mass = (fits / fits.sum(axis=1, keepdims=True)).mean(axis=0)
    wanted = sum(p * cells.count(world[None]) for world, p in zip(worlds, mass, strict=True) if p)
    rows = DataRows(cells, codes, WorkBudget())
    assert rows.expect(cells.current).counts == pytest.approx(wanted, abs=1e-12)
    assert rows.log_likelihoods(cells.current) == pytest.approx(np.log(fits.sum(axis=1)))


@pytest.mark.parametrize("seed", range(25))
def test_jacobian_products_match_finite_differences(seed):
    cells, codes, *_ = random_case(seed)
    rng = np.random.default_rng(seed)
    held, added = (
        DataRows(cells, codes[:15], WorkBudget()),
        DataRows(cells, codes[15:], WorkBudget()),
    )
    base = Mixture(cells, np.ones(len(cells)), 5).adding(held, 3)
    mixture = base.adding(added, 12)
    m, direction = rng.uniform(0.2, 1, len(cells)), rng.normal(size=len(cells))
    up, down = (mixture.step(cells.normalised(m + h * direction))[0] for h in (1e-6, -1e-6))
    at = LinearisedEM(base, added, m, np.log(20 / 8), WorkBudget())
    product = at.jacobian(direction / np.sqrt(m)) * np.sqrt(m)
    assert product == pytest.approx((up - down) / 2e-6 / mixture.masses, abs=1e-7)


def test_small_sparse_blocks_that_are_not_kept_give_the_same_answers(monkeypatch):
    problem = wide_problem(np.random.default_rng(0), 60)
    cells = Cells(af.load(problem.document).network, range(20), ())
    theta = cells.normalised(cells.count(problem.sources["labelled"]) + 1)
    move = np.random.default_rng(1).normal(size=len(cells))
    move -= cells.row_totals(theta * move)
    whole = DataRows(cells, problem.sources["log"], WorkBudget()).expect(theta, keep=True)
    for name in ("_MOST_CELLS_KEPT", "_MOST_DENSE_CODES", "_MOST_ROWS_A_BLOCK"):
        monkeypatch.setattr(expectation, name, 7)
    pieces = DataRows(cells, problem.sources["log"], WorkBudget()).expect(theta, keep=True)
    assert pieces.counts == pytest.approx(whole.counts, abs=1e-12)
    assert pieces.covariance(move) == pytest.approx(whole.covariance(move), abs=1e-12)


def test_a_wide_row_that_contradicts_its_label_does_not_underflow():
    nodes = [{"id": "Y", "kind": "chance", "states": ["a", "b"], "table": [[0.5, 0.5]]}]
    table = [[0.99, 0.01], [0.01, 0.99]]
    nodes += [nodes[0] | {"id": f"X{i}", "parents": ["Y"], "table": table} for i in range(400)]
    cells = Cells(af.load({"nodes": nodes}).network, range(401), ())
    codes = np.array([[0] + [1] * 400, [MISSING] + [0, 1] * 200], np.int16)
    wanted = [np.log(0.5) + 400 * np.log(0.01), 200 * np.log(0.0099)]
    assert DataRows(cells, codes, WorkBudget()).log_likelihoods(cells.current) == pytest.approx(
        wanted
    )


def test_em_iterates_match_pyagrum(tmp_path):
    problem = wide_problem(np.random.default_rng(3), 25)
    ours, theirs = own_em(problem, 3), agrum_em(problem, 3, tmp_path)
    for variable, table in ours.items():
        assert table == pytest.approx(theirs[variable], abs=1e-9)
