"""Resolving many formulas, and drawing a model's parameters many times."""

from collections.abc import Iterator
from functools import partial
from itertools import count
from typing import Any

import activefusion_solver as af
from activefusion_solver.examples.generators import paper_style
from activefusion_solver.model.document import WrittenDocument, parse_document
from activefusion_solver.model.formula_report import report_formulas
from activefusion_solver.model.resolution import resolve
from benchmarks.harness import Figure, median_time

_CELLS = 10_000
_NUMBERS = count(1)


def run(full: bool) -> Iterator[Figure]:
    for cells in (_CELLS, 10 * _CELLS) if full else (_CELLS,):
        seconds = median_time(resolve, setup=partial(_many_formulas, cells))
        target = 0.05 if cells == _CELLS else None
        yield Figure(f"Resolve {cells:,} different formulas", seconds, "s", at_most=target)
    seen = _many_formulas(_CELLS)
    seconds = median_time(lambda: resolve(seen, {"drift": 0.2}))
    yield Figure("Resolve them again for a changed parameter", seconds, "s", at_most=0.05)
    seconds = median_time(lambda: report_formulas(seen))
    yield Figure("  and report them to the editor", seconds, "s")
    therapies = af.load(_test_and_two_therapies())
    seconds = median_time(lambda: af.uncertainty(therapies, draws=10_000))
    yield Figure("10,000 draws of a test and two therapies", seconds, "s", at_most=1)
    twelve = af.load(_with_uncertain_prices(paper_style(7000, 12)))
    seconds = median_time(lambda: af.uncertainty(twelve), repeat=1)
    yield Figure("200 draws of the prices of 12 sensors", seconds, "s")


def _many_formulas(cells: int) -> WrittenDocument:
    """Return tables in which no formula has been seen before, so that no cache helps."""

    def cell(row: int) -> str:
        return f"=p{row} * (1 - drift) + {next(_NUMBERS)}e-9"

    cause = {"id": "Cause", "kind": "chance", "states": list(map(str, range(100)))}
    nodes = [cause | {"table": [[0.01] * 100]}] + [
        {
            "id": f"Effect{number}",
            "kind": "chance",
            "states": ["yes", "no"],
            "parents": ["Cause"],
            "table": [[cell(row), "#"] for row in range(100)],
        }
        for number in range(cells // 100)
    ]
    parameters = [{"id": f"p{row}", "value": row / 200} for row in range(100)]
    return parse_document(
        {"nodes": nodes, "parameters": [*parameters, {"id": "drift", "value": 0.1}]}
    )


def _with_uncertain_prices(document: dict[str, Any]) -> dict[str, Any]:
    for node in document["nodes"]:
        if sensor := node.get("sensor"):
            sensor["cost"] = f"={sensor['cost']} * level"
    return document | {"parameters": [{"id": "level", "distribution": "gamma(mean=1, sd=0.3)"}]}


def _test_and_two_therapies() -> dict[str, Any]:
    """Return a costs-and-QALYs model with six uncertain parameters, all illustrative."""
    distributions = {
        "prevalence": "beta(20, 80)",
        "sensitivity": "beta(85, 15)",
        "specificity": "beta(95, 5)",
        "mild": "gamma(mean=15000, sd=3000)",
        "strong": "gamma(mean=60000, sd=12000)",
        "fee": "gamma(mean=200, sd=40)",
    }
    binary = {"kind": "chance", "states": ["yes", "no"]}
    accuracy = [["=sensitivity", "#"], ["#", "=specificity"]]
    health = {"table": [2, 4.5, 6.5, 10, 9.8, 9.4], "criterion": "QALY"}
    return {
        "parameters": [{"id": name, "distribution": own} for name, own in distributions.items()],
        "criteria": [{"id": "Cost", "weight": -1}, {"id": "QALY", "weight": 25_000}],
        "nodes": [
            {"id": "Ill", **binary, "table": [["=prevalence", "#"]]},
            {
                "id": "Test",
                **binary,
                "parents": ["Ill"],
                "table": accuracy,
                "sensor": {"cost": "=fee"},
            },
            {"id": "Therapy", "kind": "decision", "states": ["none", "mild", "strong"]},
            {
                "id": "Price",
                "kind": "utility",
                "parents": ["Therapy"],
                "table": [0, "=mild", "=strong"],
            },
            {"id": "Health", "kind": "utility", "parents": ["Ill", "Therapy"], **health},
        ],
    }
