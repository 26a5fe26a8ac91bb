"""What rules, map and scenario files share: one set of keys, one version, one way to name them."""

from pathlib import Path

from fogline.assets import asset_names, asset_path
from fogline.base.errors import InputError, match_name, suggestion
from fogline.base.table import Table

FORMAT_VERSION = 1

# One format serves all three, so a scenario can be given as `--rules` or as `--map`.
FILE_KEYS = (
    *("version", "name", "description"),
    *("rules", "game", "types"),
    *("map", "size", "obstacles", "rocks", "starts", "points"),
    *("seed", "players", "units", "script"),
)


def locate(spec: str | Path, assets: str, what: str, folder: Path = Path()) -> Path:
    """The file that `spec` means: a built-in name in `assets`, or else a path from `folder`."""
    names = asset_names(assets)
    if isinstance(spec, str) and spec.strip().casefold() in names:
        return asset_path(assets, f"{spec.strip().casefold()}.toml")
    path = folder / Path(spec).expanduser()
    if not path.suffix and len(Path(spec).parts) <= 1 and not _exists(path):
        raise InputError(
            f"{spec!s}: no such file or built-in {what}; {suggestion(str(spec), names)}"
        )
    return path


def referenced(file: Table, key: str, name: str, assets: str, folder: Path | None) -> Path:
    """The file that another names under `key`. Data with no `folder` may name only a built-in."""
    try:
        if folder is None:
            return locate(match_name(name, asset_names(assets), key), assets, key)
        path = locate(name, assets, key, folder)
    except InputError as error:
        file.fail(key, str(error))
    if not _exists(path):
        file.fail(key, f"no such file: {path}")
    return path


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except OSError:  # a name too long for the file system
        return False
