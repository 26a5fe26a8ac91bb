"""Opens a user's stream or replay, which may be too long to read at once."""

import os
from pathlib import Path
from typing import BinaryIO

from fogline.base.errors import InputError


def open_bytes(path: str | Path) -> BinaryIO:
    try:
        return open(os.path.expanduser(path), "rb")
    except FileNotFoundError:
        raise InputError(f"{path}: no such file") from None
    except (OSError, ValueError) as error:
        cause = "it is a folder" if os.path.isdir(path) else getattr(error, "strerror", error)
        raise InputError(f"{path}: cannot be read: {cause}") from None
