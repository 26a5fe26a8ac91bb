"""Keeps a few fast units looking at the places that a built-in bot knows least of."""

import numpy as np

from fogline.bots.builtin.intel import Intel
from fogline.bots.builtin.sites import Sites
from fogline.bots.builtin.style import Style
from fogline.game.view import Units, View


class Scouts:
    """A scout tours the stalest sites and never fights. A greedy bot's also takes empty points."""

    def __init__(self, style: Style, sites: Sites, intel: Intel, rng: np.random.Generator) -> None:
        self._wanted = style.scouts
        self._takes_points = style.greed >= 1
        self._sites = sites
        self._intel = intel
        self._rng = rng
        self.errands: dict[int, int] = {}  # from each scout's id to its site
        self._shunned_until = np.zeros(sites.landmarks)

    def enlist(self, fighters: Units, *, needed: bool) -> None:
        """Replaces dead scouts from the fastest type, but never takes half of the army."""
        living = set(fighters.id.tolist()) if needed and self.errands else set()
        self.errands = {unit: site for unit, site in self.errands.items() if unit in living}
        if needed and len(self.errands) < min(self._wanted, len(fighters) // 3):
            fast = fighters[fighters.speed >= 0.9 * fighters.types["speed"].max()]
            spare = [unit for unit in fast.id.tolist() if unit not in self.errands]
            if spare:
                self.errands[spare[-1]] = self._sites.home

    @property
    def short(self) -> bool:
        return len(self.errands) < self._wanted

    def goal(self, view: View, scout: Units) -> np.ndarray:
        """Where one scout should be going now."""
        sites, known = self._sites, self._intel.known
        unit, here = int(scout.id), scout.position
        site = self.errands[unit]
        away = None
        if len(known):
            gap = known.distance_to(here)
            near = known.armed & (self._intel.age < 60) & (gap < 0.95 * scout.sight)
            if near.any():
                away = here - known.position[near].mean(axis=0)
        heading = sites.at[site] - here
        if away is not None and (heading @ away < 0 or np.hypot(*heading) < scout.sight):
            self._shunned_until[site] = view.tick + 300
            site = self._choose(view, here, away)
        elif self._done(view, site, scout):
            sites.seen_at[site] = view.tick
            site = self._choose(view, here, away)
        self.errands[unit] = site
        return sites.at[site]

    def _done(self, view: View, site: int, scout: Units) -> bool:
        sites = self._sites
        if site < sites.home and self._takes_points:
            stuck = not view.order_of(scout) and not view.point_progress[site]
            return bool(sites.owned[site] or (stuck and not scout.replicating))
        return (
            site == sites.home or view.tick - sites.seen_at[site] < 60 or not view.order_of(scout)
        )

    def _choose(self, view: View, here: np.ndarray, away: np.ndarray | None) -> int:
        sites = self._sites
        offset = sites.at[: sites.landmarks] - here
        way = np.hypot(*offset.T) + 1
        appeal = 0.05 + sites.staleness(view.tick)[: sites.landmarks]
        appeal[: sites.home][sites.owned] *= 0.1
        appeal[sites.home] = 0.001
        appeal[self._shunned_until > view.tick] *= 0.01
        appeal[list(self.errands.values())] *= 0.01
        appeal *= self._rng.uniform(0.7, 1.3, len(way)) / (way + sites.span)
        if away is not None:
            appeal *= np.exp(6 * (offset @ away) / (way * (np.hypot(*away) + 1)))
        return int(appeal.argmax())
