"""From a spreadsheet to a test panel, on real data: is the chosen panel as good as every test?

The cases are the Cleveland heart disease data (Robert Detrano; UCI Machine Learning Repository),
and the costs Turney's (1995), in Canadian dollars and without his group discounts. Binning,
tables and the choice of panel are all redone inside each fold.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import activefusion_solver as af
from activefusion_solver.effort import WorkBudget
from activefusion_solver.formats.sheets import Sheet, read_sheet
from activefusion_solver.learning.cells import Cells
from activefusion_solver.learning.expectation import DataRows
from activefusion_solver.matching.columns import MISSING
from activefusion_solver.matching.matching import Matching
from activefusion_solver.matching.schema import MatchOptions
from activefusion_solver.model.diagram import Model
from benchmarks.harness import Figure
from tests.shared_files import CORPUS

FOLDER = CORPUS / "data" / "heart-disease"
STAKES = (200, 1_000, 5_000)
"""What a right diagnosis is worth. These amounts are illustrative."""


def run(full: bool) -> Iterator[Figure]:
    if not FOLDER.is_dir():
        return
    for structure in ("auto", "naive", "tree"):
        totals = np.sum(list(_folds(structure, repeats=5 if full else 1)), axis=0)
        panels = ["every test", *(f"the panel for stakes of {stakes:,}" for stakes in STAKES)]
        for panel, (cases, right, cost, size) in zip(panels, totals.tolist(), strict=True):
            note = f"{cost / cases:.2f} CAD a patient for {size / cases:.1f} tests"
            name = f"Heart disease, {structure}: accuracy of {panel}"
            yield Figure(name, 100 * right / cases, "%", note=note)


def _folds(structure: str, repeats: int) -> Iterator[list[tuple[float, ...]]]:
    """For each fold and panel: the cases held out, and their right calls, costs and tests."""
    from sklearn.model_selection import RepeatedStratifiedKFold

    header, *lines = (FOLDER / "cleveland.csv").read_text(encoding="utf-8").splitlines()
    rows, diagnoses = np.array(lines), [line.partition(",")[0] for line in lines]
    splits = RepeatedStratifiedKFold(n_splits=10, n_repeats=repeats, random_state=0)
    with tempfile.TemporaryDirectory() as folder:
        training = Path(folder) / "training.csv"
        for kept, held in splits.split(rows, diagnoses):
            training.write_text("\n".join([header, *rows[kept]]), encoding="utf-8")
            costs = FOLDER / "test_costs.csv"
            model = af.load(af.build_model(training, "diagnosis", costs, structure=structure))
            test = read_sheet("\n".join([header, *rows[held]]).encode())
            panels = [af.voi(model, model.ids[1:], stakes=1)]
            panels += [af.select(model, top=1, stakes=stakes).sets[0] for stakes in STAKES]
            yield [
                (n := len(test), _right(model, test, p.sensors), n * p.cost, n * len(p.sensors))
                for p in panels
            ]


def _right(model: Model, test: Sheet, panel: list[str]) -> int:
    """Count the cases whose diagnosis, variable 0, is the likeliest one given the `panel`."""
    codes = Matching(model, test, MatchOptions()).encode()
    truth, cells = codes[:, 0].copy(), Cells(model.network, range(len(model.ids)), ())
    codes[:, [name not in panel for name in model.ids]] = MISSING
    scores = []
    for guess in range(len(model.states(0))):
        codes[:, 0] = guess
        scores.append(DataRows(cells, codes, WorkBudget()).log_likelihoods(cells.current))
    return int((np.argmax(scores, axis=0) == truth).sum())
