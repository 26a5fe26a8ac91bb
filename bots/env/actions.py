"""What an action means in the world's orders. Like an observation, it follows from the View."""

from typing import Any

import numpy as np

from fogline.base.errors import InputError
from fogline.base.kernel import kernel, leaf
from fogline.game.geometry import norm

HEADING_STEP = 32  # between two of the eight directions
_SLACK = 0.1  # of the band from min_range to max_range, left at the end that is approached


def checked_actions(actions: Any, shape: tuple[int, ...], choices: int) -> np.ndarray:
    chosen = np.asarray(actions)
    if chosen.shape != shape:
        raise InputError(f"the actions have the shape {chosen.shape}, but must have {shape}")
    whole = chosen.dtype.kind in "iu"
    if chosen.size and not (whole and chosen.min() >= 0 and chosen.max() < choices):
        raise InputError(f"an action must be a whole number from 0 to {choices - 1}")
    return np.ascontiguousarray(chosen, np.int64)


@leaf
def firing_spot(
    x: float, y: float, kind: Any, target_x: float, target_y: float, target_radius: float
) -> tuple[bool, float, float]:
    """Whether an attacker must move to be in range, and to where."""
    distance = norm(target_x - x, target_y - y)
    reach, slack = distance - target_radius, _SLACK * (kind.max_range - kind.min_range)
    nearest = kind.min_range + slack if kind.min_range > 0.0 else 0.0
    wanted = min(max(reach, nearest), kind.max_range - slack)
    share = (reach - wanted) / distance
    moves = kind.speed > 0.0 and abs(reach - wanted) > 0.5 * slack
    return moves, x + (target_x - x) * share, y + (target_y - y) * share


@kernel
def firing_spots(
    attackers: np.ndarray, targets: np.ndarray, types: np.ndarray, spots: np.ndarray
) -> None:
    """`firing_spot` for pairs of a View's rows. It leaves the spots of those who need not move."""
    for k in range(len(attackers)):
        me, other = attackers[k], targets[k]
        moves, x, y = firing_spot(
            me.x, me.y, types[me.type], other.x, other.y, types[other.type].radius
        )
        if moves:
            spots[k, 0], spots[k, 1] = x, y
