"""Runs the lab's commands in this process."""

import contextlib
import csv
import io
import json

import typer

from fogline.cli import lab as lab_commands
from fogline.game.rules_file import load_rules
from fogline.lab.engine import Pair
from tests.support import CASES

PAIR_FILE = CASES / "lab-pair.toml"
RULES = load_rules(PAIR_FILE)
PAIR = Pair(RULES.type("tank"), RULES.type("factory"))

SMALL = """
rules = "none"
[types.{gun}]
radius = 4
sight = 5
hp = 30
speed = 2
damage = [8, {high}]
min_range = 10
max_range = 40
cooldown = 3
falloff = {falloff}
[types.hut]
radius = 10
sight = 5
hp = 50
"""


def small_rules(folder, gun="gun", high=12, falloff=0.5):
    """A gun that sees less far than it shoots, and a hut that falls to a few shots."""
    path = folder / "small.toml"
    path.write_text(SMALL.format(gun=json.dumps(gun), high=high, falloff=falloff))
    return path


def lab(*arguments):
    """What `fogline lab ...` prints on stdout. A failure comes out as its exception."""
    app = typer.Typer()
    lab_commands.register(app)
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        app(["lab", *map(str, arguments)], standalone_mode=False)
    return printed.getvalue()


def lab_run(folder, scheduler, *flags):
    return json.loads(lab("run", "--out", folder, "--scheduler", scheduler, "--json", *flags))[
        "pairs"
    ]


def rows(folder, sql):
    return list(csv.DictReader(io.StringIO(lab("query", folder, sql))))


def numbers(folder, sql):
    """The one row of an answer."""
    (row,) = csv.reader(lab("query", folder, sql).splitlines()[1:])
    return [float(value) for value in row]
