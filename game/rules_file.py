"""Reads rules from a file or a peer, and turns them back into plain data."""

import dataclasses
from pathlib import Path
from typing import Any

from fogline.assets import asset_names
from fogline.base.errors import InputError
from fogline.base.files import read_toml
from fogline.base.table import MAX_NAME, Table
from fogline.game import limits
from fogline.game.file_keys import FILE_KEYS, FORMAT_VERSION, locate, referenced
from fogline.game.rules import SHAPES, Rules, UnitType

DEFAULT_RULES = "skirmish"
_MAX_BASES = 8
_TYPE_KEYS = tuple(field.name for field in dataclasses.fields(UnitType) if field.name != "name")
_WHOLE_SETTINGS = {
    "unit_cap": (1, limits.MAX_UNITS),
    "replicate_ticks": (1, 1_000_000),
    "start_funds": (0, limits.MAX_FUNDS),
    "income": (0, 1_000_000),
    "point_income": (0, 1_000_000),
    "capture_ticks": (0, 1_000_000),
    "score_to_win": (0, 1_000_000),
    "time_limit": (0, limits.MAX_TICKS),
}
_GAME_KEYS = ("name", "start_units", "replicate_near", *_WHOLE_SETTINGS)
_NO_RULES = Rules("custom", ())


def rules_names() -> list[str]:
    return asset_names("rules")


def load_rules(spec: str | Path = DEFAULT_RULES) -> Rules:
    """The rules with a built-in name, or in a file."""
    return _load(locate(spec, "rules", "rules"), 0)


def declared_types(spec: str | Path) -> tuple[str, ...]:
    """The types that a rules file means to be about.

    That is all of them, unless the file has types and names no base: then it is only its own.
    """
    path = locate(spec, "rules", "rules")
    table = Table(read_toml(path), str(path), FILE_KEYS)
    own = [name.casefold() for name in table.table("types", None).names()]
    names = [kind.name for kind in read_rules(table, path.parent).types]
    return tuple(name for name in names if "rules" in table or not own or name.casefold() in own)


def rules_from_data(data: object, source: str) -> Rules:
    """Rules as `rules_to_data` gave them. This opens no file that the data names."""
    return read_rules(Table(data, source, FILE_KEYS), None)


def rules_to_data(rules: Rules) -> dict[str, Any]:
    """Whole rules as plain data, fit for TOML, JSON and msgpack."""
    game = {key: getattr(rules, key) for key in _GAME_KEYS}
    game["start_units"] = dict(rules.start_units)
    types = {
        kind.name: {
            key: list(value) if isinstance(value, tuple) else value
            for key in _TYPE_KEYS
            if (value := getattr(kind, key)) is not None
        }
        for kind in rules.types
    }
    return {"version": FORMAT_VERSION, "rules": "none", "game": game, "types": types}


def read_rules(file: Table, folder: Path | None, depth: int = 0) -> Rules:
    """The rules that a file states, over its base. With no `folder`, a base must be built in."""
    file.version(FORMAT_VERSION)
    base = _NO_RULES
    if (name := file.text("rules", "classic", most=4096)).casefold() != "none":
        if depth > _MAX_BASES:
            file.fail("rules", f"rules build on each other in a circle, or over {_MAX_BASES} deep")
        base = _load(referenced(file, "rules", name, "rules", folder), depth + 1)
    types = _read_types(file, base)
    game = file.table("game", _GAME_KEYS)
    settings: dict[str, Any] = {
        key: game.integer(key, getattr(base, key), *span) for key, span in _WHOLE_SETTINGS.items()
    }
    return Rules(
        name=game.text("name", base.name),
        types=types,
        start_units=_read_start(game, types) if "start_units" in game else base.start_units,
        replicate_near=game.number("replicate_near", base.replicate_near, 0, limits.MAX_LENGTH),
        **settings,
    )


def _load(path: Path, depth: int) -> Rules:
    data = read_toml(path)
    if not data:
        raise InputError(f"{path}: the file is empty")
    return read_rules(Table(data, str(path), FILE_KEYS), path.parent, depth)


def _read_types(file: Table, base: Rules) -> tuple[UnitType, ...]:
    written = file.table("types", None)
    types = {kind.name: kind for kind in base.types}
    spelling = {name.casefold(): name for name in types}
    names: dict[str, str] = {}  # from the name that counts to the name as written
    for name in written.names():
        if not name.strip() or len(name) > MAX_NAME or not name.isprintable():
            written.fail(None, f"a type's name must be 1 to {MAX_NAME} printable characters")
        known = spelling.setdefault(name.casefold(), name)
        if known in names:
            written.fail(None, f"{names[known]!r} and {name!r} differ only in letter case")
        names[known] = name
    if not 1 <= len(spelling) <= limits.MAX_TYPES:
        written.fail(None, f"there must be 1 to {limits.MAX_TYPES} types, not {len(spelling)}")
    for known, name in names.items():
        types[known] = _read_type(known, written.table(name, _TYPE_KEYS), list(spelling.values()))
    return tuple(types.values())


def _read_type(name: str, table: Table, all_names: list[str]) -> UnitType:
    if isinstance(table.raw("damage", 0), list | tuple):
        low, high = table.pair("damage", low=0, high=limits.MAX_HP)
    else:
        low = high = table.number("damage", 0.0, 0, limits.MAX_HP)
    makes = None
    if "makes" in table:
        makes = tuple(table.resolve("makes", t, all_names, "type") for t in table.texts("makes"))
    kind = UnitType(
        name=name,
        radius=table.number("radius", low=limits.MIN_RADIUS, high=limits.MAX_RADIUS),
        sight=table.number("sight", low=0, high=limits.MAX_LENGTH),
        hp=table.number("hp", low=0.001, high=limits.MAX_HP),
        speed=table.number("speed", 0.0, 0, limits.MAX_SPEED),
        damage=(low, high),
        min_range=table.number("min_range", 0.0, 0, limits.MAX_LENGTH),
        max_range=table.number("max_range", 0.0, 0, limits.MAX_LENGTH),
        cooldown=table.integer("cooldown", 1, 1, 1_000_000),
        falloff=table.number("falloff", 0.0, 0, 1),
        cost=table.integer("cost", 0, 0, limits.MAX_FUNDS),
        replicate_ticks=table.integer("replicate_ticks", None, 1, 1_000_000),
        makes=makes,
        vital=table.flag("vital", False),
        shape=table.choice("shape", SHAPES, "shape", "circle"),
        description=table.text("description", "", most=500),
    )
    if low > high:
        table.fail("damage", "the low end must come first")
    if kind.min_range > kind.max_range:
        table.fail("min_range", f"must not exceed max_range, which is {kind.max_range:g}")
    if kind.armed and "max_range" not in table:
        table.fail("max_range", "is missing, and a type with damage needs one")
    return kind


def _read_start(game: Table, types: tuple[UnitType, ...]) -> tuple[tuple[str, int], ...]:
    counts = game.table("start_units", None)
    names = [kind.name for kind in types]
    most = limits.MAX_UNITS // limits.MAX_PLAYERS
    start = tuple(
        (counts.resolve(name, name, names, "type"), counts.integer(name, low=0, high=most))
        for name in counts.names()
    )
    if sum(count for _, count in start) > most:
        counts.fail(None, f"more than the limit of {most:,} starting units for a player")
    return start
