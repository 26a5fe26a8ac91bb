"""What changed from one view to the next."""

from functools import cached_property

import numpy as np

from fogline.game.orders import Refusal
from fogline.game.view import NOBODY, Units, View


class Events:
    """The difference between two views. Each attribute is worked out when it is first read."""

    def __init__(self, before: View | None, now: View) -> None:
        self._now = now
        self._first = before is None
        self._before = now if before is None else before

    @cached_property
    def appeared(self) -> Units:
        """Enemies that have come into sight."""
        enemies = self._now.enemies
        return enemies if self._first else _missing(enemies, self._before.units)

    @cached_property
    def vanished(self) -> Units:
        """Enemies that have left sight alive, as they were last seen."""
        gone = _missing(self._before.enemies, self._now.units)
        return gone[~np.isin(gone.id, self._now.died)]

    @cached_property
    def killed(self) -> Units:
        """Enemies that died in sight, as they were last seen."""
        enemies = self._before.enemies
        return enemies[np.isin(enemies.id, self._now.died)]

    @cached_property
    def born(self) -> Units:
        """Own units that are new."""
        return _missing(self._now.own, self._before.units)

    @cached_property
    def lost(self) -> Units:
        """Own units that died, as they were last seen."""
        return _missing(self._before.own, self._now.units)

    @cached_property
    def hurt(self) -> Units:
        """Own units that lost hit points and live."""
        return self._now.own[self._own_damage > 0]

    @cached_property
    def damage(self) -> np.ndarray:
        """The hit points that each of `hurt` lost."""
        return self._own_damage[self._own_damage > 0]

    @cached_property
    def points_won(self) -> np.ndarray:
        """The numbers of the capture points that the team has taken."""
        return np.flatnonzero(_held(self._now) & ~_held(self._before))

    @cached_property
    def points_lost(self) -> np.ndarray:
        """The numbers of the capture points that the team no longer owns."""
        return np.flatnonzero(_held(self._before) & ~_held(self._now))

    @property
    def refusals(self) -> tuple[Refusal, ...]:
        """The orders that were refused, and why."""
        return self._now.refusals

    @cached_property
    def _own_damage(self) -> np.ndarray:
        own, before = self._now.own, self._before.units
        rows = before.find(own.id)
        known = rows != NOBODY
        damage = np.zeros(len(own))
        damage[known] = before.hp[rows[known]] - own.hp[known]
        return damage


def _missing(units: Units, others: Units) -> Units:
    return units[others.find(units.id) == NOBODY]


def _held(view: View) -> np.ndarray:
    return view.point_owners == view.briefing.team
