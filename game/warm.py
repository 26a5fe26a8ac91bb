"""Compiles, or loads from the cache, every kernel that a match needs, so that no tick stalls."""

from collections.abc import Callable
from dataclasses import replace

from fogline.game.briefing import free_for_all
from fogline.game.map import Map, Obstacle, Point
from fogline.game.orders import Kind, Order
from fogline.game.rules import Rules, UnitType
from fogline.game.scenario import Placement, Scenario

_UNIT = UnitType("unit", 8.0, 200.0, 1.0, speed=4.0, damage=(1.0, 1.0), max_range=200.0)
_RULES = Rules("warm", (_UNIT,), replicate_ticks=1, capture_ticks=1)
_MAP = Map(
    (200.0, 100.0),
    (Obstacle((100.0, 40.0), (100.0, 60.0), 5.0),),
    points=(Point("A", (20.0, 20.0)),),
)
_UNITS = tuple(
    Placement(player, "unit", (x, 50.0)) for player, x in ((1, 20.0), (1, 60.0), (2, 180.0))
)


def warm_up(progress: Callable[[float], None] = lambda done: None) -> None:
    """Plays a few ticks of a tiny match. `progress` is told the share done, from 0 to 1."""
    progress(0.0)
    from fogline.game.deploy import check_placements
    from fogline.game.match import Match

    scenario = Scenario(_RULES, _MAP, free_for_all("", ""), _UNITS)
    check_placements(scenario)
    progress(0.1)
    match = Match(scenario, endless=True, idle_fire=False)
    progress(0.2)
    match.step()
    progress(0.35)
    match.give(1, Order(Kind.REPLICATE, 0))
    match.resign(2)
    match.step()
    progress(0.5)
    match = Match(replace(scenario, seed=1))
    match.give(1, Order(Kind.STOP, 0))
    match.give(1, Order(Kind.REPLICATE, 1, queue=True))
    match.step()
    progress(0.7)
    match.give(1, Order(Kind.GO, 0, to=(180.0, 20.0)))
    match.step()
    progress(0.95)
    match.pilots[1].routes.path((20.0, 50.0), (180.0, 50.0), _UNIT.radius)
    progress(1.0)
