"""Matching a spreadsheet's columns to a model's nodes, for learning and for logs alike."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

import numpy as np

from activefusion_solver.errors import Flaw, did_you_mean
from activefusion_solver.formats.sheets import Names, Sheet
from activefusion_solver.formats.sheets.headings import bare_heading, other_unit
from activefusion_solver.formats.sheets.names import fold
from activefusion_solver.matching.columns import MISSING, Codes, Column, missing_texts, read_columns
from activefusion_solver.matching.schema import ColumnMatch, MatchOptions, SourceMatch
from activefusion_solver.matching.values import MatchedColumn
from activefusion_solver.model.diagram import Model
from activefusion_solver.model.document import ChanceNode, UtilityNode, is_numeric
from activefusion_solver.model.tables import Array

Setting = TypeVar("Setting")


def expected_headings(model: Model, options: MatchOptions) -> list[str]:
    """Return the headings by which a source's header is told from a title above it."""
    return [*Names.of_nodes(model.nodes).spellings, *options.columns, *options.ignore]


def setting_for(settings: Mapping[str, Setting], *names: str) -> Setting | None:
    """Look an option up under the first of `names` that it has, in any letter case."""
    folded = {fold(key): setting for key, setting in settings.items()}
    return next((folded[key] for key in map(fold, names) if key in folded), None)


def unused_options(model: Model, options: MatchOptions, headings: Sequence[str]) -> Iterator[Flaw]:
    """Refuse an option about a column that is not there, since it may be misspelt."""
    known = set(map(fold, headings))
    nodes = set(map(fold, model.ids))
    of_values = [name for name in (*options.values, *options.thresholds) if fold(name) not in nodes]
    for name in (*options.columns, *of_values):
        if fold(name) not in known:
            message = f"No source has a column '{name}'.{did_you_mean(name, headings)}"
            yield Flaw("unknown_column", message)


class NodeFinder:
    """Finds the node that a heading stands for: by the option `columns`, its id or its label."""

    def __init__(self, model: Model, options: MatchOptions) -> None:
        self.nodes = {node.id: node for node in model.nodes if not isinstance(node, UtilityNode)}
        what = "a chance or decision node of the model"
        self._names = Names.of_nodes(list(self.nodes.values()), what)
        self._stated = {fold(heading): node for heading, node in options.columns.items()}

    def names(self, heading: str) -> str | None:
        """Return the node that the whole heading names."""
        return self._names.find(self._stated.get(fold(heading), heading))

    def find(self, heading: str) -> str | None:
        """The same, but passing over a unit: "Heat (°C)" is Heat."""
        text = self._stated.get(fold(heading), heading)
        return self._names.find(text) or self._names.find(bare_heading(text))

    def unit_fault(self, heading: str, name: str) -> str | None:
        """Say so if a heading gives numbers in another unit than its node reads them in."""
        node = self.nodes[name]
        if self.names(heading) or not (isinstance(node, ChanceNode) and is_numeric(node)):
            return None
        return (unit := other_unit(heading, node.unit)) and (
            f"is in {unit[:80]}, but '{name}' reads {node.unit}. Convert its numbers; "
            f"or, if they need no converting, head it '{name}'."
        )

    def mismatch(self, heading: str, place: str) -> str:
        return self._names.mismatch(self._stated.get(fold(heading), heading), place).message


class Matching:
    """One spreadsheet, read against a model. It can be encoded only if it has no `flaws`.

    `columns` are the ones to match, if not simply all those of the sheet. With `weighing`, a cell
    may hold a likelihood for each state.
    """

    def __init__(
        self,
        model: Model,
        sheet: Sheet,
        options: MatchOptions,
        columns: Sequence[Column] | None = None,
        *,
        weighing: bool = False,
    ) -> None:
        self.sheet, self._model = sheet, model
        self.flaws: list[Flaw] = []
        self.matched: dict[str, MatchedColumn] = {}
        """The columns that have a node, by their headings."""
        self._columns = read_columns(sheet, options.ignore) if columns is None else columns
        finder, missing = NodeFinder(model, options), missing_texts(options.missing)
        holders: dict[str, str] = {}
        for column in self._columns:
            heading = column.heading
            if (name := finder.find(heading)) is None:
                advice = " Match it to a node or leave it out (the options 'columns' and 'ignore')."
                fault = finder.mismatch(heading, f"{column.title} ({column.extent})")
                self.flaws.append(Flaw("unknown_column", fault + advice, field=heading))
            elif holders.setdefault(name, heading) != heading:
                message = f"{column.title} holds '{name}', as '{holders[name]}' does. Ignore one."
                self.flaws.append(Flaw("duplicate_column", message, name, heading))
            else:
                recoded = setting_for(options.values, heading, name) or {}
                scale = setting_for(options.thresholds, heading, name) or ()
                matched = MatchedColumn(
                    column, finder.nodes[name], missing, recoded, scale, weighing=weighing
                )
                self.matched[heading] = matched
                self.flaws += matched.flaws()
                if other := finder.unit_fault(heading, name):
                    self.flaws.append(Flaw("wrong_unit", f"{column.title} {other}", name, heading))

    def encode(self) -> Codes:
        """Return the state of each of the network's variables in each row."""
        codes = np.full((len(self.sheet), len(self._model.network.cards)), MISSING, np.int16)
        for matched in self.matched.values():
            codes[matched.column.at, self._model.index[matched.node.id]] = matched.row_states
        for variable, cut in self._model.cuts.items():
            # A number stands for its range, and tells only of those parents that are not shown.
            numbers, parents = self.numbers(variable), self._model.network.parents[variable]
            tells = ~np.isnan(numbers) & (codes[:, parents] == MISSING).any(axis=1)
            codes[:, variable] = np.where(tells, np.searchsorted(cut.edges, numbers), MISSING)
        return codes

    def numbers(self, variable: int) -> Array:
        """Return a numeric node's number in each row, or NaN."""
        numbers = np.full(len(self.sheet), np.nan)
        for matched in self.matched.values():
            if matched.node.id == self._model.ids[variable]:
                numbers[matched.column.at] = matched.row_numbers
        return numbers

    def preview(self, headings: Iterable[str] | None = None) -> SourceMatch:
        """Describe the columns under `headings`; by default, all of the sheet's."""
        read = {column.heading: column for column in self._columns}
        columns = []
        for heading in filter(None, self.sheet.header if headings is None else headings):
            if matched := self.matched.get(heading):
                columns.append(matched.preview())
                continue
            columns.append(
                ColumnMatch(
                    column=heading,
                    status="unknown" if heading in read else "ignored",
                    node=None,
                    distinct_values=len(read[heading].values) if heading in read else 0,
                    values=[],
                )
            )
        problems = [flaw.message for flaw in self.flaws]
        return SourceMatch(
            name=self.sheet.name, rows=len(self.sheet), columns=columns, problems=problems
        )
