"""Faults that other games have had, planted on purpose to show the audit at work.

A leak changes a copy of a view on its way to the audit's own wire. The match knows nothing of it.
"""

from collections.abc import Callable
from dataclasses import replace
from enum import StrEnum

import numpy as np

from fogline.game.match import Match
from fogline.game.view import NOBODY, View


class Leak(StrEnum):
    SQUARE_SIGHT = "square-sight"
    HIDDEN_SHOOTER = "hidden-shooter"
    HIDDEN_TARGET = "hidden-target"
    HIDDEN_DEATH = "hidden-death"
    WORLD_IDS = "world-ids"
    ENEMY_RELOAD = "enemy-reload"
    ENEMY_FUNDS = "enemy-funds"

    @property
    def text(self) -> str:
        return _LEAKS[self][1]

    def plant(self, match: Match, view: View) -> View:
        return _LEAKS[self][0](match, view)


def _ids(match: Match, view: View) -> np.ndarray:
    """By uid, with ids made up for the never seen, and one more entry that answers for NOBODY."""
    viewer = match.viewers[view.briefing.team]
    made_up = viewer.next_id + np.arange(len(viewer.id_of))
    return np.append(np.where(viewer.id_of == NOBODY, made_up, viewer.id_of), NOBODY)


def _truths(match: Match, view: View) -> np.ndarray:
    """The truth's row for each of the view's."""
    ids = _ids(match, view)[match.truth().rows["id"]]
    order = np.argsort(ids)
    return order[np.searchsorted(ids[order], view.rows["id"])]


def _revealing(match: Match, view: View, which: np.ndarray) -> View:
    """The view with some of the truth's rows added, each as an enemy's would look."""
    extra = match.truth().rows[which]
    extra["id"] = _ids(match, view)[extra["id"]]
    extra["target"] = extra["parent"] = extra["making"] = NOBODY
    extra["loaded_at"] = extra["birth_at"] = extra["fired"] = 0
    rows = np.concatenate([view.rows, extra[view.units.find(extra["id"]) == NOBODY]])
    return replace(view, rows=rows[np.argsort(rows["id"])].astype(view.rows.dtype))


def _square_sight(match: Match, view: View) -> View:
    units, boxed = match.truth().units, np.zeros(len(match.truth().rows), bool)
    x, y, radius = units.x, units.y, units.radius
    eyes = view.team
    for eye_x, eye_y, sight in np.column_stack((eyes.x, eyes.y, eyes.sight)).tolist():
        boxed |= np.maximum(abs(x - eye_x), abs(y - eye_y)) <= sight + radius
    return _revealing(match, view, boxed)


def _hidden_shooter(match: Match, view: View) -> View:
    units = match.truth().units
    victims = _ids(match, view)[units.target]
    return _revealing(match, view, units.fired & np.isin(victims, view.team.id))


def _hidden_target(match: Match, view: View) -> View:
    rows = view.rows.copy()
    rows["target"] = _ids(match, view)[match.truth().rows["target"][_truths(match, view)]]
    return replace(view, rows=rows)


def _hidden_death(match: Match, view: View) -> View:
    return replace(view, died=np.sort(_ids(match, view)[match.truth().died]).astype(np.int32))


def _world_ids(match: Match, view: View) -> View:
    ids = _ids(match, view)[:-1]
    uid_of = np.full(ids.max(initial=0) + 2, NOBODY, np.int32)
    uid_of[ids] = np.arange(len(ids))
    rows, plans = view.rows.copy(), view.plans.copy()
    for records, names in ((rows, ("id", "target", "parent")), (plans, ("unit", "target"))):
        for name in names:
            records[name] = uid_of[records[name]]
    rows, plans = rows[np.argsort(rows["id"])], plans[np.argsort(plans["unit"], kind="stable")]
    return replace(view, rows=rows, plans=plans, died=np.sort(uid_of[view.died]))


def _enemy_reload(match: Match, view: View) -> View:
    rows = view.rows.copy()
    rows["loaded_at"] = match.truth().rows["loaded_at"][_truths(match, view)]
    return replace(view, rows=rows)


def _enemy_funds(match: Match, view: View) -> View:
    return replace(view, funds=match.truth().funds)


_LEAKS: dict[Leak, tuple[Callable[[Match, View], View], str]] = {
    Leak.SQUARE_SIGHT: (_square_sight, "Sight is tested against a square, so its corners leak."),
    Leak.HIDDEN_SHOOTER: (_hidden_shooter, "Whoever shoots from the fog is sent to the victim."),
    Leak.HIDDEN_TARGET: (_hidden_target, "A unit's target is named even when it is in the fog."),
    Leak.HIDDEN_DEATH: (_hidden_death, "Deaths in the fog are announced to everyone."),
    Leak.WORLD_IDS: (_world_ids, "Units keep the world's ids, which count the hidden ones."),
    Leak.ENEMY_RELOAD: (_enemy_reload, "An enemy's row says when it can fire again."),
    Leak.ENEMY_FUNDS: (_enemy_funds, "Every player is sent every player's funds."),
}
