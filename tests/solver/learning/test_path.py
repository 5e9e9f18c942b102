"""Worked cases: naive Bayes with a binary class that the source lacks."""

import numpy as np
import pytest

import activefusion_solver as af
from activefusion_solver.effort import WorkBudget
from activefusion_solver.learning.cells import Cells
from activefusion_solver.learning.expectation import DataRows
from activefusion_solver.learning.mixture import Mixture
from activefusion_solver.learning.path import ContinuationPath
from activefusion_solver.matching.columns import MISSING

PAIRS = {"00": 9, "11": 9, "01": 1, "10": 1}
FOLDING = {"011": 4, "100": 1, "101": 4, "111": 2}


class Case:
    """`ones` gives, for each sensor, its count of 1s in the `half` rows of either class."""

    def __init__(self, half, ones, source):
        nodes = [{"id": "Y", "kind": "chance", "states": ["0", "1"], "table": [[0.5, 0.5]]}]
        for sensor in range(len(ones)):
            nodes.append(
                nodes[0] | {"id": f"X{sensor}", "parents": ["Y"], "table": [[0.5] * 2] * 2}
            )
        self.cells = Cells(af.load({"nodes": nodes}).network, range(len(nodes)), ())
        counts = [half, half] + [n for pair in ones for one in pair for n in (half - one, one)]
        self.base = Mixture(self.cells, np.array(counts, float), 2 * half)
        rows = [[MISSING, *map(int, row)] for row, times in source.items() for _ in range(times)]
        self.source = DataRows(self.cells, np.array(rows, np.int16), WorkBudget())
        self.path = ContinuationPath(self.base, self.base.anchor, self.source, WorkBudget())

    def weight(self, share):
        return self.base.rows * share / (1 - share)

    def share(self, point):
        return point.weight / (point.weight + self.base.rows)

    def trace(self, share):
        return list(self.path.trace(self.weight(share)))

    def tables(self, counts):
        return self.cells.tables(self.cells.normalised(counts))


def test_one_sensor():
    case = Case(5, [(1, 4)], {"1": 4, "0": 1})
    points = case.trace(0.5)
    tables = case.tables(points[-1].counts)
    assert tables[0][1] == pytest.approx(0.59, abs=1e-6)
    assert tables[1][:, 1] == pytest.approx([13 / 41, 52 / 59], abs=1e-6)
    assert [points[0].margin, points[-1].margin] == pytest.approx([1, 5 / 13], abs=1e-6)
    assert not any(point.critical for point in points)


def test_symmetry_gives_a_branch_point_and_the_trace_leaves_by_the_stable_branch():
    case = Case(4, [(2, 2), (2, 2)], PAIRS)
    points = case.trace(0.9)
    (at,) = [index for index, point in enumerate(points) if point.critical]
    assert points[at].critical == "branch"
    assert case.share(points[at]) == pytest.approx(5 / 9, abs=1e-6)
    for point in points[: at + 1]:
        assert point.margin == pytest.approx(1 - 1.8 * case.share(point), abs=1e-6)
        assert case.cells.normalised(point.counts) == pytest.approx(0.5, abs=1e-6)
    assert case.share(points[-1]) == pytest.approx(0.9)
    assert all(point.margin > 0 for point in points[at + 1 :])
    assert abs(np.diff(case.tables(points[-1].counts)[1][:, 1])) > 0.5


def test_a_broken_symmetry_has_no_critical_point():
    case = Case(10, [(4, 6), (5, 5)], PAIRS)
    assert not any(point.critical for point in case.trace(0.99))
    last = case.trace(0.9)[-1]
    tables = case.tables(last.counts)
    found = [tables[1][1, 1], tables[2][1, 1], last.margin]
    assert found == pytest.approx([0.910293, 0.890265, 0.411807], abs=1e-6)


def test_two_folds_are_located_and_traced_past():
    case = Case(10, [(5, 3), (9, 6), (1, 9)], FOLDING)
    points = case.trace(0.95)
    first, second = [index for index, point in enumerate(points) if point.critical]
    assert [points[first].critical, points[second].critical] == ["fold", "fold"]
    shares = [case.share(points[first]), case.share(points[second])]
    assert shares == pytest.approx([0.741403, 0.699585], abs=1e-6)
    assert all(point.margin > 0 for point in points[:first] + points[second + 1 :])
    assert all(point.margin < 0 for point in points[first + 1 : second])
    assert case.tables(points[-1].counts)[0][1] == pytest.approx(0.481426, abs=1e-6)


def test_warm_started_em_jumps_at_the_fold():
    case = Case(10, [(5, 3), (9, 6), (1, 9)], FOLDING)
    counts, priors = case.base.anchor, []
    for share in (0.3, 0.6, 0.7, 0.73, 0.7404, 0.7424):
        counts = case.base.adding(case.source, case.weight(share)).converge(counts, WorkBudget())
        priors.append(case.tables(counts)[0][1])
    assert priors[-2:] == pytest.approx([0.7046, 0.4822], abs=5e-5)


def test_the_grid_agrees_with_the_trace_and_stops_past_a_branch_point():
    case = Case(10, [(4, 6), (5, 5)], PAIRS)
    *_, last = case.path.on_grid([0, 20, case.weight(0.9)])
    assert last.margin == pytest.approx(0.411807, abs=1e-3)
    symmetric = Case(4, [(2, 2), (2, 2)], PAIRS)
    assert [p.critical for p in symmetric.path.on_grid([0, 8, 16, 32])] == [None, None, "branch"]
