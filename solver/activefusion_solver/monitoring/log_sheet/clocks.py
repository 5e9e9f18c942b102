"""Clocks that start again or jump: midnight, the new year, and daylight saving."""

from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from activefusion_solver.model.tables import Array
from activefusion_solver.monitoring.log_sheet.dates import moment_at
from activefusion_solver.monitoring.log_sheet.lengths import DAY, HOUR
from activefusion_solver.monitoring.log_sheet.times import Times

_ZONES_THAT_CHANGE = (
    *("Europe/London", "Europe/Berlin", "Europe/Helsinki", "America/New_York"),
    *("Australia/Sydney", "Pacific/Auckland"),
)
"""Between them, these change at the local times at which nearly all others do."""
_QUARTER_HOUR = HOUR / 4


def unwound(times: Times) -> Times | None:
    """Count on where times start again, as in 23:00, 00:00; None if the rows' order is unclear."""
    values = times.values
    if not times.cycles:
        return times
    for direction in (1, -1):
        ordered = values[::direction]
        falls = np.flatnonzero(np.diff(ordered) < 0)
        cycles = np.array(times.cycles)
        periods = cycles[np.searchsorted(cycles, ordered[falls]).clip(max=len(cycles) - 1)]
        # A fall is a new cycle only if that is the shorter way round.
        if (ordered[falls] - ordered[falls + 1] >= periods / 2).all():
            added = np.zeros(len(ordered))
            added[falls + 1] = periods
            return replace(times, values=(ordered + np.cumsum(added))[::direction])
    return None


def in_zone(times: Times, name: str, tags: NDArray[np.int32]) -> Times:
    """Give each row the offset of a zone. `tags` numbers the rows' tags, or is all 0."""
    zone = ZoneInfo(name)
    quarters, which = np.unique(times.values // _QUARTER_HOUR, return_inverse=True)
    moments = [moment_at(quarter * _QUARTER_HOUR) for quarter in quarters]
    first, second = (np.array([_ahead(m, zone, fold) for m in moments])[which] for fold in (0, 1))
    offsets, seen = first.copy(), set()
    # The clock shows one hour twice. It has gone back once a tag's rows stop moving on.
    direction = 1 if times.values[-1] >= times.values[0] else -1
    latest: dict[tuple[int, float], float] = {}
    for row in np.flatnonzero(first > second)[::direction]:
        key = (tags[row], times.values[row] // DAY)
        if key in seen or times.values[row] <= latest.get(key, -np.inf):
            seen.add(key)
            offsets[row] = second[row]
        latest[key] = times.values[row]
    given = offsets if times.offsets is None else times.offsets
    return replace(times, offsets=np.where(np.isfinite(given), given, offsets))


def _ahead(moment: datetime, zone: ZoneInfo, fold: int) -> float:
    ahead = zone.utcoffset(moment.replace(fold=fold))
    return ahead.total_seconds() if ahead else 0.0


def clock_change(values: Array, step: float) -> float | None:
    """Return a time at which the rows skip or repeat an hour just as some zone's clocks do."""
    distinct, rows = np.unique(values, return_counts=True)
    skipped = distinct[:-1][np.abs(np.diff(distinct) - step - HOUR) < step / 4] + step
    repeated = distinct[rows > np.quantile(rows, 0.5, method="lower")]
    for suspects, sign in ((skipped, 1), (repeated, -1)):
        at_night = suspects[suspects % DAY < 4 * HOUR]
        for seconds in np.unique(np.round(at_night / _QUARTER_HOUR)) * _QUARTER_HOUR:
            moment = moment_at(seconds)
            for zone in map(ZoneInfo, _ZONES_THAT_CHANGE):
                if sign * (_ahead(moment, zone, 1) - _ahead(moment, zone, 0)) > 0:
                    return float(seconds)
    return None
