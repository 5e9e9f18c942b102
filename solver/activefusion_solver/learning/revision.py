"""Putting learned tables into a document, and listing the rows that they change."""

import heapq
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from activefusion_solver.learning.schema import RowChange
from activefusion_solver.learning.training_data import TrainingData
from activefusion_solver.model.diagram import Model
from activefusion_solver.model.document import WrittenDocument
from activefusion_solver.model.table_checks import row_states
from activefusion_solver.model.tables import Array

_MOST_CHANGES_LISTED = 300
_NOTICEABLE = 5e-7
_ROUNDING = 1e-9


@dataclass(frozen=True)
class RowSupport:
    """The data that each row of the learned tables rests on."""

    counted: dict[int, Array]
    """For each table, the complete cases in each row."""
    inferred: dict[int, Array]
    """The same for the weighted, expected counts of the incomplete ones."""
    none: NDArray[np.bool_]
    """For each free cell, whether its row has neither."""

    @property
    def empty_rows(self) -> dict[int, int]:
        return {v: int((own + self.inferred[v] == 0).sum()) for v, own in self.counted.items()}


def row_support(data: TrainingData, weights: Mapping[str, float], theta: Array) -> RowSupport:
    """Count the complete and the inferred cases behind each CPT row, under the CPTs `theta`."""
    cells = data.cells
    counted = cells.count(np.concatenate(list(data.complete.values())))
    inferred = np.zeros(len(cells))
    for name, rows in data.incomplete.items():
        if weights[name]:
            inferred += weights[name] * rows.expect(theta).informative_counts
    inferred[cells.row_totals(inferred) < _ROUNDING] = 0.0
    none = cells.row_totals(counted + inferred) == 0
    return RowSupport(cells.by_row(counted), cells.by_row(inferred), none)


def with_tables(
    model: Model, tables: Mapping[int, Array], sample_sizes: Mapping[int, float]
) -> WrittenDocument:
    """Return the model's document with the learned CPTs and their sample sizes put in."""
    nodes = list(model.nodes)
    for variable, table in tables.items():
        rows = table.reshape(-1, table.shape[-1]).tolist()
        update = {"table": rows, "sample_size": sample_sizes[variable]}
        if unconfirmed := getattr(nodes[variable], "unconfirmed", None):
            # A row that the editor filled in is settled by data, but not by the lack of any.
            before = model.network.tables[variable].reshape(len(rows), -1).tolist()
            update["unconfirmed"] = [
                row for row in unconfirmed if rows[row : row + 1] == before[row : row + 1]
            ] or None
        if (sensor := getattr(nodes[variable], "sensor", None)) and sensor.form:
            # What was typed into the sensor form no longer describes the table.
            update["sensor"] = sensor.model_copy(update={"form": None})
        nodes[variable] = nodes[variable].model_copy(update=update)
    return model.resolution.with_formulas(model.document.model_copy(update={"nodes": nodes}))


def row_changes(
    model: Model, tables: Mapping[int, Array], support: RowSupport
) -> tuple[list[RowChange], int]:
    """Return the rows that change most, and how many change at all."""
    sizes, changed = [], 0
    for variable, table in tables.items():
        moves = np.abs(table - model.network.tables[variable]).max(axis=-1).ravel()
        changed += (noticeable := int((moves > _NOTICEABLE).sum()))
        largest = np.argsort(-moves, kind="stable")[: min(noticeable, _MOST_CHANGES_LISTED)]
        sizes += [(-moves[row], variable, row) for row in largest.tolist()]
    changes = []
    for _, variable, row in heapq.nsmallest(_MOST_CHANGES_LISTED, sizes):
        parents = [(model.ids[v], model.states(v)) for v in model.network.parents[variable]]
        before, after = (
            table.reshape(-1, table.shape[-1])[row].tolist()
            for table in (model.network.tables[variable], tables[variable])
        )
        given = row_states(parents, row)
        changes.append(
            RowChange(
                node=model.ids[variable],
                given=given,
                before=before,
                after=after,
                cases=round(support.counted[variable][row]),
                inferred_cases=support.inferred[variable][row],
            )
        )
    return changes, changed
