"""All that a match starts from: rules, map, seats, units, a script and the secret seed."""

from dataclasses import dataclass

from fogline.game.briefing import Briefing, Seat
from fogline.game.map import Map, Position
from fogline.game.orders import Kind
from fogline.game.rules import Rules


@dataclass(frozen=True)
class Placement:
    """A unit at the start."""

    player: int
    type: str
    at: Position
    name: str | None = None
    hp: float | None = None  # None for its type's full hit points


@dataclass(frozen=True)
class Cue:
    """A scripted order. It is given on seeing `tick`, so it shows in the next."""

    tick: int
    units: tuple[str, ...]
    kind: Kind
    to: Position | None = None
    target: str | None = None
    heading: int | None = None
    type: str | None = None
    line_to: Position | None = None
    queue: bool = False
    repeat: bool = False


@dataclass(frozen=True)
class Scenario:
    """Read one with `scenario_file.load_scenario`, or make one with `deploy.standard_scenario`."""

    rules: Rules
    map: Map
    seats: tuple[Seat, ...]  # by player
    units: tuple[Placement, ...]
    script: tuple[Cue, ...] = ()
    seed: int = 0

    def briefing(self, player: int) -> Briefing:
        """The public part, for one player, or with 0 for someone who is shown the truth."""
        return Briefing(self.rules, self.map, self.seats, player)
