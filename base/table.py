"""Checks plain data from a file or a peer, and names the source, key and value at fault."""

import math
from collections.abc import Iterable
from typing import Any, NoReturn

from fogline.base.errors import InputError, match_name, shown, suggestion

MAX_NAME = 64
REQUIRED: Any = object()


class Table:
    """One TOML table or msgpack map. Keys match in any letter case; an unknown key is an error.

    A reader given no default requires its key. With `keys=None` the keys are the user's own
    names, such as those under `[types]`, and are kept as written.
    """

    def __init__(
        self, data: object, source: str, keys: Iterable[str] | None, path: str = ""
    ) -> None:
        self.source = source
        self.path = path
        self._data: dict[str, Any] = {}
        if not isinstance(data, dict):
            raise InputError(f"{source}: {path or 'content'} = {shown(data)}: must be a table")
        known = None if keys is None else tuple(keys)
        for written, value in data.items():
            if not isinstance(written, str):
                self.fail(None, f"the key {shown(written)} must be text")
            key = written if known is None else written.strip().casefold().replace("-", "_")
            if known is not None and key not in known:
                self.fail(None, f"unknown key {shown(written)}; {suggestion(written, known)}")
            if key in self._data:
                self.fail(None, f"the key {shown(key)} is given twice")
            self._data[key] = value

    def __contains__(self, key: str) -> bool:
        return key in self._data

    def names(self) -> list[str]:
        """The keys that are present, in the order written."""
        return list(self._data)

    def fail(self, key: str | None, cause: str) -> NoReturn:
        """Refuses one key's value, or with None the whole table."""
        where = self.path if key is None else self._path_to(key)
        if key in self._data:
            where += f" = {shown(self._data[key])}"
        raise InputError(": ".join(part for part in (self.source, where, cause) if part))

    def raw(self, key: str, default: Any = REQUIRED) -> Any:
        """The value as written."""
        if key not in self._data and default is REQUIRED:
            self.fail(key, "is missing")
        return self._data.get(key, default)

    def number(
        self, key: str, default: Any = REQUIRED, low: float = -math.inf, high: float = math.inf
    ) -> float:
        if key not in self._data:
            return self.raw(key, default)
        return float(self._checked(key, self._data[key], low, high))

    def integer(
        self, key: str, default: Any = REQUIRED, low: float = -math.inf, high: float = math.inf
    ) -> int:
        """A whole number, which may be written as 3.0."""
        if key not in self._data:
            return self.raw(key, default)
        value = self._checked(key, self._data[key], low, high)
        if value != int(value):
            self.fail(key, "must be a whole number")
        return int(value)

    def flag(self, key: str, default: Any = REQUIRED) -> bool:
        value = self.raw(key, default)
        if key in self._data and not isinstance(value, bool):
            self.fail(key, "must be true or false")
        return value

    def text(self, key: str, default: Any = REQUIRED, most: int = MAX_NAME) -> str:
        value = self.raw(key, default)
        if key in self._data and not isinstance(value, str):
            self.fail(key, "must be text in quotes")
        if key in self._data and len(value) > most:
            self.fail(key, f"is longer than the limit of {most} characters")
        return value

    def texts(self, key: str, default: Any = REQUIRED) -> list[str]:
        """One text, or a list of them."""
        value = self.raw(key, default)
        if key not in self._data:
            return value
        values = value if isinstance(value, list | tuple) else [value]
        if not all(isinstance(item, str) for item in values):
            self.fail(key, "must be a name in quotes, or a list of them")
        return list(values)

    def choice(self, key: str, known: Iterable[str], what: str, default: Any = REQUIRED) -> str:
        """One of `known`, in any letter case."""
        if key not in self._data:
            return self.raw(key, default)
        return self.resolve(key, self.text(key), known, what)

    def resolve(self, key: str, name: str, known: Iterable[str], what: str) -> str:
        """The one of `known` that a name found under `key` means."""
        try:
            return match_name(name, known, what)
        except InputError as error:
            self.fail(key, str(error))

    def pair(
        self, key: str, default: Any = REQUIRED, low: float = -math.inf, high: float = math.inf
    ) -> tuple[float, float]:
        """Two numbers, such as a position."""
        if key not in self._data:
            return self.raw(key, default)
        return self._pair(key, self._data[key], low, high)

    def pairs(self, key: str, most: int, low: float, high: float) -> list[tuple[float, float]]:
        """A list of positions, empty by default."""
        return [self._pair(key, item, low, high) for item in self._list(key, most)]

    def table(self, key: str, keys: Iterable[str] | None) -> "Table":
        """A table inside this one, empty by default."""
        return Table(self.raw(key, {}), self.source, keys, self._path_to(key))

    def tables(self, key: str, keys: Iterable[str], most: int) -> list["Table"]:
        """A list of tables, empty by default. Messages count them from 1."""
        return [
            Table(item, self.source, keys, f"{self._path_to(key)}[{number}]")
            for number, item in enumerate(self._list(key, most), 1)
        ]

    def version(self, newest: int) -> int:
        """The format's version, 1 by default; one from a later Fogline is refused."""
        version = self.integer("version", 1, low=1)
        if version > newest:
            self.fail("version", f"made by a newer Fogline; this one reads up to version {newest}")
        return version

    def _path_to(self, key: str) -> str:
        key = key if key.isprintable() and len(key) <= MAX_NAME else shown(key)
        return f"{self.path}.{key}" if self.path else key

    def _list(self, key: str, most: int) -> list[Any]:
        items = self.raw(key, [])
        if not isinstance(items, list | tuple):
            self.fail(key, "must be a list")
        if len(items) > most:
            self.fail(None, f"{len(items):,} {key} are more than the limit of {most:,}")
        return list(items)

    def _pair(self, key: str, value: object, low: float, high: float) -> tuple[float, float]:
        if not isinstance(value, list | tuple) or len(value) != 2:
            self.fail(key, "must be two numbers, such as [100, 200]")
        first, second = (float(self._checked(key, item, low, high)) for item in value)
        return first, second

    def _checked(self, key: str, value: object, low: float, high: float) -> float:
        if isinstance(value, bool) or not isinstance(value, int | float):
            self.fail(key, "must be a number" + (", without quotes" * isinstance(value, str)))
        if not abs(value) < 1e300:
            self.fail(key, "must be a finite number")
        if value < low:
            self.fail(key, f"must be at least {low:,.15g}")
        if value > high:
            self.fail(key, f"must be at most {high:,.15g}")
        return value
