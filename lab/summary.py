"""Pools a pair's points into its summary, which is the paper's Table I."""

from collections.abc import Mapping
from typing import Any

from fogline.base.files import write_atomically
from fogline.lab.query import records
from fogline.lab.store import DataSet
from fogline.lab.tables import to_parquet

# Each variance is the scatter within the points plus that of their means.
_POOL = """
    WITH grand AS (
        SELECT sum(ticks_mean * runs) / sum(runs) AS ticks,
            sum(damage_mean * shots) / sum(shots) AS damage,
            sum(run_damage_mean * runs) / sum(runs) AS run_damage
        FROM points
    )
    SELECT sum(runs) AS runs, sum(invalid) AS invalid, sum(shots) AS shots,
        min(ticks_min) AS ticks_min, max(ticks_max) AS ticks_max,
        any_value(ticks) AS ticks_mean, {ticks} AS ticks_sd,
        min(damage_min) AS damage_min, max(damage_max) AS damage_max,
        any_value(damage) AS damage_mean, {damage} AS damage_sd,
        min(run_damage_min) AS run_damage_min, max(run_damage_max) AS run_damage_max,
        any_value(run_damage) AS run_damage_mean, {run_damage} AS run_damage_sd
    FROM points, grand
"""
_DEVIATION = """sqrt(
    sum(({count} - 1) * coalesce({of}_sd, 0) ** 2 + {count} * ({of}_mean - {of}) ** 2)
    / nullif(sum({count}) - 1, 0))"""
_COUNTS = {"ticks": "runs", "damage": "shots", "run_damage": "runs"}
_LABELS = {
    "ticks": "Time (ticks)",
    "damage": "Damage of a shot",
    "run_damage": "Mean damage in a run",
}


def write_summary(data: DataSet) -> None:
    plan = data.plan()
    sql = _POOL.format_map({of: _DEVIATION.format(of=of, count=n) for of, n in _COUNTS.items()})
    (row,) = records({"points": data.files("points")}, sql)
    row |= {"points": plan.points, "runs_per_point": plan.runs_per_point, "spacing": plan.spacing}
    row |= {"seed": str(plan.seed), "key": plan.subject.key, **plan.subject.labels}
    write_atomically(data.summary, to_parquet("pairs", row))


def read_summary(data: DataSet) -> dict[str, Any]:
    return records({"pairs": [data.summary]}, "SELECT * FROM pairs")[0]


def table_one(summary: Mapping[str, Any]) -> list[list[str]]:
    """The cells of Table I, header first. The paper leaves open what its damage is, so both are."""
    rows = [["", "Min.", "Max.", "Avg.", "St. dev.", "Diff."]]
    for of, label in _LABELS.items():
        low, high, mean, sd = (summary[f"{of}_{part}"] for part in ("min", "max", "mean", "sd"))
        numbers = (low, high, mean, sd, None if low is None else high - low)
        rows.append([label, *map(_cell, numbers)])
    return rows


def _cell(number: float | None) -> str:
    if number is None:
        return "-"
    return f"{number:,}" if isinstance(number, int) else f"{number:,.2f}"
