"""Writes CSV in which a user's text stays text when a spreadsheet opens it."""

import csv
from collections.abc import Iterable
from types import SimpleNamespace
from typing import TextIO

FORMULA_STARTS = ("=", "+", "-", "@")


def cell(value: object) -> object:
    """A value for a CSV writer. Text that would be read as a formula gets an apostrophe first."""
    if isinstance(value, str) and (
        value.lstrip().startswith(FORMULA_STARTS) or value.startswith(("\t", "\r"))
    ):
        return "'" + value
    return value


def write_rows(file: TextIO, rows: Iterable[Iterable[object]]) -> None:
    """Writes rows, a header being one more. Open `file` with `newline=""`."""
    # The writer quotes a carriage return only if its own line ending has one.
    lines = SimpleNamespace(write=lambda line: file.write(line.removesuffix("\r\n") + "\n"))
    csv.writer(lines).writerows([cell(value) for value in row] for row in rows)
