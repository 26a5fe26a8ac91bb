"""Gives a referee the event loop's clock, and keeps one match's failure from the others."""

import asyncio
import logging
import math
import time
from collections import Counter
from collections.abc import Callable

from fogline.base.errors import FoglineError
from fogline.net import messages as m
from fogline.net.guards import TICK_RATION, Bucket
from fogline.net.peer import Peer
from fogline.net.plan import Plan, Report
from fogline.net.referee import Referee

log = logging.getLogger("fogline.server")

_SLOWEST_COUNTED_MS = 1000


class LiveMatch:
    """One match on the running loop. It is laid out on a thread, as that may take a while."""

    def __init__(
        self,
        plan: Plan,
        on_state: Callable[[str], None],
        on_end: Callable[[Report], None],
        venue: "InProcess | None" = None,
    ) -> None:
        self.plan = plan
        self.notify: Callable[[str], None] = lambda text: None
        self._loop = asyncio.get_running_loop()
        self._on_state = on_state
        self._on_end: Callable[[Report], None] | None = on_end
        self._venue = venue or InProcess()
        self._venue.playing.add(self)
        self._ration = Bucket(TICK_RATION)
        self._referee: Referee | None = None
        self._timer: asyncio.Handle | None = None
        self._due = math.inf
        self._loop.run_in_executor(None, Referee, plan).add_done_callback(self._begin)

    @property
    def done(self) -> bool:
        return self._on_end is None and self._referee is None

    def admit(self, peer: Peer, player: int) -> None:
        self._guarded(lambda referee: referee.admit(peer, player, self._loop.time()))

    def dismiss(self, peer: Peer) -> None:
        self._guarded(lambda referee: referee.release(peer, self._loop.time()))

    def resign(self, player: int) -> None:
        self._guarded(lambda referee: referee.resign(player))

    def set_pace(self, wish: m.Pace) -> None:
        self._guarded(lambda referee: referee.set_pace(wish, self._loop.time()))

    def stop(self, why: str) -> None:
        referee, self._referee = self._referee, None
        if self._timer:
            self._timer.cancel()
        try:
            if referee:
                referee.stop(why)
        except Exception:
            log.exception("match %s could not be closed", self.plan.id)
        self._end(referee.report if referee and referee.report else Report(None, failure=why))

    def _begin(self, built: "asyncio.Future[Referee]") -> None:
        if error := built.exception():
            self._fail(error)
        elif self._on_end is None:
            built.result().stop("it was called off")
        else:
            referee = self._referee = built.result()
            referee.wake, referee.notify = self._schedule, lambda text: self.notify(text)
            referee.begin(self._loop.time())
            self._on_state("playing")
            self._schedule()

    def _schedule(self) -> None:
        referee = self._referee
        due = math.inf if referee is None else 0.0 if referee.done else referee.due()
        if due < self._due:  # a timer that proves too early only asks again
            if self._timer:
                self._timer.cancel()
            self._due = due
            self._timer = self._loop.call_at(due, self._tick)

    def _tick(self) -> None:
        due, self._due = self._due, -math.inf  # nothing is scheduled from within a tick
        if referee := self._referee:
            tick, paced, began = referee.match.tick, referee.paced, time.thread_time()
            self._guarded(lambda referee: referee.advance(max(due, self._loop.time())))
            if paced and referee.match.tick > tick:
                late = math.ceil(1000 * (self._loop.time() - due))
                self._venue.lateness[min(late, _SLOWEST_COUNTED_MS)] += 1
            if referee.done:
                self._referee = None
            if referee.report:
                self._end(referee.report)
            elif self.plan.rationed and len(self._venue.playing) > 1:
                self._charge(tick, time.thread_time() - began)
        self._due = math.inf
        self._schedule()

    def _charge(self, tick: int, seconds: float) -> None:
        if not self._ration.take(tick, seconds):
            self.stop("this room's own map or rules take more time than a shared server can give")

    def _guarded(self, action: Callable[[Referee], None]) -> None:
        try:
            if self._referee:
                action(self._referee)
        except Exception as error:
            self._fail(error)

    def _fail(self, error: BaseException) -> None:
        if isinstance(error, FoglineError):
            self.stop(str(error))
        else:
            log.error("match %s failed", self.plan.id, exc_info=error)
            self.stop(f"the match failed on the server ({type(error).__name__})")

    def _end(self, report: Report) -> None:
        on_end, self._on_end = self._on_end, None
        self._venue.playing.discard(self)
        if on_end:
            on_end(report)


class InProcess:
    """The venue of a server that runs its matches itself."""

    def __init__(self) -> None:
        self.playing: set[LiveMatch] = set()
        self.lateness: Counter[int] = Counter()  # ticks, by the ms from their deadline to their end

    def launch(
        self, plan: Plan, on_state: Callable[[str], None], on_end: Callable[[Report], None]
    ) -> LiveMatch:
        return LiveMatch(plan, on_state, on_end, self)
