"""One player's pilot: its state between ticks, and the order of its work within one."""

import numpy as np

from fogline.game.briefing import Briefing
from fogline.game.commands import COMMAND, refusals_in
from fogline.game.dice import dice_key
from fogline.game.limits import MAX_QUEUE
from fogline.game.orders import Kind, Order, Refusal
from fogline.game.pilot.intents import (
    file_intents,
    line_up,
    list_plans,
    note_replications,
    release_units,
)
from fogline.game.pilot.issue import MOST_A_UNIT, issue
from fogline.game.pilot.mind import BODY, INTENT, MIND, NO_TRIP
from fogline.game.pilot.steering import avoid
from fogline.game.pilot.tactics import decide
from fogline.game.pilot.travel import walk
from fogline.game.routes import Routes
from fogline.game.view import PLAN, View

_NO_COMMANDS = np.zeros(0, COMMAND)
_NO_PLANS = np.zeros(0, PLAN)


class Pilot:
    """With `idle_fire`, units fire at will from the start; else from their first pilot order."""

    def __init__(self, briefing: Briefing, routes: Routes, seed: int, idle_fire: bool) -> None:
        self.briefing, self.routes, self.idle_fire = briefing, routes, idle_fire
        self.minds = np.zeros(0, MIND)  # by id
        self.queues = np.zeros((0, MAX_QUEUE + 1), INTENT)
        self.engaged = idle_fire and bool(briefing.rules.table["armed"].any())  # else it sleeps
        self._key = dice_key(seed)
        self._plan_count = 0

    def accept(self, order: Order, commands: np.ndarray, view: View) -> None:
        """Takes a pilot order, as checked commands. It may set their `refusal`."""
        self.engaged = True
        self._make_room(view)
        fit = np.flatnonzero(commands["refusal"] == 0)
        if order.to is not None and order.line_to is not None and len(fit):
            places = line_up(view.units[commands["row"][fit]], order.to, order.line_to)
            commands["x"][fit], commands["y"][fit] = places.T
        shared_goal = order.to is not None and order.to.ndim == 1 and order.line_to is None
        state = (view.rows, self.briefing.rules.table, self.minds, self.queues)
        file_intents(commands, order.queue, order.repeat, shared_goal, *state)

    def release(self, commands: np.ndarray, view: View) -> None:
        """Lets go of the units that have just obeyed a world order."""
        if self.engaged:
            self._make_room(view)
            release_units(commands, self.minds, self.queues, view.tick)

    def steer(self, view: View) -> np.ndarray:
        """This tick's world orders, as `COMMAND` records. Show them to `hear` once obeyed."""
        if not self.engaged or not len(view.rows):
            return _NO_COMMANDS
        self._make_room(view)
        briefing, minds, queues = self.briefing, self.minds, self.queues
        rows, types, tick = view.rows, briefing.rules.table, view.tick
        bodies = np.zeros(len(rows), BODY)
        seat = (briefing.team_of, briefing.player, self.idle_fire)
        if decide(bodies, rows, view.died, types, *seat, minds, queues, tick):
            self.find_steps(bodies, rows, tick)
        commands = np.empty(MOST_A_UNIT * len(rows), COMMAND)
        count = issue(commands, bodies, rows, types, minds, queues, view.own_funds, self._key, tick)
        return commands[:count]

    def find_steps(self, bodies: np.ndarray, rows: np.ndarray, tick: int) -> None:
        """Gives the movers among `bodies` steps that lead around terrain and each other."""
        routes, shared = self.routes, self.routes.shared
        with shared.lock:
            terrain = (routes.gauge_of, shared.atlas, routes.ground, shared.crowded)
            walk(bodies, rows, self.minds, *terrain, next(shared.crowds), self._key, tick)
        avoid(bodies, rows, self.minds, routes.ground)

    def hear(self, commands: np.ndarray) -> list[Refusal]:
        """Learns which replications began, and passes on the refusals that waiting cannot mend."""
        if commands["kind"][-1] != Kind.REPLICATE.value:  # they come last
            return []
        note_replications(commands, self.minds, self.queues)
        return refusals_in(commands, Kind.REPLICATE)

    def plans(self, rows: np.ndarray) -> np.ndarray:
        """The `PLAN` records of the player's units among `rows`."""
        while self.engaged:
            plans = np.zeros(self._plan_count, PLAN)
            self._plan_count = list_plans(rows, self.minds, self.queues, plans)
            if self._plan_count <= len(plans):
                return plans[: self._plan_count]
        return _NO_PLANS

    def paths(self, view: View) -> dict[int, np.ndarray]:
        """By id, the corners of the way ahead of each travelling unit."""
        paths = {}
        for unit in view.own[view.own.id < len(self.minds)]:
            mind = self.minds[unit.id]
            if mind["trip"] != NO_TRIP and mind["way_x"] >= 0:
                way, goal = (mind["way_x"], mind["way_y"]), (mind["goal_x"], mind["goal_y"])
                rest = [way] if mind["direct"] else self.routes.path(way, goal, float(unit.radius))
                paths[int(unit.id)] = np.vstack([unit.position, rest])
        return paths

    def _make_room(self, view: View) -> None:
        """Ids only grow. A dead unit's id was in an earlier View, but the pilot may have slept."""
        last = int(view.rows["id"][-1]) if len(view.rows) else 0
        needed = 1 + (max(last, view.died[-1]) if len(view.died) else last)
        if needed > (known := len(self.minds)):
            self.resize(max(needed, known + known // 2))

    def resize(self, size: int) -> None:
        minds, queues = np.zeros(size, MIND), np.zeros((size, MAX_QUEUE + 1), INTENT)
        busy = np.flatnonzero(self.minds["count"])
        minds[: len(self.minds)], queues[busy] = self.minds, self.queues[busy]
        self.minds, self.queues = minds, queues
