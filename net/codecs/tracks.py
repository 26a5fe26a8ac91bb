"""The entropy codec's model of motion: the paper's partial client-side simulation.

Both ends fit a straight line to each unit's run, and only the surprises are sent. The arithmetic
is in whole numbers, so that a client in any language finds the same predictions. Positions are in
quarters, and a name with "fine" in it is in 256ths of a quarter.
"""

import math

import numpy as np

from fogline.base.kernel import leaf
from fogline.net.codecs.fields import UNITS
from fogline.net.codecs.range_coder import code_bit, code_number

TYPE, MOVING, X, Y = (UNITS.names.index(name) for name in ("type", "moving", "x", "y"))

# A track: the fitted line's offset from the position sent and its velocity, both fine; the steps
# in this run; and the last two gaits.
OFFSET_X, OFFSET_Y, VELOCITY_X, VELOCITY_Y, AGE, GAITS = range(6)
TRACK_LINES = 6

# A gait is the way in which one step is told.
STILL = 0
ONWARD = 1  # along the fitted line
SHORT = 2  # along it, but not a whole step: a collision or an arrival
STRIDE = 3  # a new direction at full speed
FREE = 4

_MAX_AGE = 30
# A least-squares fit to the n + 1 positions of a run, kept up one step at a time; out of 256.
_OFFSET_GAINS = np.array([512 * (2 * n + 1) // ((n + 1) * (n + 2)) for n in range(_MAX_AGE + 1)])
_VELOCITY_GAINS = np.array([1536 // ((n + 1) * (n + 2)) for n in range(_MAX_AGE + 1)])
_AGE_GROUPS = np.array([0, 0, 1, 2, 3, 3] + [4] * 4 + [5] * (_MAX_AGE - 9))

# This model's contexts, which come first in the coder.
_MOVING, _GAIT, _ONWARD, _SHORT, _STRIDE, _FREE, CONTEXTS = 0, 2, 18, 42, 54, 59, 75


@leaf
def code_steps(
    coder: np.ndarray, data: np.ndarray, old: np.ndarray, new: np.ndarray, source: np.ndarray,
    tracks: np.ndarray, strides: np.ndarray,
) -> None:  # fmt: skip
    """`moving`, `x` and `y` of each unit that stayed, whose column in `old` is its `source`."""
    for unit in range(len(source)):
        before = source[unit]
        if before < 0:
            continue
        track = tracks[unit]
        gaits, was_moving = track[GAITS] & 63, old[MOVING, before] & 1
        moving = code_bit(coder, data, _MOVING + was_moving, gaits, new[MOVING, unit] & 1)
        dx, dy = new[X, unit] - old[X, before], new[Y, unit] - old[Y, before]
        context = _GAIT + 8 * was_moving + 4 * moving
        gait = np.int64(STILL)
        if code_bit(coder, data, context, gaits, np.int64((dx | dy) != 0)):
            stride = strides[new[TYPE, unit] & 255]
            chosen = _choose_gait(track, dx, dy, stride, was_moving, moving)
            gait += 1
            while gait < FREE and code_bit(
                coder, data, context + gait, gaits, np.int64(chosen > gait)
            ):
                gait += 1
            dx, dy = _code_step(coder, data, track, gait, dx, dy, stride)
        else:
            dx = dy = 0
        _follow(track, gait, dx, dy)
        new[MOVING, unit], new[X, unit], new[Y, unit] = (
            moving,
            old[X, before] + dx,
            old[Y, before] + dy,
        )


@leaf
def _choose_gait(
    track: np.ndarray, dx: int, dy: int, stride: int, was_moving: int, moving: int
) -> int:
    """The writer's free choice: any gait but STILL can tell any step."""
    vx, vy = track[VELOCITY_X], track[VELOCITY_Y]
    miss = max(abs(256 * dx - track[OFFSET_X] - vx), abs(256 * dy - track[OFFSET_Y] - vy))
    if track[AGE] > 0:
        if was_moving and not moving:
            return SHORT
        if miss < 640:
            return ONWARD
    if abs(16.0 * math.sqrt(dx * dx + dy * dy) - stride) < (24 if moving else 12):
        return STRIDE
    return FREE


@leaf
def _code_step(
    coder: np.ndarray, data: np.ndarray, track: np.ndarray, gait: int, dx: int, dy: int, stride: int
) -> tuple[int, int]:
    """A step as two numbers: one axis, and then the other, which the first helps to predict."""
    swap = np.int64(0)  # 1 where y goes first
    if gait == SHORT:
        swap = np.int64(abs(track[VELOCITY_Y]) > abs(track[VELOCITY_X]))
    elif gait == STRIDE:
        swap = code_bit(coder, data, np.int64(_STRIDE), np.int64(0), np.int64(abs(dx) > abs(dy)))
    first = second = np.int64(0)
    for turn in range(2):
        axis = turn ^ swap
        value = dy if axis else dx
        offset, velocity = track[OFFSET_X + axis], track[VELOCITY_X + axis]
        fine, sign, group = 0, 1, _FREE
        if gait == ONWARD:
            fine, group = offset + velocity, _ONWARD + 4 * _AGE_GROUPS[track[AGE]]
        elif gait == SHORT and turn == 0:
            sign, group = -1 if velocity < 0 else 1, _SHORT + min(abs(velocity) >> 9, 7)
        elif gait == SHORT:
            along = 256 * first - track[OFFSET_X + swap]
            fine, group = offset + along * velocity // (track[VELOCITY_X + swap] | 1), _SHORT + 8
        elif gait == STRIDE and turn == 1:
            fine = 16 * np.int64(math.sqrt(max(stride * stride - 256 * first * first, 0)))
            back = code_bit(coder, data, np.int64(_STRIDE), np.int64(1), np.int64(value < 0))
            fine, group = -fine if back else fine, _STRIDE + 1
        elif turn == 1:
            group = _FREE + 2 + min(abs(first), 13)
        elif gait == STRIDE:
            group = _FREE + 1
        guess = (fine + 128) >> 8
        if gait == ONWARD or (turn == 1 and gait != FREE):
            lean = fine - 256 * guess  # how near the prediction is to rounding the other way
            sign, group = -1 if lean < 0 else 1, group + min(abs(lean) >> 5, 3)
        value = guess + sign * code_number(coder, data, group, sign * (value - guess))
        first, second = (first, value) if turn else (value, second)
    return (second, first) if swap else (first, second)


@leaf
def _follow(track: np.ndarray, gait: int, dx: int, dy: int) -> None:
    """Fits the line to one more step, or starts a new one."""
    track[GAITS] = (track[GAITS] << 3 | gait) & 63
    age = min(track[AGE] + 1, _MAX_AGE) if gait == ONWARD else np.int64(gait > SHORT)
    track[AGE] = age
    for axis in range(2):
        fine = 256 * (dy if axis else dx)
        offset, velocity = 0, fine
        if gait == ONWARD:
            miss = fine - track[OFFSET_X + axis] - track[VELOCITY_X + axis]
            offset = min(max((miss * _OFFSET_GAINS[age] >> 8) - miss, -128), 128)
            velocity = track[VELOCITY_X + axis] + ((miss * _VELOCITY_GAINS[age] + 128) >> 8)
        track[OFFSET_X + axis], track[VELOCITY_X + axis] = offset, velocity
