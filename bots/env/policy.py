"""Policies in real matches: the bot that wraps one, and the policy that all others must beat."""

import numpy as np

from fogline.bots.bot import Bot
from fogline.bots.builtin.nearest import search
from fogline.bots.env.senses import ATTACK, MOVE, OWN, Senses
from fogline.bots.env.squad import Squad
from fogline.game.view import View

_FRONT = OWN.index("front_dx")


class PolicyBot(Bot):
    """Define `policy`. It steers each armed unit that has an enemy within its horizon.

    The pilot takes the other units to the enemy, round whatever is in the way.
    """

    senses = Senses()

    def policy(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        """From (n, senses.size) and (n, senses.actions), an action for each of n agents."""
        raise NotImplementedError(f"{type(self).__name__} must define policy")

    def on_start(self) -> None:
        """Compiles the kernel now, while the bot has time to spare."""
        Squad(self.view, np.zeros(0, int), self.senses)

    def on_tick(self, view: View) -> None:
        if view.tick % self.senses.ticks:
            return
        army = view.own[view.own.armed]
        squad = Squad(view, army.id, self.senses)
        engaged = squad.masks[:, ATTACK] > 0
        if engaged.any():
            actions = np.zeros(len(army), int)
            actions[engaged] = self.policy(squad.observations[engaged], squad.masks[engaged])
            for order in squad.orders(actions):
                self.give(order)
        search(self, army[~engaged])


def nearest_policy(observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """Attack the nearest enemy, or with none near, walk to the front. It takes any batch shape."""
    angle = np.arctan2(observations[..., _FRONT + 1], observations[..., _FRONT])
    direction = np.rint(angle * (4 / np.pi)).astype(np.int64) % 8
    return np.where(masks[..., ATTACK], ATTACK, MOVE + direction)
