"""Starting a search and moving it on. Whatever is refused leaves it as it was."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from django.db import transaction
from django.utils import timezone

from activefusion.accounts.models import User
from activefusion.columns import column_text
from activefusion.rest.errors import ConflictError
from activefusion.searches import memory
from activefusion.searches.models import StoredItems, StoredSearch
from activefusion.storage import quota
from activefusion_solver.public import (
    Answer,
    GroundTruth,
    InputError,
    Items,
    ItemSearch,
    LocateOptions,
)

MAX_ANSWERS = 10_000


def start(
    owner: User, name: str, source: Items | StoredSearch, options: LocateOptions
) -> StoredSearch:
    """Store a new search: of new items, or of those of another search."""
    if isinstance(source, StoredSearch):
        with memory.opened(source) as earlier:
            items, kept = earlier.items, StoredItems(pk=source.items_id)
    else:
        items, kept = source, StoredItems(packed=source.to_bytes())
    search = ItemSearch(items, options)
    state = _state(search)
    quota.reserve(owner.pk, kept.packed, state)
    with transaction.atomic():
        if kept.pk is None:
            kept.save()
        stored: StoredSearch = StoredSearch.objects.create(
            owner=owner,
            name=column_text(name, 200),
            items_id=kept.pk,
            layout=items.layout,
            item_count=len(items),
            options=options.model_dump(),
            **state,
        )
    memory.remember(stored, search)
    return stored


def answer(stored: StoredSearch, query: int, given: Answer) -> None:
    with _changing(stored, query) as search:
        _record(stored, search, given, simulated=False)


def simulate_answer(stored: StoredSearch, query: int) -> None:
    """Answer as a sensor with the search's own noise would, about `hidden_truth`."""
    with _changing(stored, query) as search:
        random = np.random.default_rng([stored.pk.int, query])
        given = hidden_truth(stored, search).answer(stored.pending, search.options, random)
        _record(stored, search, given, simulated=True)


def undo(stored: StoredSearch, query: int) -> None:
    with _changing(stored, query) as search:
        search.undo()
        stored.steps.pop()


def hidden_truth(stored: StoredSearch, search: ItemSearch) -> GroundTruth:
    """What simulated answers are about. The search's id decides it, so it needs no storing."""
    random = np.random.default_rng(stored.pk.int)
    return GroundTruth.drawn(search.items, search.options.goal == "several", random)


def _record(stored: StoredSearch, search: ItemSearch, given: Answer, simulated: bool) -> None:
    if len(stored.steps) >= MAX_ANSWERS:
        message = f"A search holds {MAX_ANSWERS:,} answers at most. Start another."
        raise InputError("too_many_answers", message)
    search.answer(given)
    stored.steps.append(search.steps[-1]._asdict() | {"simulated": simulated})


@contextmanager
def _changing(stored: StoredSearch, query: int) -> Iterator[ItemSearch]:
    """Lend the search if `query` is the open one, and save it unless another process was first."""
    stale = ConflictError(
        f"Query {query} is not the open one: it was answered or undone, or is yet to be asked. "
        "Fetch the search, and use its query.",
        "stale_query",
    )
    with memory.opened(stored) as search:
        if query != stored.query:
            raise stale
        yield search
        stored.updated = timezone.now()
        changes = _state(search) | {"steps": stored.steps, "updated": stored.updated}
        row = StoredSearch.objects.filter(pk=stored.pk, query=query)
        if not row.update(query=query + 1, **changes):
            raise stale
        stored.query = query + 1


def _state(search: ItemSearch) -> dict[str, Any]:
    return {
        "pending": [cluster.node for cluster in search.query()],
        "answered": len(search.steps),
        "done": search.done,
        "best": column_text(search.best),
    }
