"""Heat maps of damage and time to kill around a building. The shipped tables need no extra."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np

from fogline.base.extras import require
from fogline.game.combat_tables import RangeTable, pair_key, shipped_tables
from fogline.game.rules import Rules

_RING_STEPS = 256  # from the centre to the edge, when rings are drawn on a lattice


@dataclass(frozen=True, eq=False)
class HeatMap:
    """The measures "damage" and "ticks" on a square lattice whose middle is the building's."""

    COLORS: ClassVar = ((68, 1, 84), (59, 82, 139), (33, 145, 140), (94, 201, 98), (253, 231, 37))

    spacing: float
    cells: Mapping[str, np.ndarray]  # [y, x]; NaN where the attacker cannot stand or shoot

    @classmethod
    def of_points(cls, points: Mapping[str, np.ndarray], spacing: float) -> "HeatMap":
        x, y = (np.rint(points[axis] / spacing).astype(int) for axis in "xy")
        steps = max(np.abs(x).max(), np.abs(y).max())
        cells = {name: np.full((2 * steps + 1,) * 2, np.nan) for name in ("damage", "ticks")}
        for name, grid in cells.items():
            grid[y + steps, x + steps] = points[name]
        return cls(spacing, cells)

    @classmethod
    def of_rings(cls, table: RangeTable) -> "HeatMap":
        spacing = float(table.edges[-1]) / _RING_STEPS
        axis = spacing * np.arange(-_RING_STEPS, _RING_STEPS + 1)
        distance = np.hypot(axis, axis[:, None])
        ring = np.searchsorted(table.edges[1:-1], distance)
        inside = (table.edges[0] <= distance) & (distance <= table.edges[-1])
        rings = {"damage": table.damage, "ticks": table.ticks}
        return cls(spacing, {name: np.where(inside, v[ring], np.nan) for name, v in rings.items()})

    @property
    def extent(self) -> float:
        """It covers -extent to extent on both axes."""
        return len(self.cells["ticks"]) * self.spacing / 2

    def span(self, measure: str) -> tuple[float, float]:
        return float(np.nanmin(self.cells[measure])), float(np.nanmax(self.cells[measure]))

    def at(self, measure: str, x: float, y: float) -> float:
        """The value at a place relative to the building, or NaN."""
        cells = self.cells[measure]
        column, row = (math.floor((along + self.extent) / self.spacing) for along in (x, y))
        inside = min(column, row) >= 0 and max(column, row) < len(cells)
        return float(cells[row, column]) if inside else math.nan

    def grid(self, measure: str, size: int = 256) -> np.ndarray:
        """The values at the pixels of a square picture."""
        cells = self.cells[measure]
        nearest = ((np.arange(size) + 0.5) * len(cells) / size).astype(int)
        return cells[np.ix_(nearest, nearest)]

    def rgba(self, measure: str, size: int = 256) -> np.ndarray:
        """That picture in `COLORS`, clear where there is no value."""
        values, (low, high) = self.grid(measure, size), self.span(measure)
        shares = np.nan_to_num((values - low) / (high - low) if high > low else values * 0 + 0.5)
        stops = np.linspace(0, 1, len(self.COLORS))
        channels = [np.interp(shares, stops, channel) for channel in zip(*self.COLORS, strict=True)]
        return np.dstack([*channels, 255 * np.isfinite(values)]).round().astype(np.uint8)


def heat_map(rules: Rules, attacker: str, target: str, store: Path | None = None) -> HeatMap | None:
    """From a `lab run` folder or else the shipped tables; None if neither has these definitions."""
    pair = rules.type(attacker), rules.type(target)
    if store is not None and (stored := _stored(store, pair_key(*pair))) is not None:
        return stored
    table = shipped_tables().range_table(*pair)
    return None if table is None else HeatMap.of_rings(table)


def _stored(folder: Path, key: str) -> HeatMap | None:
    require("lab", "duckdb", "pyarrow")
    from fogline.lab.engines.native import FoglineEngine
    from fogline.lab.query import point_means
    from fogline.lab.store import Store

    for data in Store(folder).data_sets():
        plan = data.plan()
        pair, version = plan.subject.pair, plan.subject.version
        fresh = pair_key(pair.attacker, pair.target) == key and version == FoglineEngine().version()
        if fresh and data.finished and np.isfinite((points := point_means(data))["ticks"]).any():
            return HeatMap.of_points(points, plan.spacing)
    return None
