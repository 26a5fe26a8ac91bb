"""The simplest opponent: it has no plan."""

import numpy as np

from fogline.bots.bot import Bot
from fogline.game.orders import Kind
from fogline.game.view import View

_PERIOD = 10


class Wander(Bot):
    """Roams at random, grows when it can, and attacks whatever it meets."""

    keeps_ghosts = False
    _due = 0

    def on_tick(self, view: View) -> None:
        if view.tick < self._due:
            return
        self._due = view.tick + _PERIOD
        free = view.own[~view.own.replicating]
        free = free[free.id != self._grow(view)]
        mobile = free[free.speed > 0]
        meets = np.zeros(len(mobile), bool)
        if len(view.enemies):
            prey = self.nearest(mobile, view.enemies)
            gap = np.hypot(mobile.x - prey.x, mobile.y - prey.y) - prey.radius
            meets = mobile.armed & (gap <= np.maximum(mobile.sight, mobile.max_range))
            fresh = meets & (view.order_of(mobile) != Kind.ATTACK.value)
            self.attack(mobile[fresh], prey[fresh])
        self.wander(mobile[~meets & (view.order_of(mobile) != Kind.WANDER.value)])

    def _grow(self, view: View) -> int:
        """Has one unit make a random type, and returns its id, or -1."""
        rules, own = self.rules, view.own
        if len(own) + own.replicating.sum() >= rules.unit_cap:
            return -1
        parents = own[~own.replicating & (own.vital | (rules.replicate_near == 0))]
        if not len(parents):
            return -1
        parent = parents[self.rng.integers(len(parents))]
        children = np.flatnonzero(rules.can_make[parent.type] & (rules.table["speed"] > 0))
        if not len(children) or view.own_funds < rules.table["cost"][children].max():
            return -1
        self.replicate(parent, rules.types[self.rng.choice(children)].name)
        return int(parent.id)
