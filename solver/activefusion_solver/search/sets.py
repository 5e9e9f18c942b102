"""Sensors are numbered from 0, and a set of them is an integer in which bit j stands for sensor j.

A search meets millions of sets, so at run time both are plain integers. To the type checker they
are different types, and a set allows only the operations of sets: `|`, `&`, `^` and `~`.
"""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NewType, TypeVar, cast

T = TypeVar("T")

SensorIndex = NewType("SensorIndex", int)

if TYPE_CHECKING:

    class SensorSet:
        def __init__(self, bits: int = 0) -> None: ...
        def __or__(self, other: "SensorSet") -> "SensorSet": ...
        def __and__(self, other: "SensorSet") -> "SensorSet": ...
        def __xor__(self, other: "SensorSet") -> "SensorSet": ...
        def __invert__(self) -> "SensorSet": ...
        def __lt__(self, other: "SensorSet") -> bool:
            """An order in which every set comes before its supersets."""

        def bit_count(self) -> int:
            """Return the number of sensors."""
else:
    SensorSet = int

NO_SENSORS = SensorSet(0)


def only(sensor: SensorIndex) -> SensorSet:
    """Return the set of one sensor."""
    return 1 << sensor  # type: ignore[return-value]


def holds(sensors: SensorSet, sensor: SensorIndex) -> bool:
    """Tell whether `sensor` is a member of the set."""
    return sensors >> sensor & 1 == 1  # type: ignore[operator]


def last_of(sensors: SensorSet) -> SensorIndex:
    """Return the member with the highest number."""
    return sensors.bit_length() - 1  # type: ignore[attr-defined]


def first_sensors(count: int) -> SensorSet:
    """Return the set of all sensors numbered below `count`."""
    return SensorSet((1 << count) - 1)


def indices(count: int) -> Sequence[SensorIndex]:
    """Return the numbers of the first `count` sensors, in order."""
    return range(count)  # type: ignore[return-value]


def set_of(sensors: Iterable[SensorIndex]) -> SensorSet:
    bits = 0
    for sensor in sensors:
        bits |= 1 << sensor
    return SensorSet(bits)


def union(sets: Iterable[SensorSet]) -> SensorSet:
    found = NO_SENSORS
    for sensors in sets:
        found |= sensors
    return found


def members(sensors: SensorSet) -> list[SensorIndex]:
    """Return the sensors of a set in rising order.

    >>> members(0b1010)
    [1, 3]
    """
    bits, found = cast(int, sensors), []
    while bits:
        lowest = bits & -bits
        found.append(lowest.bit_length() - 1)
        bits ^= lowest
    return found  # type: ignore[return-value]


def numbered(entries: Iterable[T]) -> Iterable[tuple[SensorIndex, T]]:
    """Like `enumerate`, for a list that has an entry for each sensor."""
    return enumerate(entries)  # type: ignore[return-value]
