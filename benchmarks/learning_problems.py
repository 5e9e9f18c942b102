"""Seeded learning problems: some whose model is right, and some whose model is wrong."""

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from activefusion_solver.formats.sheets import Sheet, read_sheet
from activefusion_solver.matching.columns import MISSING

Codes = NDArray[np.int16]
Parents = Sequence[Sequence[int]]

UNLABELLED, TESTED = 2_000, 3_000


@dataclass(frozen=True)
class Problem:
    """Rows of state numbers for the nodes X0, X1, ...; X0 is the target."""

    cards: Sequence[int]
    parents: Parents
    sources: dict[str, Codes]
    test: Codes

    @property
    def document(self) -> dict[str, Any]:
        """The structure, with uniform tables."""
        nodes = [
            {
                "id": f"X{v}",
                "kind": "chance",
                "states": [f"s{state}" for state in range(card)],
                "parents": [f"X{parent}" for parent in own],
                "table": [[1 / card] * card] * math.prod(self.cards[parent] for parent in own),
            }
            for v, (card, own) in enumerate(zip(self.cards, self.parents, strict=True))
        ]
        return {"nodes": nodes, "targets": ["X0"]}

    def sheets(self, *names: str) -> list[Sheet]:
        return [read_sheet(as_csv(self.sources[name]), name) for name in names or self.sources]


def as_csv(codes: Codes) -> bytes:
    """Write rows of at most ten states, quickly enough for a million of them."""
    cells = np.array([f"s{state}," for state in range(10)] + ["NA,"], "S3")[codes]
    text = np.ascontiguousarray(cells).view(np.uint8).reshape(len(codes), -1)
    text[:, -1] = ord("\n")
    return (",".join(f"X{v}" for v in range(codes.shape[1])) + "\n").encode() + text.tobytes()


def without(codes: Codes, columns: Sequence[int]) -> Codes:
    lacking = codes.copy()
    lacking[:, columns] = MISSING
    return lacking


def with_gaps(rng: Generator, codes: Codes, share: float = 0.2) -> Codes:
    return np.where(rng.random(codes.shape) < share, MISSING, codes).astype(np.int16)


def _naive(classes: int, sources: dict[str, Codes], test: Codes) -> Problem:
    sensors = test.shape[1] - 1
    return Problem([classes] + [2] * sensors, [()] + [(0,)] * sensors, sources, test)


def _sensors(rng: Generator, classes: int, nuisance: bool = False) -> Callable[[int], Codes]:
    """Return a drawer of rows of a class and 20 binary sensors."""
    logits = rng.normal(size=(classes, 20))
    shift = np.r_[rng.choice([-2, 2], 10), np.zeros(10)] * nuisance

    def draw(rows: int) -> Codes:
        truth, coin = rng.integers(classes, size=rows), rng.choice([-1, 1], (rows, 1))
        chance = 1 / (1 + np.exp(-logits[truth] - coin * shift))
        return np.column_stack([truth, rng.random((rows, 20)) < chance]).astype(np.int16)

    return draw


def _stuck(rng: Generator, codes: Codes) -> Codes:
    codes[rng.random(len(codes)) < 0.4, 1:9] = 1
    return codes


