"""How fast tables are learned: EM beside pyAgrum's, whole paths, and a million rows."""

import tempfile
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

import numpy as np

import activefusion_solver as af
from activefusion_solver.effort import WorkBudget
from activefusion_solver.learning.cells import Cells
from activefusion_solver.learning.expectation import DataRows
from activefusion_solver.learning.mixture import Mixture
from activefusion_solver.learning.path import ContinuationPath
from activefusion_solver.model.tables import Array
from benchmarks.harness import Figure, median_time, run_cli, timed
from benchmarks.learning_problems import PROBLEMS, Problem, as_csv, saved, wide_problem


def run(full: bool) -> Iterator[Figure]:
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as name:
        yield from _beside_pyagrum(Path(name), *((10, 5_000) if full else (2, 1_000)))
        seconds, _ = timed(_trace, wide_problem(np.random.default_rng(0)), 1.0)
        yield Figure("Trace the path: 20 nodes, 5,000 rows", seconds, "s", at_most=30)
        times = [timed(_trace, PROBLEMS["Digits"](rng), 0.2)[0] for _ in range(5)]
        yield Figure("Trace Digits to its first fold", float(np.median(times)), "s", at_most=1)
        yield from _many_rows(Path(name), 1_000_000 if full else 200_000)


def _anchored(problem: Problem, smoothing: float) -> tuple[Mixture, DataRows]:
    cells = Cells(af.load(problem.document).network, range(len(problem.cards)), ())
    labelled = problem.sources["labelled"]
    anchor = Mixture(cells, cells.count(labelled) + smoothing, len(labelled))
    return anchor, DataRows(cells, problem.sources["log"], WorkBudget())


def own_em(problem: Problem, iterations: int) -> dict[int, Array]:
    """Return the tables after plain EM steps from the labelled rows' tables, smoothed by 1."""
    anchor, log = _anchored(problem, 1.0)
    mixture, counts = anchor.adding(log, len(log)), anchor.anchor
    for _ in range(iterations):
        counts, _ = mixture.step(anchor.cells.normalised(counts))
    return anchor.cells.tables(anchor.cells.normalised(counts))


def agrum_em(problem: Problem, iterations: int, folder: Path) -> dict[int, Array]:
    """The same as `own_em`, by pyAgrum."""
    import pyagrum as gum

    from tests.oracle.agrum import as_pyagrum

    start = problem.document
    for variable, table in own_em(problem, 0).items():
        start["nodes"][variable]["table"] = table.reshape(-1, table.shape[-1]).tolist()
    network, data = as_pyagrum(start), folder / "together.csv"
    data.write_bytes(as_csv(np.concatenate(list(problem.sources.values()))))
    learner = gum.BNLearner(str(data), network, ["NA"])
    learner.setNumberOfThreads(1)
    learner.useSmoothingPrior(1.0)
    learner.useEM(1e-300, 0.0)
    learner.EMsetMaxIter(iterations)
    learned = learner.learnParameters(network, False)
    tables = {}
    for variable, own in enumerate(problem.parents):
        table = learned.cpt(f"X{variable}")
        axes = table.names[::-1]
        tables[variable] = table.toarray().transpose(
            [axes.index(f"X{v}") for v in (*own, variable)]
        )
    return tables


def _beside_pyagrum(folder: Path, iterations: int, rows: int) -> Iterator[Figure]:
    problem = wide_problem(np.random.default_rng(0), rows)
    ours = median_time(lambda: own_em(problem, iterations), repeat=3)
    seconds, theirs = timed(agrum_em, problem, iterations, folder)
    gap = max(np.abs(table - theirs[v]).max() for v, table in own_em(problem, iterations).items())
    name = f"{iterations} EM steps: 20 nodes, {rows:,} rows"
    yield Figure(name, ours, "s", note=f"pyAgrum: {seconds:.1f} s")
    yield Figure(f"{name}, against pyAgrum", seconds / ours, "×", at_least=50)
    yield Figure(f"{name}, largest difference from pyAgrum", float(gap), at_most=1e-9)


def _trace(problem: Problem, smoothing: float) -> None:
    """Trace the path with its margins, to the first critical point or else to full weight."""
    anchor, log = _anchored(problem, smoothing)
    points = ContinuationPath(anchor, anchor.anchor, log, WorkBudget()).trace(len(log))
    list(takewhile(lambda point: not point.critical, points))


def _many_rows(folder: Path, most: int) -> Iterator[Figure]:
    per_step, whole = [], []
    for rows in (most // 10, most):
        problem = wide_problem(np.random.default_rng(0), rows)
        anchor, log = _anchored(problem, 1.0)
        theta = anchor.cells.normalised(anchor.anchor)
        per_step.append(median_time(log.expect, 2, setup=lambda theta=theta: theta))
        whole.append(run_cli("learn", *saved(problem, folder), "--rule", "em", repeat=1))
        name = f"EM to convergence on {rows:,} rows of 20 columns, command line"
        yield Figure(name, whole[-1].seconds, "s", note=f"one step: {per_step[-1]:.2f} s")
        yield Figure(f"{name}, peak memory", whole[-1].megabytes, "MB", at_most=2_000)
    for name, ratio in (
        ("one EM step", per_step[1] / per_step[0]),
        ("EM to convergence", whole[1].seconds / whole[0].seconds),
    ):
        yield Figure(f"Time of {name} for ten times the rows", ratio, "×", at_most=12)
