"""Shares a built-in bot's army out among the points, its core and the hunt for the enemy."""

from collections.abc import Callable

import numpy as np

from fogline.bots.builtin.intel import Intel, grown, head_counts
from fogline.bots.builtin.matchups import Matchups
from fogline.bots.builtin.sites import Sites
from fogline.bots.builtin.style import Style
from fogline.bots.places import distances
from fogline.game.view import Units, View

Odds = Callable[[np.ndarray, np.ndarray], np.ndarray]

_LOYALTY = 120  # ticks of travel that a unit accepts rather than change its post
_AMBUSH = 0.2  # the share of the hidden army that is feared at an enemy point long unseen


class Planner:
    """Gives each fighter a post: the place that it makes for when it has no fight at hand."""

    def __init__(
        self,
        style: Style,
        sites: Sites,
        intel: Intel,
        matchups: Matchups,
        odds: Odds,
        rng: np.random.Generator,
    ) -> None:
        self._style = style
        self._sites = sites
        self._intel = intel
        self._worth = matchups.worth
        self._odds = odds
        self._rng = rng
        self._taste = rng.uniform(0.8, 1.25, len(sites.points))  # so that no two games are alike
        self._posts = np.zeros((0, 2))
        self._quarry = sites.at[sites.home]
        self.storming = False

    def posts(self, units: Units) -> np.ndarray:
        """Each unit's post; NaN for one that has none yet."""
        self._posts = grown(self._posts, int(units.id.max(initial=0)) + 1, np.nan)
        return self._posts[units.id]

    def plan(self, view: View, army: Units) -> None:
        if not len(army):
            return
        former = self.posts(army)
        self.storming = self._should_storm(view, army)
        if self.storming:
            self._posts[army.id] = self._hunt(view, army, former)
        else:
            self._posts[army.id] = self._sites.at[self._share_out(view, army, former)]

    def _should_storm(self, view: View, army: Units) -> bool:
        style, rules = self._style, view.briefing.rules
        full = len(view.own) >= 0.9 * style.army_share * rules.unit_cap
        if not len(self._sites.points):
            grows = rules.can_make[view.own.type].any() and (
                rules.income > 0 or rules.table["cost"][army.type].min() <= view.own_funds
            )
            return self.storming or full or not grows or view.tick >= style.storm_after / 4
        if view.tick < style.storm_after:
            return False
        rivals = view.briefing.team_of[list(set(view.briefing.players) - set(view.out))]
        allies = view.team if (rivals == view.briefing.team).sum() > 1 else army
        wanted = style.storm_odds * (0.6 if self.storming else 1)
        stalled = not rules.score_to_win and (full or self._sites.owned.all())
        return stalled or bool(self._worth[allies.type].sum() > wanted * self._intel.total)

    def _hunt(self, view: View, army: Units, former: np.ndarray) -> np.ndarray:
        """Makes for the nearest enemy known, a vital one first; with none known, searches."""
        known, sites = self._intel.known, self._sites
        centre = army.position.mean(axis=0)
        decisive = known.vital if view.briefing.rules.table["vital"].any() else np.ones(len(known))
        unseen = sites.starts[sites.seen_at[sites.starts] < 0]
        if decisive.any() or (len(known) and not len(unseen)):
            prey = known[decisive > 0] if decisive.any() else known
            quarry = prey.position[prey.distance_to(centre).argmin()]
            if np.hypot(*(quarry - self._quarry)) > 0.5 * army.sight.min():
                self._quarry = quarry
            return self._quarry
        # A unit that has stopped is as near to its site as it will get.
        resting = former[(view.order_of(army) == 0) & ~army.replicating]
        sites.seen_at[(distances(sites.at, resting) == 0).any(axis=1)] = view.tick
        if len(unseen):
            return sites.at[unseen[np.hypot(*(sites.at[unseen] - centre).T).argmin()]]
        parties = min(6, len(army) // 8 + 1)
        posts = np.empty((len(army), 2))
        appeal = np.minimum(view.tick - sites.seen_at, 3000.0)
        for party in range(parties):
            members = army.id % parties == party
            if members.any():
                travel = np.hypot(*(sites.at - army.position[members].mean(axis=0)).T)
                site = (appeal / (travel + sites.span)).argmax()
                posts[members], appeal[site] = sites.at[site], -1
        return posts

    def _share_out(self, view: View, army: Units, former: np.ndarray) -> np.ndarray:
        """Gives each site worth fighting for the nearest units that suffice, best site first."""
        sites, style = self._sites, self._style
        count = sites.home + 1
        at = sites.at[:count]
        travel = distances(at, army.position) / army.speed
        travel -= _LOYALTY * (distances(at, former) == 0)
        queues = travel.argsort(axis=1, kind="stable")
        heads = head_counts(army)
        threat = self._threat(view)
        danger = threat @ self._worth
        gain = self._gain(view, danger)

        posts = np.full(len(army), -1)
        main, fronts = -1, 0
        scale = 0.5 * self._worth[army.type].sum()
        appeal = gain / (np.maximum(travel.min(axis=1), 0) + 250) / (1 + danger / scale)
        for site in np.argsort(-appeal, kind="stable")[: np.count_nonzero(gain)]:
            free = queues[site][posts[queues[site]] < 0]
            if not len(free) or fronts >= style.fronts:
                break
            forces = heads[free].cumsum(axis=0)
            odds = self._odds(forces, np.broadcast_to(threat[site], forces.shape))
            if odds[-1] < 0.8 * style.margin and site != sites.home:
                continue
            enough = odds >= style.margin
            posts[free[: enough.argmax() + 1] if enough.any() else free] = site
            fronts += 1
            if main < 0 or danger[site] > danger[main]:
                main = site
        if main < 0 or danger[main] < 0.2 * scale:
            main = self._muster(army)
        posts[posts < 0] = main
        return posts

    def _threat(self, view: View) -> np.ndarray:
        """What is known to be at each point and at home, and what is feared where it is dark."""
        sites, intel = self._sites, self._intel
        threat = sites.threat[: sites.home + 1].copy()
        mix = intel.roster + (self._worth > 0)
        feared = mix / max(mix @ self._worth, 1e-9) * intel.hidden * _AMBUSH
        theirs = (view.point_owners > 0) & ~sites.owned
        dark = sites.staleness(view.tick)[: sites.home] * theirs / (len(view.scores) - 1 or 1)
        threat[: sites.home] += dark[:, None] * feared
        return threat

    def _gain(self, view: View, danger: np.ndarray) -> np.ndarray:
        """How much it is worth to send units to each point, and home."""
        sites = self._sites
        gain = np.zeros(sites.home + 1)
        if len(sites.points):
            way = np.hypot(*(sites.at[: sites.home] - sites.at[sites.home]).T) / self._taste
            wanted = way.argsort().argsort() < np.ceil(self._style.greed * len(way))
            at_stake = np.where(sites.owned, 1.2 * (danger[:-1] > 0.3 * self._worth.max()), 1.0)
            gain[:-1] = wanted * at_stake * self._taste * (1 + 2 * (view.point_progress > 0))
        core = view.own[view.own.vital]
        if len(core) and danger[-1] > 0:
            besieged = (self._intel.known.distance_to(core.position[0]) < sites.span).any()
            gain[-1] = besieged * (1 + 20 * (1 - core.hp[0] / core.max_hp[0]))
        return gain

    def _muster(self, army: Units) -> int:
        """Where spare units wait: the owned point that is best placed between the enemy and us."""
        sites = self._sites
        if not sites.owned.any():
            return sites.home
        owned = sites.points[sites.owned]
        front = sites.at[sites.points[~sites.owned] if not sites.owned.all() else sites.starts]
        spread = distances(sites.at[owned], sites.at[owned]).mean(axis=1)
        way = distances(sites.at[owned], army.position).mean(axis=1)
        return int(
            owned[(distances(sites.at[owned], front).mean(axis=1) + spread + 0.3 * way).argmin()]
        )
