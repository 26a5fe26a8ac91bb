"""Reads a store with DuckDB, which may write nothing, read nothing else and download nothing."""

import glob
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
import numpy as np

from fogline.base.errors import FoglineError, InputError
from fogline.lab.store import DataSet, Store
from fogline.lab.tables import SCHEMAS

_SEALED: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "allow_community_extensions": False,
    "python_enable_replacements": False,
}
_ROWS_AT_ONCE = 10_000

# Who wins, with what left, and how fast: one row for each two groups.
_OUTCOMES = """
    CREATE VIEW outcomes AS
    SELECT attacker, attackers, target, targets, count(*) AS runs,
        avg((winner = 'attacker')::INT) AS attacker_wins,
        avg((winner = 'target')::INT) AS target_wins,
        avg(attackers_left) AS attackers_left, avg(targets_left) AS targets_left,
        avg(attacker_hp_left) AS attacker_hp_left, avg(target_hp_left) AS target_hp_left,
        avg(ticks) AS ticks
    FROM battles GROUP BY ALL ORDER BY attacker, target, attackers, targets
"""
TABLES = (*SCHEMAS, "outcomes")


@contextmanager
def database(
    files: Mapping[str, Sequence[Path]], **config: Any
) -> Iterator[duckdb.DuckDBPyConnection]:
    """A connection in which each table is a view of its files, and empty where it has none."""
    with (
        tempfile.TemporaryDirectory(prefix="fogline-query-") as scratch,
        duckdb.connect(config=_SEALED | config | {"temp_directory": scratch}) as connection,
    ):
        try:
            allowed = []
            for name, schema in SCHEMAS.items():
                paths = [str(path.resolve()) for path in files.get(name, ())]
                patterns = [glob.escape(path) for path in paths]
                allowed += paths + patterns
                if paths:
                    connection.read_parquet(patterns, hive_partitioning=False).create_view(name)
                else:
                    connection.from_arrow(schema.empty_table()).create(name)
            connection.execute(_OUTCOMES)
            connection.execute("SET enable_progress_bar = false")
            connection.execute("SET allowed_paths = ?::VARCHAR[]", [allowed])
            connection.execute("SET enable_external_access = false")
            connection.execute("SET lock_configuration = true")
            yield connection
        except duckdb.Error as error:
            raise FoglineError(f"the lab's data cannot be read: {_first_lines(error)}") from None
        except RuntimeError as error:  # how DuckDB passes Ctrl+C on
            if "interrupted" in str(error):
                raise KeyboardInterrupt from None
            raise


def all_files(store: Store) -> dict[str, list[Path]]:
    return {name: store.files(name) for name in SCHEMAS}


def query(store: Store, sql: str) -> Iterator[Sequence[Any]]:
    """The header, and then the rows, of one SELECT."""
    with database(all_files(store)) as connection:
        try:
            statements = connection.extract_statements(sql)
            if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
                raise InputError("the store is read-only: give exactly one SELECT")
            answer = _interruptibly(connection, connection.execute, statements[0])
            rows = _interruptibly(connection, answer.fetchmany, _ROWS_AT_ONCE)
            yield [column[0] for column in answer.description]
            while rows:
                yield from rows
                rows = _interruptibly(connection, answer.fetchmany, _ROWS_AT_ONCE)
        except (duckdb.OutOfMemoryException, duckdb.IOException):
            raise
        except duckdb.Error as error:
            tables = f" The tables are {', '.join(TABLES)}." * ("Table with name" in str(error))
            raise InputError(f"the query failed: {_first_lines(error)}{tables}") from None


def records(files: Mapping[str, Sequence[Path]], sql: str) -> list[dict[str, Any]]:
    """A small answer to one of the lab's own queries. One thread keeps its last digits fixed."""
    with database(files, threads=1) as connection:
        answer = connection.execute(sql)
        names = [column[0] for column in answer.description]
        return [dict(zip(names, row, strict=True)) for row in answer.fetchall()]


def point_means(data: DataSet) -> dict[str, np.ndarray]:
    """x, y, and the mean `damage` and `ticks` of each point; NaN where no run was valid."""
    sql = "SELECT x, y, damage_mean AS damage, ticks_mean AS ticks FROM points"
    with database({"points": data.files("points")}) as connection:
        columns = connection.execute(sql).fetchnumpy()
    return {name: np.ma.filled(values, np.nan) for name, values in columns.items()}


def _interruptibly(connection: duckdb.DuckDBPyConnection, call: Any, argument: Any) -> Any:
    """DuckDB may not notice Ctrl+C within a long scan, so the call is made in another thread."""
    with ThreadPoolExecutor(1) as thread:
        answer = thread.submit(call, argument)
        try:
            while not answer.done():
                wait([answer], 0.2)
        finally:
            while not answer.done():
                connection.interrupt()
                wait([answer], 0.05)
        return answer.result()


def _first_lines(error: Exception) -> str:
    return " ".join(str(error).partition("\n\n")[0].split())
