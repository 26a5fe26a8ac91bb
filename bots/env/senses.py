"""The layout of an agent's observation, and the numbers of its actions."""

import math
from dataclasses import dataclass
from numbers import Integral, Real

import numpy as np

from fogline.base.errors import InputError, shown
from fogline.game.briefing import Briefing

LENGTH = 100.0  # observations give lengths in hundreds of units
SPEED = 10.0  # and speeds in tens of units a tick
BESIDE = 4  # of the allies that an agent observes, how many it walks round to attack
MAX_SLOTS = 256
MAX_STEP_TICKS = 1000

_ANY_UNIT = ("present", "dx", "dy", "reach", "health", "range", "speed", "moving")
OWN = (
    *("present", "x", "y", "health", "reload", "range", "min_range", "speed", "moving"),
    *("sees_enemy", "front_dx", "front_dy"),
)
ALLY = (*_ANY_UNIT, "reload")
ENEMY = (*_ANY_UNIT, "in_range", "is_target", "aims_at_me")

WAIT = 0  # carry on as before
STOP = 1
MOVE = 2  # the first of eight directions, clockwise from +x
ATTACK = 10  # the first of one for each enemy slot


@dataclass(frozen=True)
class Senses:
    """What an agent observes, and how often it acts. A policy plays with those it trained with."""

    allies: int = 5  # slots for the nearest of each
    enemies: int = 5
    horizon: float = 200.0  # units farther off than this, centre to centre, get no slot
    ticks: int = 4  # in one step

    def __post_init__(self) -> None:
        check_count("allies", self.allies, 0, MAX_SLOTS)
        check_count("enemies", self.enemies, 1, MAX_SLOTS)
        check_count("ticks", self.ticks, 1, MAX_STEP_TICKS)
        if not (isinstance(self.horizon, Real) and self.horizon > 0):
            raise InputError(f"horizon = {shown(self.horizon)}: must be a number above 0")

    @property
    def size(self) -> int:
        """The length of one observation."""
        return len(OWN) + self.allies * len(ALLY) + self.enemies * len(ENEMY)

    @property
    def actions(self) -> int:
        return ATTACK + self.enemies

    def split(self, observations: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """(..., size) as (..., OWN), (..., allies, ALLY) and (..., enemies, ENEMY)."""
        lead, middle = observations.shape[:-1], len(OWN) + self.allies * len(ALLY)
        return (
            observations[..., : len(OWN)],
            observations[..., len(OWN) : middle].reshape(*lead, self.allies, len(ALLY)),
            observations[..., middle:].reshape(*lead, self.enemies, len(ENEMY)),
        )

    def blank(self, *shape: int) -> tuple[np.ndarray, np.ndarray]:
        """Observations and masks as the dead have them: nothing seen, and only WAIT allowed."""
        masks = np.zeros((*shape, self.actions), np.int8)
        masks[..., WAIT] = 1
        return np.zeros((*shape, self.size), np.float32), masks

    def optics(self, briefing: Briefing) -> tuple[int, int, float, float, float]:
        """What the observation kernel needs of these senses and of the field."""
        width, height = map(float, briefing.map.size)
        horizon = min(float(self.horizon), math.hypot(width, height))
        return int(self.allies), int(self.enemies), horizon, width, height


def largest_value(briefing: Briefing) -> float:
    """No number in an observation lies farther from 0."""
    types = briefing.rules.table
    longest = max(math.hypot(*briefing.map.size), types["max_range"].max())
    return float(math.ceil(max(1.0, longest / LENGTH, types["speed"].max() / SPEED)))


def check_count(name: str, value: object, low: int, high: int) -> None:
    if not (isinstance(value, Integral) and low <= int(value) <= high):
        raise InputError(f"{name} = {shown(value)}: must be a whole number from {low} to {high:,}")
