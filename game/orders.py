"""What a player can tell units to do, and the reasons for which an order is refused."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fogline.base.errors import InputError, match_name, shown
from fogline.base.table import Table
from fogline.game.limits import MAX_UNITS


class Kind(IntEnum):
    """The world runs the first five; the pilot turns the rest into those. Numbers are sent."""

    MOVE = 1
    HEAD = 2
    FIRE = 3
    STOP = 4
    REPLICATE = 5
    GO = 6
    ASSAULT = 7
    PATROL = 8
    ATTACK = 9
    HOLD = 10
    WANDER = 11
    RALLY = 12

    @cached_property
    def label(self) -> str:
        return self.name.lower()

    @cached_property
    def argument(self) -> str | None:
        """The argument that an order of this kind needs."""
        return _ARGUMENTS.get(self)


_ARGUMENTS = {
    **dict.fromkeys((Kind.MOVE, Kind.GO, Kind.ASSAULT, Kind.PATROL, Kind.RALLY), "to"),
    **dict.fromkeys((Kind.FIRE, Kind.ATTACK), "target"),
    Kind.HEAD: "heading",
}
KINDS = {kind.label: kind for kind in Kind}
LINE_KINDS = (Kind.GO, Kind.ASSAULT, Kind.PATROL)


class Reason(IntEnum):
    """Why an order was refused. Each follows from the sender's own View. Numbers are sent."""

    UNKNOWN_UNIT = 1  # hidden, dead or made up: one and the same refusal
    NOT_YOURS = 2
    FRIENDLY = 3
    BAD_VALUE = 4
    IMMOBILE = 5
    UNARMED = 6
    BUSY = 7
    CANNOT_MAKE = 8
    TOO_POOR = 9
    UNIT_CAP = 10
    TOO_FAR = 11
    QUEUE_FULL = 12

    @property
    def text(self) -> str:
        return _REASON_TEXTS[self]


_REASON_TEXTS = {
    Reason.UNKNOWN_UNIT: "no such unit in sight",
    Reason.NOT_YOURS: "that unit is not yours",
    Reason.FRIENDLY: "the target is on your team",
    Reason.BAD_VALUE: "the position or heading is out of range",
    Reason.IMMOBILE: "a building cannot move",
    Reason.UNARMED: "that unit has no weapon",
    Reason.BUSY: "that unit is replicating",
    Reason.CANNOT_MAKE: "that unit cannot make this type",
    Reason.TOO_POOR: "not enough funds",
    Reason.UNIT_CAP: "the unit cap is reached",
    Reason.TOO_FAR: "replicate near your core or on a point that you own",
    Reason.QUEUE_FULL: "that unit's queue is full",
}


@dataclass(frozen=True)
class Refusal:
    """Told to the order's sender alone, in the View of the tick in which it would have acted."""

    kind: Kind
    reason: Reason
    units: tuple[int, ...]  # those of the order's units that it was refused for


