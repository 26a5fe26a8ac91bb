"""Some of a player's units as agents in a real match: a View is observed, actions become orders."""

import numpy as np

from fogline.bots.env.actions import HEADING_STEP, checked_actions, firing_spots
from fogline.bots.env.observe import observe
from fogline.bots.env.senses import ATTACK, MOVE, STOP, WAIT, Senses
from fogline.game.orders import Kind, Order
from fogline.game.view import NOBODY, View


class Squad:
    """The units with these ids, in one View. An id that the View lacks is a dead agent."""

    def __init__(self, view: View, ids: np.ndarray, senses: Senses) -> None:
        self._view, self._ids, self._senses = view, ids, senses
        self._rows = view.units.find(ids)
        self.alive = self._rows != NOBODY
        self.observations, self.masks = senses.blank(len(ids))
        self._targets = np.full((len(ids), senses.enemies), NOBODY, np.int32)
        agents = np.full(len(view.rows), NOBODY, np.int32)
        agents[self._rows[self.alive]] = np.flatnonzero(self.alive)
        briefing = view.briefing
        observe(
            view.rows,
            briefing.team_of == briefing.team,
            agents,
            view.tick,
            briefing.rules.table,
            senses.optics(briefing),
            self.observations,
            self.masks,
            self._targets,
        )

    def orders(self, actions: np.ndarray) -> list[Order]:
        """The world's orders for one action each. An action that its mask forbids gives none."""
        view, ids = self._view, self._ids
        actions = checked_actions(actions, ids.shape, self._senses.actions)
        actions = np.where(self.masks[np.arange(len(ids)), actions], actions, WAIT)
        walking, attacking = (actions >= MOVE) & (actions < ATTACK), actions >= ATTACK
        targets = self._targets[attacking, actions[attacking] - ATTACK]
        spots = np.full((len(targets), 2), np.nan)
        pairs = view.rows.take(self._rows[attacking]), view.rows.take(view.units.find(targets))
        firing_spots(*pairs, view.briefing.rules.table, spots)
        closing = ~np.isnan(spots[:, 0])
        orders = [
            Order(Kind.STOP, ids[(actions == STOP) | attacking]),
            Order(Kind.HEAD, ids[walking], heading=(actions[walking] - MOVE) * HEADING_STEP),
            Order(Kind.MOVE, ids[attacking][closing], to=spots[closing]),
            Order(Kind.FIRE, ids[attacking], target=targets),
        ]
        return [order for order in orders if len(order.units)]
