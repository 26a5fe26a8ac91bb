"""The public ground of a match: its size, obstacles, starts and capture points."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

Position = tuple[float, float]

ROCK_EDGE = 2.0  # the radius of the capsules along a rock's outline
CAPSULE = np.dtype([(name, "f8") for name in ("ax", "ay", "bx", "by", "radius")], align=True)


@dataclass(frozen=True)
class Obstacle:
    """Every place within `radius` of a segment. It stops units, but not sight or shots."""

    start: Position
    end: Position
    radius: float


@dataclass(frozen=True)
class Point:
    """A capture point. A unit is on it while the unit's centre is within `radius`."""

    name: str
    at: Position
    radius: float = 60.0


@dataclass(frozen=True)
class Map:
    """x runs right and y runs down, from (0, 0) to `size`."""

    size: Position
    obstacles: tuple[Obstacle, ...] = ()
    rocks: tuple[tuple[Position, ...], ...] = ()  # closed outlines; one inside another is a hole
    starts: tuple[Position, ...] = ()  # player 1's first
    points: tuple[Point, ...] = ()
    name: str = "custom"
    description: str = ""

    @cached_property
    def capsules(self) -> np.ndarray:
        """All that blocks a unit, as `CAPSULE` records: the obstacles, then the rocks' edges."""
        rows = [(*o.start, *o.end, o.radius) for o in self.obstacles]
        for outline in self.rocks:
            ends = zip(outline, (*outline[1:], outline[0]), strict=True)
            rows += [(*a, *b, ROCK_EDGE) for a, b in ends]
        return np.array(rows, CAPSULE)

    def inside_rock(self, positions: np.ndarray) -> np.ndarray:
        """Which of `positions`, an (n, 2) array, lie in solid rock, by the even-odd rule."""
        inside = np.zeros(len(positions), bool)
        x, y = positions.T
        for ax, ay, bx, by, _ in self.capsules[len(self.obstacles) :].tolist():
            if ay != by:
                inside ^= ((ay > y) != (by > y)) & (x < ax + (y - ay) * (bx - ax) / (by - ay))
        return inside