@dataclass(frozen=True, eq=False, init=False)
class Order:
    """One order to some units, named by the ids in the sender's View.

    `to`, `target` and `heading` take one value for all, or one for each unit. An order of the
    wrong shape raises `InputError`; a wrong value in it comes back later as a `Refusal`.
    """

    kind: Kind
    units: np.ndarray  # (n,) int64
    to: np.ndarray | None  # (2,) or (n, 2) float64
    target: np.ndarray | None  # () or (n,) int64
    heading: np.ndarray | None  # () or (n,) int64, 0 to 255: 0 is +x and 64 is +y
    type: str | None  # what to replicate; None for each unit's default
    line_to: np.ndarray | None  # (2,): spread out on the line from `to` to here
    queue: bool  # after the units' present orders; a queued `replicate` waits for funds
    repeat: bool  # `replicate` again and again

    def __init__(
        self,
        kind: Kind | str,
        units: ArrayLike,
        *,
        to: ArrayLike | None = None,
        target: ArrayLike | None = None,
        heading: ArrayLike | None = None,
        type: str | None = None,
        line_to: ArrayLike | None = None,
        queue: bool = False,
        repeat: bool = False,
    ) -> None:
        if not isinstance(kind, Kind):
            kind = KINDS[match_name(str(kind), KINDS, "order")]
        ids = _numbers(units, "units", np.int64).ravel()
        count = len(ids)
        if count > MAX_UNITS:
            raise InputError(f"an order may name at most {MAX_UNITS:,} units")
        vars(self).update(
            kind=kind,
            units=ids,
            to=_argument(to, "to", np.float64, (2,), (count, 2)),
            target=_argument(target, "target", np.int64, (), (count,)),
            heading=_argument(heading, "heading", np.int64, (), (count,)),
            type=type,
            line_to=_argument(line_to, "line_to", np.float64, (2,)),
            queue=bool(queue),
            repeat=bool(repeat),
        )
        self._check_arguments()

    def _check_arguments(self) -> None:
        kind = self.kind
        for name, value in (("to", self.to), ("target", self.target), ("heading", self.heading)):
            if (value is None) == (kind.argument == name):
                verb = "needs" if kind.argument == name else "takes no"
                raise InputError(f"the order '{kind.label}' {verb} '{name}'")
        single = self.to is not None and self.to.ndim == 1
        if self.line_to is not None and not (kind in LINE_KINDS and single):
            raise InputError("'line_to' goes with 'go', 'assault' or 'patrol', and a single 'to'")
        if kind != Kind.REPLICATE and (self.type is not None or self.repeat):
            raise InputError(f"the order '{kind.label}' takes no 'type' or 'repeat'")
        if self.type is not None and not isinstance(self.type, str):
            raise InputError(f"type {shown(self.type)}: must be a type's name")
        if self.queue and kind < Kind.REPLICATE:
            raise InputError(f"the order '{kind.label}' cannot be queued")

    @property
    def for_pilot(self) -> bool:
        return self.kind > Kind.REPLICATE or self.queue or self.repeat

    def to_data(self) -> dict[str, Any]:
        """The order as plain data, fit for JSON and msgpack."""
        data: dict[str, Any] = {"order": self.kind.label}
        for name in ORDER_KEYS[1:]:
            value = getattr(self, name)
            if value is not None and value is not False:
                data[name] = value.tolist() if isinstance(value, np.ndarray) else value
        return data

    @classmethod
    def from_data(cls, data: object, source: str = "order") -> "Order":
        table = Table(data, source, ORDER_KEYS)
        arrays = {name: table.raw(name, None) for name in ("to", "target", "heading", "line_to")}
        return cls(
            table.choice("order", KINDS, "order"),
            table.raw("units"),
            type=table.text("type", None),
            queue=table.flag("queue", False),
            repeat=table.flag("repeat", False),
            **arrays,
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Order) and self.to_data() == other.to_data()


ORDER_KEYS = ("order", "units", "to", "target", "heading", "type", "line_to", "queue", "repeat")


def _numbers(value: ArrayLike, name: str, dtype: type) -> np.ndarray:
    try:
        array = np.asarray(value)
    except ValueError:
        array = np.asarray(None)
    if array.dtype.kind in "iu":
        return array.astype(dtype)
    whole = dtype is np.int64
    if array.size and array.dtype.kind != "f":
        raise InputError(f"{name} = {shown(value)}: must be numbers")
    fractional = whole and array.dtype.kind == "f"
    if fractional and not np.all((np.abs(array) < 2**53) & (array == np.rint(array))):
        raise InputError(f"{name} = {shown(value)}: must be whole numbers")
    return array.astype(dtype)


def _argument(
    value: ArrayLike | None, name: str, dtype: type, *shapes: tuple[int, ...]
) -> np.ndarray | None:
    if value is None:
        return None
    array = _numbers(value, name, dtype)
    if array.shape not in shapes:
        wanted = " or ".join(map(str, shapes))
        raise InputError(f"{name} has the shape {array.shape}, but must have {wanted}")
    return array
