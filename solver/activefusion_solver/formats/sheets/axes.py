"""What coordinates mean: which headings are axes, and how long a unit of each is."""

import math
from collections.abc import Sequence

import numpy as np

from activefusion_solver.formats.sheets.headings import bare_heading
from activefusion_solver.model.tables import Array

LONGITUDE = ("lon", "long", "lng", "longitude")
LATITUDE = ("lat", "latitude")
AXIS_PAIRS = (
    (("x", "x coordinate", "x coord"), ("y", "y coordinate", "y coord")),
    (LONGITUDE, LATITUDE),
    (("easting",), ("northing",)),
)
"""The headings of the axes that run east and north. The first pair that a sheet has is used."""

_METRES_IN_A_DEGREE = 111_195


def unit_lengths(axes: Sequence[str], points: Array) -> Array:
    """Return the length of a unit of each axis. Beside degrees, a height is taken as metres."""
    lengths, names = np.ones(len(axes)), [*map(bare_heading, axes), ""]
    if names[0] in LONGITUDE and names[1] in LATITUDE and np.abs(points[1]).max() <= 90:
        middle = math.radians((points[1].min() + points[1].max()) / 2)
        lengths[:2] = max(math.cos(middle), 0.01) * _METRES_IN_A_DEGREE, _METRES_IN_A_DEGREE
    return lengths
