"""Tells a match still being played from one that was killed: the system holds the recorder's lock.

It is let go when the file is closed or its process dies, so no stale mark is ever left behind.
"""

import contextlib
import sys
import time
from typing import BinaryIO

_TRIES, _PAUSE = 5, 0.002  # someone who only looks holds the lock for an instant

if sys.platform == "win32":
    import msvcrt

    _FAR_BYTE = 2**31 - 2  # Windows bars reading what is locked, so lock a byte that is not there

    def _set(file: BinaryIO, mode: int) -> None:
        place = file.tell()
        file.seek(_FAR_BYTE)
        try:
            msvcrt.locking(file.fileno(), mode, 1)
        finally:
            file.seek(place)

    _HOLD = _LOOK = msvcrt.LK_NBLCK
    _RELEASE = msvcrt.LK_UNLCK
else:
    import fcntl

    def _set(file: BinaryIO, mode: int) -> None:
        fcntl.flock(file, mode | fcntl.LOCK_NB)

    _HOLD, _LOOK, _RELEASE = fcntl.LOCK_EX, fcntl.LOCK_SH, fcntl.LOCK_UN


def claim(file: BinaryIO) -> bool:
    """Marks a replay as live until `file` is closed. False if another recorder has it."""
    return _take(file, _HOLD, 20 * _TRIES)


def is_live(file: BinaryIO) -> bool:
    if not _take(file, _LOOK, _TRIES):
        return True
    with contextlib.suppress(OSError):
        _set(file, _RELEASE)
    return False


def _take(file: BinaryIO, mode: int, tries: int) -> bool:
    for _ in range(tries):
        try:
            _set(file, mode)
        except (BlockingIOError, PermissionError):
            time.sleep(_PAUSE)
            continue
        except OSError:  # a file system with no locks can still hold replays
            pass
        return True
    return False
