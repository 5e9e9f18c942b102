"""Keeps recently used searches in memory, since loading a large one takes far longer than a step.

The row is the truth: a search in memory is used only while its query's number is the row's.
"""

import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from uuid import UUID

from activefusion.searches.models import StoredItems, StoredSearch
from activefusion_solver.public import AnsweredQuery, Items, ItemSearch, LocateOptions

# An item takes about 260 bytes.
_MOST_ITEMS = 3_000_000
_MOST_SEARCHES = 200


@dataclass
class _Held:
    size: int
    items: Items | None = None
    search: ItemSearch | None = None
    query: int = 0
    lock: threading.Lock = field(default_factory=threading.Lock)


_held: OrderedDict[UUID, _Held] = OrderedDict()
_table_lock = threading.Lock()


@contextmanager
def opened(stored: StoredSearch) -> Iterator[ItemSearch]:
    """Bring `stored` up to date, and lend its search to one thread at a time.

    A borrower that changes the search must save it, and so advance `stored.query`.
    """
    held = _slot(stored)
    with held.lock:
        stored.refresh_from_db(fields=["steps", "pending", "query", "answered", "done", "best"])
        if held.items is None:
            held.items = Items.from_bytes(bytes(StoredItems.objects.get(pk=stored.items_id).packed))
        search = held.search
        if search is None or held.query != stored.query:
            steps = (AnsweredQuery(step["shown"], step["named"]) for step in stored.steps)
            search = ItemSearch(
                held.items, LocateOptions.parse(stored.options), steps, stored.pending
            )
        before, held.query = len(search.steps), stored.query
        try:
            yield search
        except BaseException:
            held.search = search if len(search.steps) == before else None
            raise
        held.search, held.query = search, stored.query


def remember(stored: StoredSearch, search: ItemSearch) -> None:
    """Keep a search that was just created."""
    held = _slot(stored)
    with held.lock:
        held.items, held.search, held.query = search.items, search, stored.query


def _slot(stored: StoredSearch) -> _Held:
    with _table_lock:
        held = _held.setdefault(stored.pk, _Held(stored.item_count))
        _held.move_to_end(stored.pk)
        while len(_held) > _MOST_SEARCHES or sum(h.size for h in _held.values()) > _MOST_ITEMS:
            _held.popitem(last=False)
        return held
