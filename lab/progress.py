"""How the lab tells whoever runs it where it is."""

import math
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

Item = TypeVar("Item")

_PRINT_SECONDS = 3.0
_RECENT_ITEMS = 40


@dataclass(frozen=True)
class Progress:
    task: str
    done: int = 0
    total: int = 0  # 0 for a step that is not counted
    seconds_left: float = 0.0

    def __str__(self) -> str:
        if not self.total:
            return self.task
        return f"{self.task}: {self.done / self.total:.0%}, {duration(self.seconds_left)} left"


Report = Callable[[Progress], None]


def silent(progress: Progress) -> None:
    """The report that tells nobody."""


def printed() -> Report:
    """A report that prints each step on stderr, and a counted one every few seconds."""
    last = -math.inf

    def report(progress: Progress) -> None:
        nonlocal last
        if not progress.total or time.monotonic() - last >= _PRINT_SECONDS:
            last = time.monotonic()
            print(progress, file=sys.stderr, flush=True)

    return report


def counted(
    items: Iterable[Item], report: Report, task: str, done: int, total: int
) -> Iterator[Item]:
    """Passes `items` on, and reports once each has been dealt with."""
    times = deque([time.monotonic()], _RECENT_ITEMS)  # so that a slow start is forgotten
    for count, item in enumerate(items, 1):
        yield item
        times.append(time.monotonic())
        left = (times[-1] - times[0]) / (len(times) - 1) * (total - done - count)
        report(Progress(task, done + count, total, left))


def duration(seconds: float) -> str:
    for unit, size in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.1f} {unit}"
    return f"{seconds:.0f} s" if seconds >= 10 else f"{seconds:.2g} s"
