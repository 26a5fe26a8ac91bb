"""Leads a built-in bot's army when it is out for the kill."""

import numpy as np

from fogline.bots.builtin.intel import Intel
from fogline.bots.builtin.sites import Sites
from fogline.bots.places import distances
from fogline.game.view import Units, View

_PARTY = 8  # the fewest units that hunt apart from the rest


def hunt(view: View, army: Units, former: np.ndarray, sites: Sites, intel: Intel) -> np.ndarray:
    """Each unit's post: a vital enemy, else a start not yet seen, else any enemy, else a search.

    The army fans out in parties that are each a match for the largest enemy crowd that is known.
    """
    # A unit that has stopped is as near to its site as it will get.
    resting = former[(view.order_of(army) == 0) & ~army.replicating]
    sites.seen_at[(distances(sites.at, resting) == 0).any(axis=1)] = view.tick

    known = intel.known
    unseen = sites.starts[sites.seen_at[sites.starts] < 0]
    if known.vital.any():
        prey, parties = known[known.vital].position, 1
    elif len(unseen) and (known.types["vital"].any() or not len(known)):
        prey, parties = sites.at[unseen], 1
    else:
        prey = known.position
        crowd = (distances(prey, prey) < 1.5 * sites.span).sum(axis=1).max(initial=0)
        most = len(army) / max(_PARTY, 1.5 * crowd)
        parties = 1 if most < 3 else 3 if most < 9 else 9  # in steps, so that they seldom re-form

    posts = np.empty((len(army), 2))
    appeal = np.minimum(view.tick - sites.seen_at, 3000.0)
    for party in np.unique(army.id % parties):
        members = army.id % parties == party
        centre, post = army.position[members].mean(axis=0), former[members][0]
        if len(prey):
            quarry = prey[np.hypot(*(prey - centre).T).argmin()]
            prey = prey[np.hypot(*(prey - quarry).T) > 2 * sites.span]
            moved = not np.hypot(*(quarry - post)) < 0.5 * army.sight.min()
            posts[members] = quarry if moved else post
        else:
            site = (appeal / (np.hypot(*(sites.at - centre).T) + sites.span)).argmax()
            posts[members], appeal[site] = sites.at[site], -1
    return posts
