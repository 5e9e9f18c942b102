"""Bundled items to search. Their numbers are illustrative."""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np

from activefusion_solver.errors import InputError, quoted
from activefusion_solver.multiresolution.items import Items


class Sample(NamedTuple):
    title: str
    build: Callable[[], Items]


def _site_grid() -> Items:
    """Squares of 5 m, likelier to leak along a buried main and round a tank farm."""
    columns, rows = np.array(list(product(range(96), range(64)))).T
    x, y = 5.0 * columns, 5.0 * rows
    main = np.exp(-(((y - 110 - 0.2 * x - 45 * np.sin(x / 70)) / 14) ** 2))
    tanks = np.exp(-((x - 370) ** 2 + (y - 60) ** 2) / 40**2)
    ids = [f"E{column:02}-N{row:02}" for column, row in zip(columns, rows, strict=True)]
    return Items.at_points(ids, np.array([x, y]), ["x", "y"], priors=1 + 12 * main + 20 * tanks)


def _data_centre() -> Items:
    """Four halls of racks; the older a hall, the likelier its units are to fail."""
    failure_rates = {"A": 3.0, "B": 2.0, "C": 1.0, "D": 1.0}
    racks = list(product(failure_rates, range(1, 7), range(1, 9)))
    units = range(1, 17)
    ids = [f"{hall}{row}-{rack}-U{unit:02}" for hall, row, rack in racks for unit in units]
    paths = [f"Hall {hall}/Row {row}/Rack {rack}" for hall, row, rack in racks]
    priors = np.repeat([failure_rates[hall] for hall, _, _ in racks], len(units))
    return Items.on_paths(ids, paths, np.arange(len(ids)) // len(units), priors=priors)


SAMPLES = {
    "leak": Sample("A leak on a site grid", _site_grid),
    "racks": Sample("A faulty unit in a data centre", _data_centre),
}


def sample(name: str) -> Items:
    if name not in SAMPLES:
        message = f"There is no example '{name}'. The examples are {quoted(SAMPLES)}."
        raise InputError("unknown_example", message)
    return SAMPLES[name].build()
