"""Distances between many places at once."""

import numpy as np
from numpy.typing import ArrayLike

from fogline.base.errors import InputError, shown
from fogline.game.map import Point
from fogline.game.view import Units

Places = Units | Point | ArrayLike  # one place, or many

_BLOCK = 1_000_000  # distances held at a time


def positions(places: Places) -> np.ndarray:
    """Units, a capture point or plain numbers, as a (2,) or an (n, 2) array."""
    if isinstance(places, Units):
        return places.position
    if isinstance(places, list | tuple) and any(isinstance(p, Units | Point) for p in places):
        return np.vstack([positions(place) for place in places])
    try:
        array = np.asarray(places.at if isinstance(places, Point) else places, float)
    except (TypeError, ValueError):
        array = np.empty(())
    if array.size == 0:
        return array.reshape(0, 2)
    if array.ndim not in (1, 2) or array.shape[-1] != 2:
        raise InputError(f"{shown(places)} is not a place: give (x, y), a list of those, or units")
    return array


def distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """From each of n positions to each of m, as an (n, m) array."""
    dx = first[:, 0, None] - second[:, 0]
    dy = first[:, 1, None] - second[:, 1]
    return np.sqrt(dx * dx + dy * dy)


def nearest(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For each of the first positions, the row of the nearest among the second."""
    step = max(1, _BLOCK // max(1, len(second)))
    rows = np.empty(len(first), np.intp)
    for start in range(0, len(first), step):
        rows[start : start + step] = distances(first[start : start + step], second).argmin(axis=1)
    return rows
