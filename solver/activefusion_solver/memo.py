"""A cache of bounded weight whose hits cost one dictionary look-up."""

from collections.abc import Callable
from typing import Generic, TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")

_ENTRY = 32


class Memo(dict[Key, Value], Generic[Key, Value]):
    """Computes missing values, and forgets all when they weigh more than `capacity` numbers.

    `functools.lru_cache` counts entries, but these range from a few bytes to many megabytes.
    """

    def __init__(
        self,
        compute: Callable[[Key], Value],
        weigh: Callable[[Value], int] = lambda _: 0,
        capacity: int = 2**23,
    ) -> None:
        super().__init__()
        self._compute, self._weigh = compute, weigh
        self._capacity = self._room = capacity

    def __missing__(self, key: Key) -> Value:
        value = self._compute(key)
        weight = self._weigh(value) + _ENTRY
        if weight > self._room:
            self.clear()
            self._room = self._capacity
        self._room -= weight
        self[key] = value
        return value
