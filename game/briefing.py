"""What is public about a match: the seats and rules at its start, and the result at its end."""

from dataclasses import asdict, dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any

import numpy as np

from fogline.base.table import Table
from fogline.game.limits import MAX_PLAYERS, MAX_TICKS
from fogline.game.map import Map, Point
from fogline.game.map_file import map_from_data, map_to_data
from fogline.game.rules import Rules
from fogline.game.rules_file import rules_from_data, rules_to_data


@dataclass(frozen=True)
class Seat:
    """One player's place in a match. Players and teams count from 1 to 8."""

    player: int
    team: int
    name: str = ""

    @property
    def label(self) -> str:
        return self.name or f"Player {self.player}"


def free_for_all(*names: str) -> tuple[Seat, ...]:
    """A seat for each name, each its own team."""
    return tuple(Seat(player, player, name) for player, name in enumerate(names, 1))


def read_seats(table: Table, key: str) -> tuple[Seat, ...]:
    """The seats listed under `key`, by player. A seat with no team is a team of its own."""
    seats: dict[int, Seat] = {}
    for number, entry in enumerate(table.tables(key, ("player", "team", "name"), MAX_PLAYERS), 1):
        player = entry.integer("player", number, 1, MAX_PLAYERS)
        if player in seats:
            entry.fail("player", "is listed twice")
        team = entry.integer("team", player, 1, MAX_PLAYERS)
        seats[player] = Seat(player, team, entry.text("name", ""))
    return tuple(seats[player] for player in sorted(seats))


@dataclass(frozen=True)
class Briefing:
    """What one player is told before the first tick. It holds no seed and no unit."""

    rules: Rules
    map: Map
    seats: tuple[Seat, ...]  # by player
    player: int  # 0 for someone who is shown the truth

    @cached_property
    def players(self) -> tuple[int, ...]:
        return tuple(seat.player for seat in self.seats)

    @cached_property
    def team_of(self) -> np.ndarray:
        """Indexed by player; 0 where there is no such seat."""
        teams = np.zeros(MAX_PLAYERS + 1, np.uint8)
        teams[list(self.players)] = [seat.team for seat in self.seats]
        return teams

    @cached_property
    def team(self) -> int:
        return int(self.team_of[self.player])

    @property
    def points(self) -> tuple[Point, ...]:
        """The capture points in play: none, under rules without capture."""
        return self.map.points if self.rules.capture_ticks else ()

    def to_data(self) -> dict[str, Any]:
        return {
            "player": self.player,
            "seats": [asdict(seat) for seat in self.seats],
            "rules": rules_to_data(self.rules),
            "map": map_to_data(self.map),
        }

    @classmethod
    def from_data(cls, data: object, source: str = "briefing") -> "Briefing":
        table = Table(data, source, ("player", "seats", "rules", "map"))
        briefing = cls(
            rules_from_data(table.raw("rules"), source),
            map_from_data(table.raw("map"), source),
            read_seats(table, "seats"),
            table.integer("player", low=0, high=MAX_PLAYERS),
        )
        if briefing.player not in (0, *briefing.players):
            table.fail("player", "has no seat")
        return briefing


class Ending(StrEnum):
    """How a match ended."""

    POINTS = "points"
    CORE = "core"
    ELIMINATION = "elimination"
    TIME = "time"
    RESIGN = "resign"
    FORFEIT = "forfeit"


@dataclass(frozen=True)
class Result:
    team: int | None  # the winning team; None for a draw
    winners: tuple[int, ...]  # its players
    reason: Ending
    ticks: int

    def to_data(self) -> dict[str, Any]:
        return {**asdict(self), "winners": list(self.winners), "reason": self.reason.value}

    @classmethod
    def from_data(cls, data: object, source: str = "result") -> "Result":
        table = Table(data, source, ("team", "winners", "reason", "ticks"))
        winners = table.raw("winners")
        players = range(1, MAX_PLAYERS + 1)
        if not isinstance(winners, list | tuple) or any(w not in players for w in winners):
            table.fail("winners", "must be a list of players")
        drawn = table.raw("team", None) is None
        return cls(
            None if drawn else table.integer("team", low=1, high=MAX_PLAYERS),
            tuple(int(winner) for winner in winners),
            Ending(table.choice("reason", [ending.value for ending in Ending], "reason")),
            table.integer("ticks", low=0, high=MAX_TICKS),
        )
