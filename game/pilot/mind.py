"""What the pilot keeps for each unit, and the queue of intentions that it holds."""

from typing import Any

import numpy as np

from fogline.base.kernel import leaf
from fogline.game.limits import MAX_QUEUE

# Indexed by the viewer's id. Enemies have only the first group of fields.
MIND = np.dtype(
    [
        ("x", "f8"),  # where it was last seen
        ("y", "f8"),
        ("radius", "f8"),
        ("seen_at", "i4"),  # that tick + 1; 0 before, and -1 once it has been seen to die
        ("row", "i4"),  # in the View of that tick
        (
            "standing",
            "i4",
        ),  # for how many ticks it had been in the way, as the pilot cannot move it
        ("count", "i4"),  # of its intentions
        ("ordered_at", "i4"),  # the tick + 1 in which a world order last bypassed the pilot
        ("waiting", "i4"),  # ticks for which it has waited to replicate
        ("rally_x", "f8"),
        ("rally_y", "f8"),
        ("asked_x", "f8"),  # the trip: where it was told to go
        ("asked_y", "f8"),
        ("goal_x", "f8"),  # the nearest spot to that which it can reach
        ("goal_y", "f8"),
        ("way_x", "f8"),  # where it is walking straight to
        ("way_y", "f8"),
        ("lag", "f8"),  # how far it is behind its best progress
        ("spread", "f8"),  # how near to the goal its group must come
        ("group", "i4"),
        ("anchor", "i4"),  # the goal's cell in the atlas, once that is needed
        ("replan", "i4"),  # ticks until it looks at the way ahead again
        ("stall", "i4"),  # ticks since it made progress
        ("detour", "i4"),  # ticks for which it still plans around standing units
        ("backoff", "i4"),  # ticks for which it still gives way
        ("calm", "i4"),  # ticks for which it chases nothing
        ("trip", "u1"),  # what the trip is for, or NO_TRIP
        ("direct", "?"),  # the waypoint is the goal
        ("blocked", "?"),  # by a unit that will not give way
        ("behind", "?"),  # a unit at rest
        ("retreating", "?"),  # out of its own minimum range
        ("rallies", "?"),
        ("awake", "?"),  # it has had a pilot order
        ("manual", "?"),  # it is carrying out world orders that bypassed the pilot
    ],
    align=True,
)

INTENT = np.dtype(
    [
        ("x", "f8"),
        ("y", "f8"),
        ("spread", "f8"),  # how near counts as there. For `attack`, a leash from (x, y), or 0
        ("target", "i4"),
        ("type", "i2"),
        ("kind", "u1"),
        ("repeat", "?"),  # it goes to the back of the queue when done
    ],
    align=True,
)

NO_TRIP, TRAVEL, CHASE, SEARCH = 0, 1, 2, 3

# One row of the View, for one tick's steering.
BODY = np.dtype(
    [
        ("x", "f8"),
        ("y", "f8"),
        ("dx", "f8"),  # the step that it wants, and then the one that it takes
        ("dy", "f8"),
        ("radius", "f8"),
        ("speed", "f8"),
        ("offset_x", "f8"),  # its place in its group, from their goal
        ("offset_y", "f8"),
        ("ahead", "f8"),  # the gap to the nearest unit that it must walk around
        ("turn", "f8"),  # the sine of its turn to the right for that
        ("aim", "i4"),  # a row
        ("attacker", "i4"),  # the row of an enemy that has just shot it
        ("role", "u1"),
        ("enemy", "?"),
        ("led", "?"),  # the pilot commands it in this tick
    ],
    align=True,
)

FIXED, YIELDING, MOVER = 0, 1, 2


@leaf
def append(mind: Any, queue: np.ndarray, kind: int, x: float, y: float, spread: float) -> int:
    """Adds an intention, and gives its place. The caller has checked that there is room."""
    intent = queue[mind.count]
    intent.kind, intent.x, intent.y, intent.spread = kind, x, y, spread
    intent.target, intent.type, intent.repeat = -1, -1, False
    mind.count += 1
    mind.awake, mind.manual = True, False
    return mind.count - 1


@leaf
def finish(mind: Any, queue: np.ndarray) -> None:
    """Ends the present intention. A queue has one spare place, for turning it."""
    queue[MAX_QUEUE] = queue[0]
    for k in range(1, mind.count):
        queue[k - 1] = queue[k]
    if queue[MAX_QUEUE].repeat:
        queue[mind.count - 1] = queue[MAX_QUEUE]
    else:
        mind.count -= 1
    mind.trip, mind.waiting = NO_TRIP, 0


@leaf
def clear(mind: Any) -> None:
    mind.group = 0
    mind.count, mind.trip, mind.waiting, mind.calm, mind.retreating = 0, NO_TRIP, 0, 0, False
