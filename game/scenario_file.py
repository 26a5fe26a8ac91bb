"""Reads and writes scenarios, as TOML files and as plain data."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import tomli_w

from fogline.base.errors import InputError
from fogline.base.files import read_toml, write_atomically
from fogline.base.table import Table
from fogline.game import limits
from fogline.game.briefing import Seat, read_seats
from fogline.game.deploy import check_placements, standard_scenario
from fogline.game.file_keys import FILE_KEYS, locate
from fogline.game.map_file import map_to_data, read_map
from fogline.game.orders import KINDS, Order
from fogline.game.rules import Rules
from fogline.game.rules_file import read_rules, rules_to_data
from fogline.game.scenario import Cue, Placement, Scenario
from fogline.game.seeds import SEED_BITS

_UNIT_KEYS = ("name", "player", "type", "at", "hp")
_ARGUMENTS = ("to", "target", "heading", "type", "line_to", "queue", "repeat")
_FAR = {"low": -limits.MAX_LENGTH, "high": limits.MAX_LENGTH}


def load_scenario(spec: str | Path) -> Scenario:
    """The scenario in a file, or one of the gallery by name."""
    path = locate(spec, "scenarios", "scenario")
    return _read(Table(read_toml(path), str(path), FILE_KEYS), path.parent)


def save_scenario(scenario: Scenario, path: str | Path) -> None:
    """Writes a file that holds its own rules and map. A failure leaves the old file as it was."""
    write_atomically(path, tomli_w.dumps(scenario_to_data(scenario)))


def scenario_from_data(data: object, source: str) -> Scenario:
    """A scenario as `scenario_to_data` gave it. This opens no file that the data names."""
    return _read(Table(data, source, FILE_KEYS), None)


def scenario_to_data(scenario: Scenario) -> dict[str, Any]:
    """A whole scenario, its secret seed included, fit for TOML, JSON and msgpack."""
    return {
        **rules_to_data(scenario.rules),
        **map_to_data(scenario.map),
        "seed": scenario.seed if abs(scenario.seed) < 2**53 else str(scenario.seed),
        "players": [asdict(seat) for seat in scenario.seats],
        "units": [_given(unit, _UNIT_KEYS) for unit in scenario.units],
        "script": [
            {"tick": c.tick, "unit": list(c.units), "order": c.kind.label, **_given(c, _ARGUMENTS)}
            for c in scenario.script
        ],
    }


def _given(item: object, keys: tuple[str, ...]) -> dict[str, Any]:
    return {
        key: list(value) if isinstance(value, tuple) else value
        for key in keys
        if (value := getattr(item, key)) is not None and value is not False
    }


def _read(file: Table, folder: Path | None) -> Scenario:
    rules, map, seed = read_rules(file, folder), read_map(file, folder), _read_seed(file)
    seats = {seat.player: seat for seat in read_seats(file, "players")}
    if "units" not in file and map.starts:
        default = [Seat(player, player) for player in range(1, len(map.starts) + 1)]
        _read_script(file, rules, {})
        return standard_scenario(rules, map, list(seats.values()) or default, seed)
    units: list[Placement] = []
    names: dict[str, None] = {}
    for table in file.tables("units", _UNIT_KEYS, limits.MAX_UNITS):
        units.append(unit := _read_unit(table, rules))
        if unit.name in names:
            table.fail("name", "another unit has this name")
        if unit.name is not None:
            names[unit.name] = None
        if unit.player not in seats:
            seats[unit.player] = Seat(unit.player, unit.player)
    script = _read_script(file, rules, names)
    seated = tuple(seats[player] for player in sorted(seats))
    scenario = Scenario(rules, map, seated, tuple(units), script, seed)
    check_placements(scenario, file.source)
    return scenario


def _read_seed(file: Table) -> int:
    """Past 53 bits a seed is written as text, which every format can hold."""
    written = file.raw("seed", 0)
    if isinstance(written, str) and written.isascii() and len(written) <= 40:
        digits = written.removeprefix("-")
        if digits.isdigit() and int(digits) < 2**SEED_BITS:
            return int(written)
    return file.integer("seed", 0, -(2**SEED_BITS) + 1, 2**SEED_BITS - 1)


def _read_unit(table: Table, rules: Rules) -> Placement:
    kind = rules.type(table.choice("type", [kind.name for kind in rules.types], "type"))
    return Placement(
        player=table.integer("player", low=1, high=limits.MAX_PLAYERS),
        type=kind.name,
        at=table.pair("at", **_FAR),
        name=table.text("name", None),
        hp=table.number("hp", None, 1e-9, kind.hp),
    )


def _read_script(file: Table, rules: Rules, names: dict[str, None]) -> tuple[Cue, ...]:
    cues = []
    for table in file.tables("script", ("tick", "unit", "order", *_ARGUMENTS), limits.MAX_SCRIPT):
        target = table.text("target", None)
        cue = Cue(
            tick=table.integer("tick", low=0, high=limits.MAX_TICKS),
            units=tuple(table.resolve("unit", name, names, "unit") for name in table.texts("unit")),
            kind=KINDS[table.choice("order", KINDS, "order")],
            to=table.pair("to", None, **_FAR),
            target=None if target is None else table.resolve("target", target, names, "unit"),
            heading=table.integer("heading", None, 0, 255),
            type=table.choice("type", [kind.name for kind in rules.types], "type", None),
            line_to=table.pair("line_to", None, **_FAR),
            queue=table.flag("queue", False),
            repeat=table.flag("repeat", False),
        )
        try:
            Order(cue.kind, [], **{**_given(cue, _ARGUMENTS), "target": target and 0})
        except InputError as error:
            table.fail(None, str(error))
        cues.append(cue)
    return tuple(cues)
