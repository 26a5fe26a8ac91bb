"""Sees that Ctrl+C reaches the command itself, and not children that are still starting."""

import _thread
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


def repeat_lost_interrupts() -> None:
    """Python drops a Ctrl+C that lands in a callback from C, as it may while kernels load."""
    usual = sys.unraisablehook

    def notice(lost: Any) -> None:
        if isinstance(lost.exc_value, KeyboardInterrupt):
            threading.Timer(0.01, _thread.interrupt_main).start()  # at once, it would land here
        else:
            usual(lost)

    sys.unraisablehook = notice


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
