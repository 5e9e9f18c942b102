"""Naive Bayes models and their augmented kinds, built from a spreadsheet of cases."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import PurePath
from typing import Any, Literal, NamedTuple

import numpy as np

from activefusion_solver.effort import WorkBudget
from activefusion_solver.figures import percent
from activefusion_solver.formats.sheets import Names, Sheet
from activefusion_solver.learning.cells import Cells
from activefusion_solver.learning.expectation import DataRows
from activefusion_solver.learning.features import Feature, read_features
from activefusion_solver.learning.interpolation import SensorCounts
from activefusion_solver.learning.mixture import Mixture
from activefusion_solver.learning.money import decision_nodes
from activefusion_solver.learning.optimism import (
    BayesCounts,
    Shortfall,
    delivers_more,
    partner_codes,
    shortfall,
)
from activefusion_solver.learning.partners import count_with_gaps, forest, tree
from activefusion_solver.learning.revision import with_tables
from activefusion_solver.learning.schema import BuildOptions, LearnSettings
from activefusion_solver.learning.validation import ValidationRows
from activefusion_solver.learning.weights import WeightSelection
from activefusion_solver.matching.columns import MISSING, Codes
from activefusion_solver.model.diagram import Model
from activefusion_solver.model.document import CAUTION, WrittenDocument, parse_document
from activefusion_solver.model.tables import Array
from activefusion_solver.progress import Monitor

_Kind = Literal["naive", "tree-augmented", "forest-augmented"]

_MOST_COLUMNS_TO_COMPARE = 50
"""Looking for links takes time that grows with the square of the columns."""
_ROWS_TO_TRUST = 100
"""With fewer, a model can overrate its sensors by half and still pass the held-out check."""


class _Built(NamedTuple):
    document: WrittenDocument
    notes: list[str]
    shortfall: Shortfall | None
    payoffs: Array


def build_model(
    sheet: Sheet, options: BuildOptions, monitor: Monitor | None = None
) -> WrittenDocument:
    """Return a model in which the target explains every other column, and they are its sensors."""
    features, notes = read_features(sheet, options)
    builder = _Builder(sheet, features, options, WorkBudget(monitor))
    built = builder.build("tree-augmented" if options.structure == "tree" else "naive")
    if options.structure == "auto" and (reason := _reason_to_link(builder, built)):
        notes.insert(0, reason)
        built = builder.build("forest-augmented")
    if built.shortfall:
        notes.insert(0, _caution(built.shortfall, features))
    elif (rows := int((features[0].codes != MISSING).sum())) < _ROWS_TO_TRUST:
        notes.insert(
            0,
            f"{CAUTION} The values rest on only {rows} labelled rows, so they are rough, and those "
            "of the best sets tend to be too high.",
        )
    return built.document.model_copy(update={"import_notes": notes + built.notes})


def _reason_to_link(builder: "_Builder", naive: _Built) -> str | None:
    """Say why a model with links should replace the naive one, if it should."""
    if naive.shortfall:
        return (
            "The model allows for columns that overlap and for chance patterns in the rows, since "
            "naive Bayes overrated them."
        )
    if builder.links_pay(naive.payoffs):
        return (
            "The model links columns that change what others mean, since naive Bayes gained less "
            "on rows held out."
        )
    return None


def _caution(short: Shortfall, features: Sequence[Feature]) -> str:
    rounded = round(short.share_kept * 20) / 20
    share = f"about {percent(rounded, 0)}" if rounded else "next to none"
    every = short.columns == len(features) - 1
    read = "every column" if every else f"the {short.columns} most telling columns"
    return (
        f"{CAUTION} This model overrates large sets. On rows held out, reading {read} gains "
        f"{share} of what it expects, because columns overlap or rows are few."
    )


class _Builder:
    def __init__(
        self, sheet: Sheet, features: Sequence[Feature], options: BuildOptions, work: WorkBudget
    ) -> None:
        self._sheet, self._features, self._options, self._work = sheet, features, options, work
        self._sizes = [len(feature.states) for feature in features]
        codes = np.column_stack([feature.codes for feature in features])
        lacks_target = features[0].codes == MISSING
        self._labelled, self._unlabelled = codes[~lacks_target], codes[lacks_target]

    def build(self, kind: _Kind) -> _Built:
        labelled, options = self._labelled, self._options
        partners = self._partners(kind)
        model, payoffs = self._blank_model(kind, partners)
        cells = Cells(model.network, range(len(self._features)), locked=())
        inferred, weight, notes = self._weigh_unlabelled(cells)
        prior = self._prior(labelled) + inferred.pop(0)
        sensors = {
            variable: self._sensor(
                labelled, variable, partners, extra, blend=kind == "forest-augmented"
            )
            for variable, extra in inferred.items()
        }
        tables = {0: prior / prior.sum()}
        tables |= {v: own.table()[_stated(v, partners)] for v, own in sensors.items()}
        # A labelled row with gaps still counts in every table whose columns it does show.
        shown = labelled != MISSING
        sizes = {v: max(shown[:, cells.family(v)].all(axis=1).sum() + weight, 1) for v in tables}
        document = with_tables(model, tables, {v: float(n) for v, n in sizes.items()})
        bayes = BayesCounts(prior, sensors, partners)
        short = shortfall(bayes, labelled, payoffs, options.seed)
        return _Built(document, notes, short, payoffs)

    def links_pay(self, payoffs: Array) -> bool:
        """Tell whether a model with links delivers clearly more than one without."""
        if len(self._features) - 1 > _MOST_COLUMNS_TO_COMPARE or not self._forest:
            return False
        seed = self._options.seed
        return delivers_more(
            lambda rows: self._counted(rows, forest(rows, self._sizes, seed, self._work)),
            lambda rows: self._counted(rows, {}),
            self._labelled,
            payoffs,
            seed,
        )

    def _counted(self, rows: Codes, partners: Mapping[int, int]) -> BayesCounts:
        """Return the blended model of some labelled rows alone."""
        variables = range(1, len(self._features))
        sensors = {v: self._sensor(rows, v, partners, 0.0, blend=True) for v in variables}
        return BayesCounts(self._prior(rows), sensors, partners)

    def _prior(self, rows: Codes) -> Array:
        return count_with_gaps([rows[:, 0]], self._sizes[:1])[:-1] + self._options.smoothing

    @cached_property
    def _forest(self) -> dict[int, int]:
        return forest(self._labelled, self._sizes, self._options.seed, self._work)

    def _partners(self, kind: _Kind) -> dict[int, int]:
        if kind == "forest-augmented":
            return self._forest
        return tree(self._labelled, self._sizes, self._work) if kind == "tree-augmented" else {}

    def _blank_model(self, kind: _Kind, partners: Mapping[int, int]) -> tuple[Model, Array]:
        """Return the model with uniform tables, and its payoffs [state of the target, action]."""
        sheet, features, options = self._sheet, self._features, self._options
        target, *sensors = features
        costs = _costs(sensors, sheet, options)
        nodes = [_chance_node(target, [])]
        for variable, sensor in enumerate(sensors, 1):
            parents = [target, features[partners[variable]]] if variable in partners else [target]
            node = _chance_node(sensor, parents)
            nodes.append(
                node | {"sensor": {"cost": costs[sensor.name]}} if sensor.name in costs else node
            )
        payoffs = np.eye(len(target.states))
        if options.payoffs is not None:
            nodes += decision_nodes(target, options.payoffs, [each.name for each in features])
            payoffs = np.reshape(nodes[-1]["table"], (len(target.states), -1))
        rows = len(target.codes)
        data = {
            "name": f"{target.name} from {PurePath(sheet.name).stem}",
            "description": f"A {kind} Bayes model learned from {rows:,} rows of {sheet.name}.",
            "nodes": nodes,
            "targets": [] if options.payoffs else [target.name],
        }
        return Model(parse_document(data)), payoffs

    def _weigh_unlabelled(self, cells: Cells) -> tuple[dict[int, Array], float, list[str]]:
        """Return what the rows without a target add to each table, their weight, and a note."""
        if not len(self._unlabelled):
            return cells.tables(np.zeros(len(cells))), 0.0, []
        labelled, options, work = self._labelled, self._options, self._work
        anchor = Mixture(cells, cells.count(labelled) + options.smoothing, len(labelled))
        validation = ValidationRows(labelled, sources=(), targets=[0])
        source = {"the unlabelled rows": DataRows(cells, self._unlabelled, work)}
        settings = LearnSettings(seed=options.seed)
        fit = WeightSelection(anchor, source, validation, settings, work).fit()
        weight = fit.stages[0].weight
        note = (
            f"The {len(self._unlabelled):,} rows that lack '{self._features[0].name}' count as "
            f"{weight:,.0f}, the weight that scored best on held-out labelled rows."
        )
        return cells.tables(fit.counts - anchor.anchor), weight, [note]

    def _sensor(
        self,
        labelled: Codes,
        variable: int,
        partners: Mapping[int, int],
        inferred: Array | float,
        *,
        blend: bool,
    ) -> SensorCounts:
        sizes = self._sizes
        rows = count_with_gaps(
            [labelled[:, 0], partner_codes(partners, variable, labelled), labelled[:, variable]],
            [sizes[0], sizes[partners[variable]] if variable in partners else 0, sizes[variable]],
        )[:-1, :, :-1]
        counts = rows.copy()
        counts[_stated(variable, partners)] += inferred
        sensor = SensorCounts(counts, self._options.smoothing)
        return sensor.blended(rows) if blend else sensor


def _stated(variable: int, partners: Mapping[int, int]) -> tuple[slice, slice | int]:
    """Pick the part of a sensor's counts that has a row in its table."""
    return slice(None), slice(-1) if variable in partners else -1


def _chance_node(feature: Feature, parents: Sequence[Feature]) -> dict[str, Any]:
    row = [1 / len(feature.states)] * len(feature.states)
    return {
        "id": feature.name,
        "kind": "chance",
        "states": feature.states,
        "parents": [parent.name for parent in parents],
        "table": [row] * math.prod(len(parent.states) for parent in parents),
    }


def _costs(sensors: Sequence[Feature], sheet: Sheet, options: BuildOptions) -> dict[str, float]:
    if options.costs is None:
        return {sensor.name: 0.0 for sensor in sensors}
    names = Names(filter(None, sheet.header), what=f"a column of {sheet.name}")
    return {names.match(name, "The costs"): cost for name, cost in options.costs.items()}
