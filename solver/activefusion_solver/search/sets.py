"""A set of sensors is an integer in which bit j stands for sensor number j."""

from collections.abc import Iterable


def set_of(sensors: Iterable[int]) -> int:
    mask = 0
    for sensor in sensors:
        mask |= 1 << sensor
    return mask


def members(mask: int) -> list[int]:
    """Return the sensors of a set in rising order.

    >>> members(0b1010)
    [1, 3]
    """
    found = []
    while mask:
        lowest = mask & -mask
        found.append(lowest.bit_length() - 1)
        mask ^= lowest
    return found
