"""The rules of a game as immutable data: unit types, economy and victory."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fogline.base.errors import match_name

SHAPES = ("circle", "triangle", "square", "diamond", "hexagon", "star")

TYPE = np.dtype(
    [
        ("radius", "f8"),
        ("sight", "f8"),
        ("hp", "f8"),
        ("speed", "f8"),
        ("damage_low", "f8"),
        ("damage_high", "f8"),
        ("min_range", "f8"),
        ("max_range", "f8"),
        ("falloff", "f8"),
        ("cooldown", "i8"),
        ("cost", "i8"),
        ("replicate_ticks", "i8"),
        ("vital", "?"),
        ("armed", "?"),
    ],
    align=True,
)


@dataclass(frozen=True)
class UnitType:
    """The part of the paper's feature vector that never changes, and what a unit costs."""

    name: str
    radius: float
    sight: float
    hp: float
    speed: float = 0.0  # per tick; 0 makes a building
    damage: tuple[float, float] = (0.0, 0.0)  # a uniform roll between the two
    min_range: float = 0.0
    max_range: float = 0.0
    cooldown: int = 1  # ticks from one shot to the next
    falloff: float = 0.0  # a shot deals roll * (1 - falloff * reach / max_range)
    cost: int = 0
    replicate_ticks: int | None = None  # to make one of these; None for the rules' own
    makes: tuple[str, ...] | None = None  # what it replicates, the default first; None for itself
    vital: bool = False  # a player who loses the last of these is out
    shape: str = "circle"
    description: str = ""

    @property
    def armed(self) -> bool:
        return self.damage[1] > 0

    @property
    def building(self) -> bool:
        return self.speed == 0

    @property
    def children(self) -> tuple[str, ...]:
        """The types that it can replicate; an order that names none means the first."""
        return (self.name,) if self.makes is None else self.makes


@dataclass(frozen=True)
class Rules:
    """One game's numbers. All of it is public to every player."""

    name: str
    types: tuple[UnitType, ...]
    start_units: tuple[tuple[str, int], ...] = ()  # how many of which type a player starts with
    unit_cap: int = 200  # for each player, counting children on the way
    replicate_ticks: int = 100
    replicate_near: float = 0.0  # reach to a vital unit, unless on an owned point; 0 for anywhere
    start_funds: int = 0
    income: int = 0  # each second
    point_income: int = 0  # each second, for each point that the player's team owns
    capture_ticks: int = 0  # 0 leaves the map's points out of the game
    score_to_win: int = 0  # the team with most points scores 1 a second; 0 for no such win
    time_limit: int = 0  # in ticks; 0 for none

    def index(self, name: str) -> int:
        """The number that stands for a type in a View's `type` column."""
        if name not in self._indices:
            name = match_name(name, self._indices, "type")
        return self._indices[name]

    def type(self, name: str) -> UnitType:
        return self.types[self.index(name)]

    def ticks_to_make(self, child: UnitType) -> int:
        return child.replicate_ticks or self.replicate_ticks

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {kind.name: index for index, kind in enumerate(self.types)}

    @cached_property
    def table(self) -> np.ndarray:
        """The types as `TYPE` records, for kernels and vectorised look-ups. Do not change it."""
        table = np.zeros(len(self.types), TYPE)
        for row, kind in zip(table, self.types, strict=True):
            row["damage_low"], row["damage_high"] = kind.damage
            row["replicate_ticks"] = self.ticks_to_make(kind)
            for name in set(TYPE.names or ()) - {"damage_low", "damage_high", "replicate_ticks"}:
                row[name] = getattr(kind, name)
        return table

    @cached_property
    def can_make(self) -> np.ndarray:
        """`can_make[parent, child]`, by type number."""
        table = np.zeros((len(self.types), len(self.types)), bool)
        for row, kind in zip(table, self.types, strict=True):
            row[[self.index(child) for child in kind.children]] = True
        return table

    @cached_property
    def default_child(self) -> np.ndarray:
        """What each type replicates when an order names nothing; -1 where it makes nothing."""
        return np.array([self.index(t.children[0]) if t.children else -1 for t in self.types])
