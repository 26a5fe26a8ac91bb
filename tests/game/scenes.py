"""Short ways to set up and run small matches."""

import numpy as np

from fogline.game.briefing import Seat
from fogline.game.map import Map, Obstacle
from fogline.game.match import Match
from fogline.game.orders import Order
from fogline.game.rules import Rules, UnitType
from fogline.game.scenario import Placement, Scenario

BALL = UnitType("ball", 8.0, 60.0, 10.0, speed=4.0)
SMALL = UnitType("small", 4.0, 60.0, 10.0, speed=5.0)
BIG = UnitType("big", 16.0, 80.0, 10.0, speed=3.0)
GUN = UnitType("gun", 8.0, 120.0, 40.0, 4.0, (4.0, 4.0), 0.0, 60.0, cooldown=4)
MORTAR = UnitType("mortar", 8.0, 260.0, 40.0, 2.0, (4.0, 4.0), 80.0, 200.0, cooldown=10)
POST = UnitType("post", 10.0, 60.0, 100.0)
TYPES = (BALL, SMALL, BIG, GUN, MORTAR, POST)


def wall(ax, ay, bx, by, radius=10.0):
    return Obstacle((float(ax), float(ay)), (float(bx), float(by)), radius)


def block(x, y, columns, rows, kind="ball", player=1, pitch=20):
    return [
        (player, kind, x + pitch * column, y + pitch * row)
        for row in range(rows)
        for column in range(columns)
    ]


def scene(units, obstacles=(), size=(800, 600), rules=None, points=(), teams=None, seed=0):
    """`units` are (player, type, x, y); a unit's uid is its place in the list."""
    placed = tuple(Placement(p, kind, (float(x), float(y))) for p, kind, x, y in units)
    seats = tuple(Seat(p, (teams or {}).get(p, p)) for p in sorted({u.player for u in placed}))
    map = Map((float(size[0]), float(size[1])), tuple(obstacles), points=tuple(points))
    return Scenario(rules or Rules("test", TYPES), map, seats, placed, seed=seed)


def quiet(*arguments, **options):
    """A match as `simulate` runs it."""
    return Match(scene(*arguments, **options), endless=True, idle_fire=False)


def unit(match, uid):
    units = match.world.units
    found = units[(units["uid"] == uid) & units["alive"]]
    return found[0] if len(found) else None


def places(match, uids=None):
    units = match.world.units
    units = np.sort(units[units["alive"]], order="uid")
    if uids is not None:
        units = units[np.isin(units["uid"], list(uids))]
    return np.column_stack([units["x"], units["y"]])


def order(match, kind, uids, target=None, **arguments):
    """Gives an order by uid, as the units' owner would."""
    uids = [uids] if isinstance(uids, int) else list(uids)
    player = int(unit(match, uids[0])["player"])
    ids = dict(zip(match.truth().rows["id"].tolist(), match.ids_for(player).tolist(), strict=True))
    target = None if target is None else ids[target]
    match.give(player, Order(kind, [ids[uid] for uid in uids], target=target, **arguments))


def run(match, ticks):
    for _ in range(ticks):
        match.step()
    return match


def run_to_rest(match, most):
    """The tick by which no position has changed for 20 ticks, or None if that is past `most`."""
    still = 0
    while match.tick < most:
        before = match.world.units[["x", "y"]].copy()
        match.step()
        still = still + 1 if np.array_equal(before, match.world.units[["x", "y"]]) else 0
        if still == 20:
            return match.tick
    return None
