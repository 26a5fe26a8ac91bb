"""Turns a View into the three sheets of whole numbers that codecs carry, and back with checks."""

from collections.abc import Sequence

import numpy as np

from fogline.game import limits
from fogline.game.briefing import Briefing
from fogline.game.orders import Kind, Reason, Refusal
from fogline.game.view import NOBODY, View
from fogline.net.codecs.fields import LAYOUTS, MAX_ID, NOTES, PLAN_SLOTS, PLANS, UNITS
from fogline.net.frames import ProtocolError

Sheets = Sequence[np.ndarray]  # one for each of `LAYOUTS`

_PLAYER, _TYPE, _MAKING = (UNITS.names.index(name) for name in ("player", "type", "making"))
_PLAN_TYPE = PLANS.names.index("type")


def to_sheets(view: View) -> Sheets:
    plans = PLANS.to_sheet(view.plans)
    plans[0] = plan_keys(plans[0])
    return UNITS.to_sheet(view.rows), plans, notes_sheet(_notes(view))


def from_sheets(sheets: Sheets, briefing: Briefing) -> View:
    """The view in sheets from a peer. Every index in it is safe to use on the briefing."""
    for layout, sheet in zip(LAYOUTS, sheets, strict=True):
        layout.check(sheet)
    units, plans, notes = sheets
    check_units(units, briefing)
    if np.count_nonzero(plans[_PLAN_TYPE] >= len(briefing.rules.types)):
        raise ProtocolError("a plan names a type that the rules do not have")
    plan_records = PLANS.to_records(plans)
    plan_records["unit"] = plans[0] // PLAN_SLOTS

    take = _Notes(notes[1].tolist()).take
    seats, points = len(briefing.seats), len(briefing.points)
    tick, out, deaths, refusals = take(4, MAX_ID)
    funds, scores = tuple(take(seats)), tuple(take(seats))
    owners = np.array(take(points, limits.MAX_PLAYERS), np.uint8)
    progress = np.array(take(points, MAX_ID), np.int32)
    died = np.array(take(deaths, MAX_ID), np.int32)
    refused = []
    for _ in range(refusals):
        kind, reason, count = take(3, MAX_ID)
        ids = tuple(take(count, MAX_ID, NOBODY))
        try:
            refused.append(Refusal(Kind(kind), Reason(reason), ids))
        except ValueError:
            raise ProtocolError(f"unknown refusal: order {kind}, reason {reason}") from None
    losers = tuple(player for player in briefing.players if out >> player & 1)
    rows = UNITS.to_records(units)
    return View(
        briefing, tick, rows, died, plan_records, funds, scores, losers, owners, progress,
        tuple(refused),
    )  # fmt: skip


def check_units(units: np.ndarray, briefing: Briefing) -> None:
    """Refuses a sheet of units, already within its layout's ranges, that the briefing rules out."""
    types = len(briefing.rules.types)
    if np.count_nonzero(np.maximum(units[_TYPE], units[_MAKING]) >= types):
        raise ProtocolError("a unit names a type that the rules do not have")
    if np.count_nonzero(briefing.team_of.take(units[_PLAYER])) < units.shape[1]:
        raise ProtocolError("a unit belongs to a player who has no seat")


def plan_keys(units: np.ndarray) -> np.ndarray:
    """A key for each plan, from the sorted ids of the units that hold them."""
    return units * PLAN_SLOTS + (np.arange(len(units)) - units.searchsorted(units))


def notes_sheet(values: list[int]) -> np.ndarray:
    sheet = np.empty((2, len(values)), np.int64)
    sheet[0], sheet[1] = np.arange(len(values)), values
    return sheet


def _notes(view: View) -> list[int]:
    """All that is neither a unit nor a plan, as one list of numbers."""
    notes = [view.tick, sum(1 << player for player in view.out), len(view.died), 0]
    notes += (*view.funds, *view.scores)
    notes += view.point_owners.tolist() + view.point_progress.tolist() + view.died.tolist()
    for refusal in view.refusals:
        if len(notes) + 3 + len(refusal.units) > NOTES.most:
            break  # a flood of bad orders costs its sender the last refusals, not the match
        notes[3] += 1
        notes += (refusal.kind, refusal.reason, len(refusal.units), *refusal.units)
    return notes


class _Notes:
    def __init__(self, values: list[int]) -> None:
        self._values = values
        self._at = 0

    def take(self, count: int, high: int | None = None, low: int = 0) -> list[int]:
        values = self._values[self._at : self._at + count]
        self._at += count
        if len(values) < count:
            raise ProtocolError("a view's notes end too soon")
        if values and high is not None and (min(values) < low or max(values) > high):
            raise ProtocolError("a view's notes hold a number that is out of range")
        return values
