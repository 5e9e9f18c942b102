"""The one callback through which long work reports and learns that it should stop."""

from collections.abc import Callable
from dataclasses import dataclass

from activefusion_solver.schema import Result


@dataclass(frozen=True)
class Progress:
    """How far the work is, from 0 to 1, and its best answer so far if it has one."""

    fraction: float
    message: str = ""
    best: Result | None = None


Monitor = Callable[[Progress], bool | None]
"""Hears of progress about ten times a second, and returns True to stop the work."""
