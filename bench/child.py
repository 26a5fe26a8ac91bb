"""Runs a part of a benchmark in a process of its own."""

import multiprocessing
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from fogline.base.interrupts import interrupts_held


@contextmanager
def child(work: Callable[..., object], *arguments: object, grace: float = 0) -> Iterator[Any]:
    """Starts `work(pipe, *arguments)`, and yields the pipe's other end.

    The process is killed when the block ends: at once if it failed, and otherwise `grace` seconds
    after its pipe has closed.
    """
    spawn = multiprocessing.get_context("spawn")
    ours, theirs = spawn.Pipe()
    process = spawn.Process(target=_run, args=(work, theirs, *arguments), daemon=True)
    with interrupts_held(spawning=True):
        process.start()
    theirs.close()
    try:
        yield ours
        ours.close()
        process.join(grace)
    finally:
        process.kill()
        process.join()
        ours.close()


def _run(work: Callable[..., object], *arguments: object) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends it
    work(*arguments)
