"""Keeps Ctrl+C, which reaches a whole process group, from children that are still starting."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def interrupts_held(*, spawning: bool = False) -> Iterator[None]:
    """Puts Ctrl+C off until the block ends. Processes started in it leave Ctrl+C to their parent.

    Set `spawning` if `multiprocessing` starts them.
    """
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    if spawning:
        from multiprocessing import resource_tracker

        resource_tracker.ensure_running()  # it lifts the mask when it starts
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
