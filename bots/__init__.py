"""Write a bot: subclass `Bot`, and define `on_tick(self, view)`."""

from fogline.bots.bot import Bot
from fogline.bots.events import Events
from fogline.game.orders import Kind, Order, Reason, Refusal
from fogline.game.view import NOBODY, Units, View

__all__ = ["NOBODY", "Bot", "Events", "Kind", "Order", "Reason", "Refusal", "Units", "View"]
