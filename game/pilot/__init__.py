"""Turns intentions (go, assault, patrol, attack, hold) into the world's five orders.

It reads only its player's View and the public map, so it cannot steer by what is hidden.
"""

from fogline.game.pilot.pilot import Pilot

__all__ = ["Pilot"]
