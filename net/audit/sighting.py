"""Says which of a team's eyes comes nearest to seeing a unit, and by what margin."""

from dataclasses import dataclass

import numpy as np

from fogline.game.match import Match


@dataclass(frozen=True)
class Sighting:
    eye: int  # a uid
    reach: float  # from its centre to the unit's edge
    sight: float
    watchers: int  # how many of the team's eyes see the unit

    @property
    def shortfall(self) -> float:
        """How much farther the eye would have to see. If it sees the unit, 0 or less."""
        return self.reach - self.sight


def exact_unit(match: Match, uid: int) -> np.void | None:
    """A living unit's `UNIT` record."""
    units = match.world.units
    slots = np.flatnonzero(units["alive"] & (units["uid"] == uid))
    return units[slots[0]] if len(slots) else None


def unit_label(match: Match, uid: int) -> str:
    """Its name in the scenario, or else its type and the world's id."""
    placed, units = match.scenario.units, match.world.units
    if uid < len(placed) and placed[uid].name:
        return f"'{placed[uid].name}'"
    kinds = units["type"][(units["uid"] == uid) & (units["alive"] | units["died"])]
    return f"{match.scenario.rules.types[kinds[0]].name if len(kinds) else 'unit'} #{uid}"


def sighting(match: Match, team: int, uid: int) -> Sighting | None:
    """None if the unit is dead, or if the team has no other unit."""
    units, types, unit = match.world.units, match.world.types, exact_unit(match, uid)
    eyes = units[units["alive"] & (units["team"] == team) & (units["uid"] != uid)]
    if unit is None or not len(eyes):
        return None
    squares = (eyes["x"] - unit["x"]) ** 2 + (eyes["y"] - unit["y"]) ** 2
    radius, sights = types["radius"][unit["type"]], types["sight"][eyes["type"]]
    reaches = np.sqrt(squares) - radius
    best = int(np.argmin(reaches - sights))
    watchers = int(np.count_nonzero(squares <= (sights + radius) ** 2))
    return Sighting(int(eyes["uid"][best]), float(reaches[best]), float(sights[best]), watchers)
