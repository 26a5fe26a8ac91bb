"""The store's tables: their columns, and how rows become Parquet."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

_TEXT = pa.dictionary(pa.int8(), pa.string())
_TYPES = {"text": pa.string(), "label": _TEXT, "real": pa.float64(), "flag": pa.bool_()}
_TYPES |= {"int": pa.int32(), "long": pa.int64()}


def _schema(columns: str) -> pa.Schema:
    named = (column.split() for column in columns.split(","))
    return pa.schema([(name, _TYPES[kind]) for name, kind in named])


_PAIR = "attacker label, target label"
_SUMMARY = """
    runs long, invalid long, shots long,
    ticks_min long, ticks_max long, ticks_mean real, ticks_sd real,
    damage_min real, damage_max real, damage_mean real, damage_sd real,
    run_damage_min real, run_damage_max real, run_damage_mean real, run_damage_sd real"""
_SIDES = "attacker label, attackers int, target label, targets int"

SCHEMAS = {
    "runs": _schema(f"""{_PAIR}, x real, y real, run int, ticks long, shots int,
        damage_min real, damage_max real, damage_mean real, engine label, valid flag"""),
    "shots": _schema(f"""{_PAIR}, x real, y real, run int, shot int, tick long, damage real,
        engine label"""),
    "points": _schema(f"{_PAIR}, x real, y real, distance real, {_SUMMARY}, engine label"),
    "pairs": _schema(f"""{_PAIR}, points long, runs_per_point int, spacing real, {_SUMMARY},
        engine label, seed text, key text"""),
    "failed": _schema(f"{_PAIR}, reason text, engine label, key text"),
    "battles": _schema(f"""{_SIDES}, run int, winner text, ticks long,
        attackers_left int, targets_left int, attacker_hp_left real, target_hp_left real"""),
}  # fmt: skip

# Rolled numbers never repeat, so a dictionary only slows them, and byte planes pack them better.
_ROLLED = ("damage", "damage_min", "damage_max", "damage_mean")


def to_parquet(name: str, columns: Mapping[str, Any]) -> bytes:
    """One file of a table. A single value stands for a whole column, and a masked one is NULL."""
    schema = SCHEMAS[name]
    length = next((len(c) for c in columns.values() if isinstance(c, np.ndarray | list)), 1)
    table = pa.table([_column(columns[f.name], f.type, length) for f in schema], schema=schema)
    rolled = [column for column in _ROLLED if column in schema.names]
    sink = pa.BufferOutputStream()
    pq.write_table(
        table,
        sink,
        compression="zstd",
        compression_level=1,
        row_group_size=122_880,
        use_dictionary=[column for column in schema.names if column not in rolled],
        use_byte_stream_split=rolled,
    )
    return sink.getvalue().to_pybytes()


def _column(values: Any, kind: pa.DataType, length: int) -> pa.Array:
    if kind == _TEXT:
        return pa.DictionaryArray.from_arrays(np.zeros(length, np.int8), [values])
    if not isinstance(values, np.ndarray | list):
        values = [values] * length
    return pa.array(values, kind)
