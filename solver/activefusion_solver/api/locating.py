"""Locating items by multi-resolution queries."""

from typing import Any, Self

from activefusion_solver.api.files import FilePath, open_sheet
from activefusion_solver.multiresolution.items import Items
from activefusion_solver.multiresolution.reading import HEADINGS, read_items
from activefusion_solver.multiresolution.samples import sample
from activefusion_solver.multiresolution.schema import LocateOptions
from activefusion_solver.multiresolution.search import ItemSearch


class Locator(ItemSearch):
    """A search among `items`: a spreadsheet's path, or another locator's `items`.

    Until it is `done`, show the clusters of `query()` and pass the reply to `answer`; `best` is
    then the item's id. The further options are those of `LocateOptions`.
    """

    def __init__(
        self,
        items: FilePath | Items,
        k: int = 8,
        noise: float = 0.1,
        goal: str = "one",
        *,
        encoding: str | None = None,
        **options: Any,
    ) -> None:
        checked = LocateOptions.parse({"k": k, "noise": noise, "goal": goal} | options)
        super().__init__(open_items(items, encoding), checked)

    @classmethod
    def example(cls, name: str, **options: Any) -> Self:
        """Search bundled items: "leak", which have coordinates, or "racks", which have paths."""
        return cls(sample(name), **options)


def open_items(source: FilePath | Items, encoding: str | None = None) -> Items:
    if isinstance(source, Items):
        return source
    return read_items(open_sheet(source, HEADINGS, encoding=encoding))
