"""cases/lab-pair.toml does what its comment says, and the commands that read it agree."""

import json
import shutil
import signal
import threading

import pyarrow.parquet as pq
import pytest
from PIL import Image

from fogline.base.errors import FoglineError, InputError
from fogline.lab.query import query
from fogline.lab.store import Store
from tests.lab.support import PAIR_FILE, lab, numbers, rows
from tests.support import run_fogline


def test_the_tank_is_studied_and_the_fort_refused(case):
    done, failed = case[1]
    assert (done["attacker"], done["target"], done["status"]) == ("tank", "factory", "done")
    assert (done["reason"], done["points"]) == (None, 2720)
    assert 80 <= done["runs_per_point"] <= 120
    assert (failed["target"], failed["status"]) == ("fort", "failed")
    assert "armed" in failed["reason"]
    assert rows(case[0], "SELECT target, reason FROM failed") == [
        {"target": "fort", "reason": failed["reason"]}
    ]


def test_runs_have_the_promised_columns_and_numbers(case):
    folder, (done, _) = case
    header = "attacker,target,x,y,run,ticks,shots,damage_min,damage_max,damage_mean"
    assert lab("query", folder, "SELECT * FROM runs LIMIT 0").startswith(header)
    count, distinct, usual, mean, low, high, off_beat = numbers(
        folder,
        """SELECT count(*), count(DISTINCT (x, y, run)), avg((shots BETWEEN 33 AND 35)::INT),
            avg(damage_mean), min(damage_min), max(damage_max), max(abs(ticks - 30 * shots + 29))
        FROM runs""",
    )
    assert count == distinct == 2720 * done["runs_per_point"]
    assert usual > 0.999
    assert mean == pytest.approx(87, abs=0.01)
    assert 80 <= low < high <= 94  # so the last shot is not cut to the hit points left
    assert off_beat == 0


@pytest.mark.parametrize(
    "neighbour", ["b.run = a.run + 1 AND b.x = a.x", "b.run = a.run AND b.x = a.x + 10"]
)
def test_runs_are_independent_samples(case, neighbour):
    both = f"runs a JOIN runs b ON a.y = b.y AND {neighbour}"
    sql = f"SELECT corr(a.damage_mean, b.damage_mean) FROM {both}"
    assert abs(numbers(case[0], sql)[0]) < 0.01


def test_summaries_equal_the_runs(case):
    stated = "runs, shots, ticks_min, ticks_mean, ticks_sd, damage_max, damage_mean, run_damage_sd"
    counted = """count(*), sum(shots), min(ticks), avg(ticks), stddev(ticks), max(damage_max),
        sum(damage_mean * shots) / sum(shots), stddev(damage_mean)"""
    for table, where in (("pairs", "true"), ("points", "x = 100 AND y = -70")):
        assert numbers(case[0], f"SELECT {stated} FROM {table} WHERE {where}") == pytest.approx(
            numbers(case[0], f"SELECT {counted} FROM runs WHERE {where}"), rel=1e-9
        )
    assert numbers(case[0], "SELECT damage_sd FROM pairs") == [
        pytest.approx(14 / 12**0.5, abs=0.01)
    ]


def test_sampled_runs_give_the_same_shots_in_a_match(case):
    assert "3 runs give the same" in lab("check", case[0], "--runs", 3)


def test_the_check_notices_other_shots(case, tmp_path):
    folder = shutil.copytree(case[0], tmp_path / "copy")
    (path,) = Store(folder).files("shots")
    shots = pq.ParquetFile(path).read()
    pq.write_table(shots.set_column(7, "damage", [shots["damage"].to_numpy() + 0.001]), path)
    with pytest.raises(FoglineError, match="other shots"):
        lab("check", folder, "--runs", 1)


def test_show_prints_table_one_and_draws(case, tmp_path):
    text = lab("show", case[0], "--out", tmp_path)
    assert all(word in text for word in ("St. dev.", "Time (ticks)", "87.00", "fort"))
    pictures = sorted(tmp_path.glob("*.png"))
    assert [path.stem.rpartition("-")[2] for path in pictures] == [
        "damage",
        "points",
        "table",
        "ticks",
    ]
    assert len(Image.open(pictures[0]).getcolors(10**6)) > 100
    with pytest.raises(InputError, match="did you mean 'tank'"):
        lab("show", case[0], "--attacker", "tnak")


def test_without_falloff_one_point_stands_for_all(case):
    (pair,) = json.loads(lab("reduce", case[0], "--json"))["pairs"]
    assert not pair["angle_matters"]
    assert len(pair["edges"]) == 2
    assert pair["runs_saved"] == 2719 * case[1][0]["runs_per_point"]
    assert pair["errors"]["damage"]["rms"] < 0.25


@pytest.mark.parametrize(
    "sql",
    [
        "DROP VIEW runs",
        "COPY runs TO '{out}'",
        "EXPLAIN ANALYZE COPY runs TO '{out}'",
        "SELECT 1; COPY runs TO '{out}'",
        "ATTACH '{out}'",
        "SET enable_external_access = true",
        "SELECT * FROM read_text('{other}')",
        "SELECT nothing FROM runs",
        "SELEC 1",
        "",
    ],
)
def test_a_query_only_reads_the_store(case, tmp_path, sql):
    with pytest.raises(InputError):
        lab("query", case[0], sql.format(out=tmp_path / "out", other=PAIR_FILE))
    assert not list(tmp_path.iterdir())


def test_ctrl_c_ends_an_endless_query(case):
    rows = query(Store(case[0]), "SELECT sum(hash(range)) FROM range(1000000000000000)")
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
        with pytest.raises(KeyboardInterrupt):
            next(rows)
    finally:
        signal.signal(signal.SIGINT, before)


def test_duckdb_is_set_to_download_nothing(case):
    names = ("autoinstall_known_extensions", "autoload_known_extensions", "enable_external_access")
    (row,) = rows(case[0], "SELECT " + ", ".join(f"current_setting('{name}')" for name in names))
    assert set(row.values()) == {"False"}


def test_bad_input_has_status_2_and_one_line(tmp_path):
    answer = run_fogline("lab", "query", tmp_path, "SELECT 1")
    assert (answer.returncode, answer.stdout) == (2, "")
    assert answer.stderr.count("\n") == 1
    assert "no lab data" in answer.stderr


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--spacing", 0], "--spacing"),
        (["--spacing", "nan"], "--spacing"),
        (["--threshold", -1], "--threshold"),
        (["--runs", 0], "--runs"),
        (["--runs", 10**9], "--runs"),
        (["--time-limit", -1], "--time-limit"),
        (["--seed", 2**128], "seed"),
        (["--keep", "sampel"], "did you mean 'sample'"),
        (["--engine", "sprung"], "did you mean 'spring'"),
        (["--attacker", "factory"], "no weapon"),
        (["--target", "tank"], "not a building"),
        (["--target", "factroy"], "did you mean 'factory'"),
    ],
)
def test_bad_flags_are_refused_before_any_work(tmp_path, flags, cause):
    with pytest.raises(InputError, match=cause):
        lab("run", "--out", tmp_path / "out", "--rules", PAIR_FILE, *flags)
    assert not (tmp_path / "out").exists()
