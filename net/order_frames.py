"""A client's answer to one view: its orders, as a msgpack message or as a compact frame."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fogline.base.errors import InputError
from fogline.base.table import Table
from fogline.game.limits import MAX_TICKS, MAX_UNITS
from fogline.game.orders import Kind, Order
from fogline.net.frames import (
    FrameKind,
    ProtocolError,
    pack_data,
    pack_frame,
    pack_message,
    unpack_data,
)

MAX_ORDERS = 1024  # in one frame
MAX_ORDERED_UNITS = 2 * MAX_UNITS  # named by all of one frame's orders

_AS_MSGPACK = 0  # the first byte of an order that has no compact form
_KIND_BITS, _QUEUE, _REPEAT, _EACH = 0x1F, 0x20, 0x40, 0x80
_KINDS = {kind.value: kind for kind in Kind}
_ARGUMENTS = {"to": np.dtype(">f8"), "target": np.dtype(">u4"), "heading": np.dtype("u1")}
_MAX_SHIFT = 31


class BadOrder(ProtocolError):
    """A frame that can be read holds an order of the wrong shape. The connection can go on."""


@dataclass(frozen=True)
class Answer:
    tick: int  # of the last view that the sender has seen
    orders: tuple[Order, ...]


def pack_orders(tick: int, orders: Sequence[Order] = ()) -> bytes:
    """An ORDERS frame. With no orders it only says that the view of `tick` has been seen."""
    _check_size(len(orders), sum(len(order.units) for order in orders))
    return pack_frame(FrameKind.ORDERS, _varint(tick) + b"".join(map(write_order, orders)))


def pack_orders_message(tick: int, orders: Sequence[Order] = ()) -> bytes:
    """The same as a MESSAGE frame."""
    return pack_message({"type": "orders", "tick": tick, "orders": [o.to_data() for o in orders]})


def read_orders(payload: bytes) -> Answer:
    """The payload of an ORDERS frame."""
    cursor = _Cursor(payload)
    tick = cursor.varint(MAX_TICKS)
    orders: list[Order] = []
    units = 0
    while cursor.at < len(payload):
        orders.append(_read_order(cursor))
        units += len(orders[-1].units)
        _check_size(len(orders), units)
    return Answer(tick, tuple(orders))


def orders_from_message(message: dict[str, Any]) -> Answer:
    try:
        table = Table(message, "orders", ("type", "tick", "orders"))
        tick = table.integer("tick", low=0, high=MAX_TICKS)
        if not isinstance(entries := table.raw("orders", []), list):
            table.fail("orders", "must be a list")
    except InputError as error:
        raise ProtocolError(str(error)) from None
    _check_size(len(entries), 0)
    orders = tuple(map(_order_from_data, entries))
    _check_size(len(orders), sum(len(order.units) for order in orders))
    return Answer(tick, orders)


def write_order(order: Order) -> bytes:
    """One order, exactly as it is: wrong values too, so that the match can refuse them."""
    name = order.kind.argument
    argument = getattr(order, name) if name else np.zeros(())
    packed = argument.astype(_ARGUMENTS[name or "to"])
    gaps = order.units[1:] - order.units[:-1] - 1
    if (
        order.type is not None
        or order.line_to is not None
        or not len(order.units)
        or not 0 <= order.units[0] <= order.units[-1] < 2**31
        or np.count_nonzero(gaps >> 31)
        or (name != "to" and np.count_nonzero(packed != argument))
    ):
        data = pack_data(order.to_data())
        return bytes([_AS_MSGPACK]) + _varint(len(data)) + data
    each = argument.ndim > (name == "to")
    head = order.kind | _QUEUE * order.queue | _REPEAT * order.repeat | _EACH * each
    units = _varint(len(order.units)) + _varint(int(order.units[0])) + _write_gaps(gaps)
    return bytes([head]) + units + (packed.tobytes() if name else b"")


def read_order(data: bytes) -> Order:
    """What `write_order` gave."""
    return _read_order(_Cursor(data))


class _Cursor:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.at = 0

    def take(self, count: int) -> bytes:
        self.at += count
        if self.at > len(self.data):
            raise ProtocolError("an orders frame ends too soon")
        return self.data[self.at - count : self.at]

    def varint(self, most: int) -> int:
        value = 0
        for shift in range(0, 35, 7):
            byte = self.take(1)[0]
            value |= (byte & 0x7F) << shift
            if byte < 0x80 and value <= most:
                return value
            if value > most:
                break
        raise ProtocolError(f"a number in an orders frame is over its limit of {most:,}")

    def bits(self, size: int) -> np.ndarray:
        return np.unpackbits(np.frombuffer(self.take(size), np.uint8))


def _read_order(cursor: _Cursor) -> Order:
    head = cursor.take(1)[0]
    if head == _AS_MSGPACK:
        return _order_from_data(unpack_data(cursor.take(cursor.varint(len(cursor.data)))))
    kind = _KINDS.get(head & _KIND_BITS)
    count = cursor.varint(MAX_UNITS)
    if kind is None or not count:
        raise ProtocolError(f"an order of kind {head & _KIND_BITS} to {count} units is not valid")
    units = np.full(count, cursor.varint(2**31 - 1))
    if count > 1:
        units[1:] += (_read_gaps(cursor, count - 1) + 1).cumsum()
    arguments: dict[str, Any] = {"queue": head & _QUEUE, "repeat": head & _REPEAT}
    if name := kind.argument:
        width, dtype = 2 if name == "to" else 1, _ARGUMENTS[name]
        size = (count if head & _EACH else 1) * width * dtype.itemsize
        shape = (count,) * bool(head & _EACH) + (2,) * (name == "to")
        arguments[name] = np.frombuffer(cursor.take(size), dtype).reshape(shape)
    try:
        return Order(kind, units, **arguments)
    except InputError as error:
        raise BadOrder(str(error)) from None


def _write_gaps(gaps: np.ndarray) -> bytes:
    """A Rice code: each gap's high part in unary, then all the low bits. Dense ids are a bitmap."""
    if not len(gaps):
        return b""
    shift = int(1.04 * int(gaps.sum()) / len(gaps) + 0.4).bit_length()
    shift = max(shift - 1, 0)
    ends = ((gaps >> shift) + 1).cumsum()
    unary = np.zeros(ends[-1], np.uint8)
    unary[ends - 1] = 1
    high = np.packbits(unary).tobytes()
    low = np.packbits(gaps[:, None] >> np.arange(shift) & 1).tobytes() if shift else b""
    return bytes([shift]) + _varint(len(high)) + high + low


def _read_gaps(cursor: _Cursor, count: int) -> np.ndarray:
    shift = cursor.varint(_MAX_SHIFT)
    ends = cursor.bits(cursor.varint(count)).view(bool).nonzero()[0]
    if len(ends) != count:
        raise ProtocolError("an order's units do not match their count")
    gaps = ends.astype(np.int64)
    gaps[1:] -= ends[:-1] + 1
    if not shift:
        return gaps
    low = cursor.bits((count * shift + 7) // 8)[: count * shift].reshape(count, shift)
    return gaps << shift | low @ (1 << np.arange(shift))


def _order_from_data(data: object) -> Order:
    try:
        return Order.from_data(data)
    except InputError as error:
        raise BadOrder(str(error)) from None


def _check_size(orders: int, units: int) -> None:
    if orders > MAX_ORDERS or units > MAX_ORDERED_UNITS:
        raise ProtocolError(
            f"one frame may hold {MAX_ORDERS:,} orders, which name {MAX_ORDERED_UNITS:,} units"
        )


def _varint(value: int) -> bytes:
    data = bytearray()
    while value >= 0x80:
        data.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes([*data, value])
