"""A reel: one viewer's views over one span, and the ghosts at its start. It plays alone."""

from dataclasses import replace

import numpy as np

from fogline.base.table import Table
from fogline.game.briefing import Briefing
from fogline.game.memory import Memory
from fogline.game.view import View
from fogline.net.codecs.differential import DifferenceDecoder, DifferenceEncoder
from fogline.net.codecs.fields import NOTES, UNITS, layouts_for
from fogline.net.codecs.parts import check_owners
from fogline.net.codecs.planes import Planes, read_sheet, write_sheet
from fogline.net.frames import ProtocolError


class ReelWriter:
    def __init__(self, briefing: Briefing) -> None:
        self._encoder = DifferenceEncoder(briefing, Planes)
        self._memory = Memory(briefing)
        self._views: list[bytes] = []
        self._ghosts = b""

    def add(self, view: View) -> None:
        if view.player:  # the truth has no ghosts
            self._memory.update(view)
        if not self._views:
            self._encoder.reset()
            ghosts = UNITS.to_sheet(self._memory.ghosts.rows)
            seen_at = np.array([ghosts[0], self._memory.seen_at])
            parts = (*write_sheet(UNITS.empty(), ghosts), *write_sheet(NOTES.empty(), seen_at))
            self._ghosts = b"".join(parts)
        self._views.append(self._encoder.encode(view))

    def take(self) -> dict[str, object]:
        """The content of a VIEWS chunk. The next view begins a new reel."""
        views, self._views = self._views, []
        return {"ghosts": self._ghosts, "views": views}


class Reel:
    """Decodes views as they are asked for, and keeps them. Bad data raises `InputError`."""

    def __init__(self, data: object, briefing: Briefing, first: int, last: int) -> None:
        table = Table(data, "views", None)
        self.first, self.last = first, last
        self._briefing = briefing
        self._payloads, self._ghosts = table.raw("views"), table.raw("ghosts")
        if not isinstance(self._payloads, list) or len(self._payloads) != last - first + 1:
            table.fail(None, "there must be one for each tick")
        if {type(self._ghosts), *map(type, self._payloads)} != {bytes}:
            table.fail(None, "each must be bytes")
        self._decoder = DifferenceDecoder(briefing, Planes)
        self._views: list[View] = []
        self._memory: Memory | None = None
        self._remembered = first

    def view(self, tick: int) -> View:
        while (due := self.first + len(self._views)) <= tick:
            view = self._decoder.decode(self._payloads[len(self._views)])
            if view.tick != due:
                raise ProtocolError(f"the view of tick {due:,} says that it is of {view.tick:,}")
            self._views.append(view)
        return self._views[tick - self.first]

    def memory(self, tick: int) -> Memory:
        if self._memory is None or tick < self._remembered:
            self._memory, self._remembered = self._first_memory(), self.first
        while self._remembered < tick:
            self._memory.update(self.view(self._remembered + 1))
            self._remembered += 1
        return self._memory.copy()

    def _first_memory(self) -> Memory:
        ghosts, at = read_sheet(UNITS, UNITS.empty(), self._ghosts, 0)
        seen_at, _ = read_sheet(NOTES, NOTES.empty(), self._ghosts, at)
        rows = layouts_for(self._briefing)[0].to_records(ghosts)
        check_owners(rows, self._briefing)
        if not np.array_equal(ghosts[0], seen_at[0]):
            raise ProtocolError("each ghost must have the tick at which it was last seen")
        if np.count_nonzero((seen_at[1] < 0) | (seen_at[1] >= self.first)):
            raise ProtocolError("a ghost was last seen in the future")
        # A memory is built from views alone, so show it each ghost as it was last seen.
        memory, view = Memory(self._briefing), self.view(self.first)
        for tick in np.unique(seen_at[1]).tolist():
            seen = rows.compress(seen_at[1] == tick)
            memory.update(replace(view, tick=tick, rows=seen, died=view.died[:0]))
        memory.update(view)
        return memory
