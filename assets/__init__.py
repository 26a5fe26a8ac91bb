"""The data that ships with Fogline: rules, maps, scenarios, the theme and combat tables."""

from importlib import resources
from pathlib import Path


def asset_path(*parts: str) -> Path:
    """Where a shipped file or folder is."""
    return Path(str(resources.files(__name__).joinpath(*parts)))


def asset_names(folder: str, suffix: str = ".toml") -> list[str]:
    """The built-in names in one folder, such as "rules" or "maps"."""
    return sorted(path.stem for path in asset_path(folder).glob(f"*{suffix}"))
