"""The baseline of unit control, and how such a bot finds a fight."""

import numpy as np

from fogline.bots.bot import Bot
from fogline.game.view import Units, View

_THINK_TICKS = 4


class Nearest(Bot):
    """Each unit attacks the nearest enemy. It never replicates."""

    def on_tick(self, view: View) -> None:
        if view.tick % _THINK_TICKS:
            return
        army = view.own[view.own.armed]
        if len(view.enemies):
            self.attack(army, self.nearest(army, view.enemies))
        else:
            search(self, army)


def search(bot: Bot, units: Units) -> None:
    """Sends units with no pilot order to the enemy: seen, else at its start, else anywhere."""
    view = bot.view
    units = units[(units.speed > 0) & (view.order_of(units) == 0)]
    if not len(units):
        return
    if len(view.enemies):
        bot.attack(units, bot.nearest(units, view.enemies))
        return
    starts = bot.enemy_starts
    unwatched = starts[(bot.distances(starts, view.team) > view.team.sight).all(axis=1)]
    if len(unwatched):
        bot.assault(units, unwatched[0])
    else:
        bot.assault(units, bot.rng.random(2) * np.array(bot.map.size))
