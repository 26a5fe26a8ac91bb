"""`hard`, with the lab's combat tables in place of its guesses."""

import numpy as np

from fogline.bots.builtin.lessons import Lessons
from fogline.bots.builtin.levels import Hard
from fogline.bots.places import distances
from fogline.game.combat_tables import CombatTables, shipped_tables
from fogline.game.view import Units

_LOOKS_AHEAD = 4.0  # it gives ground to an enemy that could close in within this many looks
# The lab's battles are plain assaults. A type that can keep a safe reach does better than they
# show, by this much in the logarithm of its odds.
_KEEPING_AWAY = 0.6


class Tactician(Hard):
    """Plays like hard, but picks its range and its fights from the lab's combat tables."""

    def tables(self) -> CombatTables:
        """For any two types that these lack, it does just what `hard` does."""
        return shipped_tables()

    def on_start(self) -> None:
        super().on_start()
        self.lessons = Lessons(self.rules, self.tables())
        known = np.isfinite(self.lessons.exchange)
        ours, theirs = np.nonzero(known)
        price = np.log(self.matchups.worth[ours] / self.matchups.worth[theirs])
        self.matchups.edge[known] = self.lessons.exchange[known] - price
        keeps_away = _KEEPING_AWAY * np.isfinite(self.lessons.safe_reach)
        self.matchups.edge += keeps_away - keeps_away.T

    def engagement_range(self, ours: Units, targets: Units) -> np.ndarray:
        """The best reach, but never more than one look's walk inside its range."""
        best = self.lessons.best_reach[ours.type, targets.type]
        nearest = ours.max_range - ours.speed * self.style.period
        return np.where(np.isnan(best), ours.max_range, np.maximum(best, nearest))

    def _strike(self, units: Units, targets: Units, doing: np.ndarray) -> None:
        """A unit that outranges an enemy and can keep ahead of it walks away, firing."""
        foes = self.view.enemies
        walk = foes.speed * self.style.period
        wanted = self.lessons.safe_reach[units.type][:, foes.type] + _LOOKS_AHEAD * walk
        gap = distances(units.position, foes.position)
        wanted = np.minimum(wanted, units.max_range[:, None])
        press = np.nan_to_num(np.maximum(wanted - (gap - foes.radius), 0))
        offsets = units.position[:, None] - foes.position
        away = (offsets * (press / gap)[..., None]).sum(axis=1)
        length = np.hypot(*away.T)
        reach = np.hypot(*(units.position - targets.position).T) - targets.radius
        yields = (length > 0) & (reach <= units.max_range)
        if yields.any():
            step = units.speed * self.style.period
            spots = units.position[yields] + away[yields] * (step[yields] / length[yields])[:, None]
            self._sent_to[units.id[yields]] = np.nan
            self.move(units[yields], np.clip(spots, 0, self.map.size))
            self.fire(units[yields], targets.id[yields])
        super()._strike(units[~yields], targets[~yields], doing[~yields])
