"""Where a user's settings, replays and compiled kernels live.

FOGLINE_HOME moves all of them under one folder; FOGLINE_CACHE moves the cache alone.
"""

import os
from pathlib import Path

import platformdirs


def config_dir() -> Path:
    """Settings and keys."""
    return _folder("config", platformdirs.user_config_path("fogline", appauthor=False))


def data_dir() -> Path:
    """Replays, ratings and saved scenarios."""
    return _folder("data", platformdirs.user_data_path("fogline", appauthor=False))


def cache_dir() -> Path:
    """What can be made again, such as compiled kernels."""
    if chosen := os.environ.get("FOGLINE_CACHE"):
        return Path(chosen)
    return _folder("cache", platformdirs.user_cache_path("fogline", appauthor=False))


def _folder(name: str, usual: Path) -> Path:
    home = os.environ.get("FOGLINE_HOME")
    return Path(home, name) if home else usual
