"""Compiles some kernels into the cache in a second process, so a first launch uses two cores."""

import os
import runpy
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import fogline


@contextmanager
def alongside(module: str) -> Iterator[None]:
    """Runs `module` as a script while the block runs, and waits for it at the end.

    It only fills the cache, so if it fails, the kernels are simply compiled here.
    """
    home = os.path.dirname(fogline.__path__[0])
    start = f"import sys; sys.path.insert(0, sys.argv[1]); import {__name__} as it; it.serve()"
    quiet = subprocess.DEVNULL
    command = [sys.executable, "-P", "-c", start, home, module]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet) as helper:
        yield
        helper.wait()


def serve() -> None:
    """The second process. It ends when its parent does, however that ends."""

    def watch() -> None:
        os.read(0, 1)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
    runpy.run_module(sys.argv[2], run_name="__main__")