def sensor_problem(
    rng: Generator, classes: int, fault: str = "", rows: int = UNLABELLED
) -> Problem:
    draw = _sensors(rng, classes, nuisance=fault == "nuisance")
    labelled, log = draw(20), without(draw(rows), [0])
    sources = {"labelled": labelled, "log": _stuck(rng, log) if fault == "stuck" else log}
    return _naive(classes, sources, draw(rows * TESTED // UNLABELLED))


def two_sources(rng: Generator) -> Problem:
    draw = _sensors(rng, 3)
    sources = {
        "labelled": draw(30),
        "clean": without(draw(1_000), [0]),
        "stuck": _stuck(rng, without(draw(UNLABELLED), [0])),
    }
    return _naive(3, sources, draw(TESTED))


def _network_rows(rng: Generator, card: int, parents: Parents, rows: int, fair: bool) -> Codes:
    codes = np.zeros((rows, len(parents)), np.int16)
    for v, own in enumerate(parents):
        table = rng.gamma(1, size=(card,) * (len(own) + 1)) + 0.05
        if fair and v == 0:
            table[:] = 1
        below = (table.cumsum(axis=-1) / table.sum(axis=-1, keepdims=True))[..., :-1]
        codes[:, v] = (rng.random((rows, 1)) > below[tuple(codes[:, own].T)]).sum(axis=1)
    return codes


def net_problem(rng: Generator, wrong: bool = False) -> Problem:
    parents: list[list[int]] = [[]]
    for v in range(1, 12):
        parents.append(sorted({int(rng.integers(v)), *[0] * (rng.random() < 0.7)}))
    rows = _network_rows(rng, 2, parents, 30 + UNLABELLED + TESTED, fair=True)
    if wrong:
        coin = rng.integers(2, size=(len(rows), 1))
        rows[:, -5:] = np.where(rng.random((len(rows), 5)) < 0.7, coin, rows[:, -5:])
    labelled, log, test = np.split(rows, [30, 30 + UNLABELLED])
    log = with_gaps(rng, without(log, [0]))
    log[: UNLABELLED // 2, 1:3] = MISSING
    return Problem([2] * 12, parents, {"labelled": labelled, "log": log}, test)


def wide_problem(rng: Generator, rows: int = 5_000) -> Problem:
    """Twenty three-state nodes with up to two parents; the log lacks two columns and 20% more."""
    parents = [
        sorted(rng.choice(v, min(v, rng.integers(1, 3)), replace=False).tolist()) if v else []
        for v in range(20)
    ]
    labelled, log = np.split(_network_rows(rng, 3, parents, 50 + rows, fair=False), [50])
    sources = {"labelled": labelled, "log": with_gaps(rng, without(log, [0, 1]))}
    return Problem([3] * 20, parents, sources, labelled)


@cache
def _public_data(name: str) -> Codes:
    from sklearn import datasets

    if name == "cancer":
        features, truth = datasets.load_breast_cancer(return_X_y=True)
        return np.column_stack([truth, features > np.median(features, axis=0)]).astype(np.int16)
    features, truth = datasets.load_digits(return_X_y=True)
    return np.column_stack([truth % 2 if name == "parity" else truth, features > 7]).astype(
        np.int16
    )


def public_problem(rng: Generator, name: str, labels: int) -> Problem:
    """One of scikit-learn's data sets under naive Bayes, with every class among the labels."""
    rows = rng.permutation(_public_data(name))
    classes = int(rows[:, 0].max()) + 1
    while len(set(rows[:labels, 0])) < classes:
        rows = rng.permutation(rows)
    labelled, log, test = np.split(rows, [labels, labels + 2 * (len(rows) - labels) // 3])
    return _naive(classes, {"labelled": labelled, "log": without(log, [0])}, test)


PROBLEMS: dict[str, Callable[[Generator], Problem]] = {
    "Right": partial(sensor_problem, classes=3),
    "Net": net_problem,
    "Nuisance": partial(sensor_problem, classes=2, fault="nuisance"),
    "Stuck": partial(sensor_problem, classes=2, fault="stuck"),
    "Wrong net": partial(net_problem, wrong=True),
    "Digits": partial(public_problem, name="digits", labels=50),
    "Parity": partial(public_problem, name="parity", labels=50),
    "Cancer": partial(public_problem, name="cancer", labels=10),
}


def error_rate(document: dict[str, Any], test: Codes) -> float:
    """Return the percentage of complete rows whose X0 the model names wrongly."""
    nodes = {node["id"]: node for node in document["nodes"]}
    scores = np.zeros((len(nodes["X0"]["states"]), len(test)))
    for guess, score in enumerate(scores):
        rows = test.copy()
        rows[:, 0] = guess
        for name, node in nodes.items():
            family = [*node["parents"], name]
            table = np.reshape(node["table"], [len(nodes[each]["states"]) for each in family])
            score += np.log(table[tuple(rows[:, int(each[1:])] for each in family)])
    return 100 * float(np.mean(scores.argmax(axis=0) != test[:, 0]))


def saved(problem: Problem, folder: Path) -> list[Path]:
    """Write the model and then each source, and return their paths."""
    paths = [folder / "model.json", *(folder / f"{name}.csv" for name in problem.sources)]
    contents = [json.dumps(problem.document).encode(), *map(as_csv, problem.sources.values())]
    for file, content in zip(paths, contents, strict=True):
        file.write_bytes(content)
    return paths
