"""The one table of fields that drives every codec, both of its ends, and the protocol page.

A codec knows no game: to it a view is three sheets. A sheet is an int64 array with a line for
each field and a column for each record, and its first line holds the records' rising keys.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fogline.game import limits
from fogline.game.orders import Kind
from fogline.game.view import NOBODY, PLAN, ROW
from fogline.net.frames import ProtocolError

QUARTERS = round(1 / limits.QUARTER)
MAX_ID = 2**31 - 1
MAX_NOTE = 2**50
PLAN_SLOTS = 32  # a plan's key is its unit's id times this, plus its place in the unit's queue
_FAR = int(limits.MAX_LENGTH) * QUARTERS


@dataclass(frozen=True)
class Field:
    name: str
    low: int  # both ends are allowed, and are in the wire's units
    high: int
    meaning: str
    scale: int = 1  # the wire's whole number is the View's value times this


@dataclass(frozen=True, eq=False)
class Layout:
    """One kind of sheet."""

    name: str
    most: int  # records
    fields: tuple[Field, ...]  # the key first
    record: np.dtype

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(field.name for field in self.fields)

    @cached_property
    def accounts(self) -> tuple[str, ...]:
        """What each field's bytes are reported as: a unit's by name, the others' by sheet."""
        return self.names if self is UNITS else (self.name,) * len(self.fields)

    def empty(self) -> np.ndarray:
        return np.zeros((len(self.fields), 0), np.int64)

    def to_sheet(self, records: np.ndarray) -> np.ndarray:
        sheet = np.empty((len(self.fields), len(records)), np.int64)
        if len(records):
            for line, (name, scale) in enumerate(self._scales):
                sheet[line] = records[name] if scale == 1 else records[name] * scale
        return sheet

    def to_records(self, sheet: np.ndarray) -> np.ndarray:
        records = np.zeros(sheet.shape[1], self.record)
        if len(records):
            for line, (name, scale) in enumerate(self._scales):
                records[name] = sheet[line] if scale == 1 else sheet[line] * (1 / scale)
        return records

    def check(self, sheet: np.ndarray) -> None:
        """Refuses a sheet with a value out of range, or with keys that do not rise."""
        if not sheet.shape[1]:
            return
        spans = zip(self.fields, sheet.min(1).tolist(), sheet.max(1).tolist(), strict=True)
        for field, least, most in spans:
            if least < field.low or most > field.high:
                value = least if least < field.low else most
                raise ProtocolError(f"{self.name}: {field.name} = {value} is out of range")
        if np.count_nonzero(sheet[0, 1:] <= sheet[0, :-1]):
            raise ProtocolError(f"{self.name}: each {self.names[0]} must be above the last")

    def check_count(self, count: int) -> None:
        if not 0 <= count <= self.most:
            raise ProtocolError(f"{count:,} {self.name}; the limit is {self.most:,}")

    @cached_property
    def _scales(self) -> list[tuple[str, int]]:
        return [(field.name, field.scale) for field in self.fields]


_LAST_TYPE = limits.MAX_TYPES - 1

UNITS = Layout(
    "units",
    limits.MAX_UNITS,
    (
        Field("id", 0, MAX_ID, "the viewer's own number for the unit"),
        Field("player", 1, limits.MAX_PLAYERS, "its owner"),
        Field("type", 0, _LAST_TYPE, "its place among the types of the rules"),
        Field("hp", 0, int(limits.MAX_HP) * QUARTERS, "hit points", QUARTERS),
        Field("target", NOBODY, MAX_ID, "whom it aims at, if that unit is seen or has just died"),
        Field("fired", 0, 1, "it shot in this tick"),
        Field("loaded_at", 0, MAX_ID, "own team only: the first tick in which it can fire again"),
        Field("replicating", 0, 1, "it is making a child"),
        Field("birth_at", 0, MAX_ID, "own team only: the tick in which its child is due"),
        Field("making", NOBODY, _LAST_TYPE, "own team only: the type of that child"),
        Field("parent", NOBODY, MAX_ID, "own team only: the unit that made it"),
        Field("moving", 0, 1, "its move goes on: it has neither arrived nor collided"),
        Field("x", -_FAR, _FAR, "its centre, from the left", QUARTERS),
        Field("y", -_FAR, _FAR, "its centre, from the top", QUARTERS),
    ),
    ROW,
)

PLANS = Layout(
    "plans",
    limits.MAX_UNITS * (limits.MAX_QUEUE + 1),
    (
        Field("unit", 0, (MAX_ID + 1) * PLAN_SLOTS - 1, "the unit that holds this pilot order"),
        Field("kind", min(Kind).value, max(Kind).value, "the order's number"),
        Field("x", -_FAR, _FAR, "its goal", QUARTERS),
        Field("y", -_FAR, _FAR, "its goal", QUARTERS),
        Field("target", NOBODY, MAX_ID, "for `attack`"),
        Field("type", NOBODY, _LAST_TYPE, "for `replicate`"),
        Field("repeat", 0, 1, "for `replicate`"),
    ),
    PLAN,
)

NOTES = Layout(
    "notes",
    2**21,
    (
        Field("place", 0, MAX_ID, "0, 1, 2 and so on"),
        Field("value", -MAX_NOTE, MAX_NOTE, "one number of the list"),
    ),
    np.dtype([("place", "i8"), ("value", "i8")]),
)

LAYOUTS = (UNITS, PLANS, NOTES)
