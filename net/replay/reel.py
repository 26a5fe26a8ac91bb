"""A reel: one viewer's views over one span, and the ghosts at its start. It plays alone.

A whole span is packed at once, with each unit's records side by side in time. That costs a
fraction of coding each view, and leaves long runs for LZ4.
"""

from dataclasses import replace

import numpy as np

from fogline.base.table import Table
from fogline.game.briefing import Briefing
from fogline.game.memory import Memory
from fogline.game.view import View
from fogline.net.codecs.fields import LAYOUTS, UNITS, Layout, layouts_for
from fogline.net.codecs.parts import check_owners, join_view, split_view
from fogline.net.codecs.planes import read_lines, write_lines
from fogline.net.frames import ProtocolError

SPAN_RECORDS = 100_000  # a span ends once a reel has this many, so that a seek stays quick


class ReelWriter:
    def __init__(self, briefing: Briefing) -> None:
        self._memory = Memory(briefing)
        self._views: list[View] = []
        self._records = 0

    @property
    def full(self) -> bool:
        return self._records >= SPAN_RECORDS

    def add(self, view: View) -> None:
        self._views.append(view)
        self._records += len(view.rows) + len(view.plans) + len(view.died)
        for refusal in view.refusals:
            self._records += 3 + len(refusal.units)

    def take(self) -> dict[str, bytes]:
        """The content of a VIEWS chunk. The next view begins a new reel."""
        views, self._views, self._records = self._views, [], 0
        lists = zip(LAYOUTS, zip(*map(split_view, views), strict=True), strict=True)
        data = {layout.name: _write_series(layout, series) for layout, series in lists}
        remembered = views if views[0].player else []  # the truth has no ghosts
        for view in remembered[:1]:
            self._memory.update(view)
        data["ghosts"] = _write_series(UNITS, (self._memory.ghosts.rows,))
        data["seen_at"] = write_lines(self._memory.seen_at[None].astype(np.int64))
        for view in remembered[1:]:
            self._memory.update(view)
        return data


class Reel:
    """Bad data raises `InputError`, at once or when the tick that it spoils is asked for."""

    def __init__(self, data: object, briefing: Briefing, first: int, last: int) -> None:
        self.first = first
        self._table = Table(data, "views", None)
        self._briefing = briefing
        self._layouts = layouts_for(briefing)
        ticks = last - first + 1
        self._series = [_read_series(each, self._bytes(each.name), ticks) for each in self._layouts]
        self._views: dict[int, View] = {}
        self._memory: Memory | None = None
        self._remembered = first

    def view(self, tick: int) -> View:
        if tick not in self._views:
            view = join_view([series[tick - self.first] for series in self._series], self._briefing)
            if view.tick != tick:
                raise ProtocolError(f"the view of tick {tick:,} says that it is of {view.tick:,}")
            self._views[tick] = view
        return self._views[tick]

    def memory(self, tick: int) -> Memory:
        if self._memory is None or tick < self._remembered:
            self._memory, self._remembered = self._first_memory(), self.first
        while self._remembered < tick:
            self._memory.update(self.view(self._remembered + 1))
            self._remembered += 1
        return self._memory.copy()

    def _first_memory(self) -> Memory:
        (rows,) = _read_series(self._layouts[0], self._bytes("ghosts"), 1)
        (seen_at,), _ = read_lines(self._bytes("seen_at"), 0, 1, len(rows))
        check_owners(rows, self._briefing)
        if np.count_nonzero((seen_at < 0) | (seen_at >= self.first)):
            raise ProtocolError("a ghost was last seen in the future")
        # A memory is built from views alone, so show it each ghost as it was last seen.
        memory, view = Memory(self._briefing), self.view(self.first)
        order = seen_at.argsort(kind="stable")
        for seen in np.split(order, np.flatnonzero(np.diff(seen_at[order])) + 1):
            if len(seen):
                then = int(seen_at[seen[0]])
                memory.update(replace(view, tick=then, rows=rows.take(seen), died=view.died[:0]))
        memory.update(view)
        return memory

    def _bytes(self, key: str) -> bytes:
        if not isinstance(data := self._table.raw(key), bytes):
            self._table.fail(key, "must be bytes")
        return data


def _write_series(layout: Layout, series: tuple[np.ndarray, ...]) -> bytes:
    """Each tick's count; the first field in order of time; the others in order of that field."""
    counts = np.array([[len(records) for records in series]], np.int64)
    lines = layout.to_lines(np.frombuffer(b"".join([r.tobytes() for r in series]), layout.record))
    others = lines[1:].take(lines[0].argsort(kind="stable"), axis=1)
    return b"".join(write_lines(np.diff(part, prepend=0)) for part in (counts, lines[:1], others))


def _read_series(layout: Layout, data: bytes, ticks: int) -> list[np.ndarray]:
    steps, at = read_lines(data, 0, 1, ticks)
    counts = steps[0].cumsum()
    layout.check_count(int(counts.min()))
    layout.check_count(int(counts.max()))
    total = int(counts.sum())
    if total > layout.most + 4 * SPAN_RECORDS or total > len(data) + layout.slots * ticks:
        raise ProtocolError(f"{total:,} {layout.name} are too many for one span")
    lines = np.empty((len(layout.fields), total), np.int64)
    steps, at = read_lines(data, at, 1, total)
    lines[0] = steps[0].cumsum()
    steps, at = read_lines(data, at, len(lines) - 1, total)
    lines[1:, lines[0].argsort(kind="stable")] = steps.cumsum(axis=1)
    records = layout.from_lines(lines)
    ends = counts.cumsum()
    rises = np.diff(lines[0] + (np.arange(ticks).repeat(counts) << 32))
    if at != len(data) or np.count_nonzero(rises < (layout.slots == 1)):
        raise ProtocolError(f"the {layout.name} of a tick are not in order")
    return [records[end - n : end] for n, end in zip(counts.tolist(), ends.tolist(), strict=True)]
