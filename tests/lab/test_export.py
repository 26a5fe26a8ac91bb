"""CSV, JSON Lines and MongoDB, for a type whose name is awkward in all of them."""

import csv
import json
import socket
import subprocess

import pymongo
import pytest

from fogline.base.errors import FoglineError, InputError
from tests.lab.support import lab, lab_run, numbers, small_rules

NAME = '=1+"$\\x$"\',../é'


@pytest.fixture(scope="module")
def store(scheduler, tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    lab_run(folder, scheduler, "--rules", small_rules(folder, NAME), "--spacing", 5, "--runs", 3)
    return folder


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture
def mongod(need, tmp_path):
    port = free_port()
    flags = ["--dbpath", tmp_path, "--bind_ip", "127.0.0.1", "--port", port, "--nounixsocket"]
    with subprocess.Popen([need("mongod"), *map(str, flags)], stdout=subprocess.DEVNULL) as server:
        try:
            yield f"mongodb://127.0.0.1:{port}/paper?serverSelectionTimeoutMS=120000"
        finally:
            server.kill()


def test_csv_and_json_lines_hold_the_same_rows(store, tmp_path):
    lab("export", store, "--to", tmp_path / "runs.csv")
    lab("export", store, "--to", tmp_path / "runs.jsonl")
    with open(tmp_path / "runs.csv", newline="", encoding="utf-8") as file:
        table = list(csv.DictReader(file))
    lines = [json.loads(line) for line in (tmp_path / "runs.jsonl").read_text().splitlines()]
    assert [len(table)] == [len(lines)] == numbers(store, "SELECT runs FROM pairs")
    assert (table[0]["attacker"], lines[0]["attacker"]) == ("'" + NAME, NAME)
    for column in ("x", "y", "ticks", "damage_mean"):
        assert [float(row[column]) for row in table] == [line[column] for line in lines]
    assert json.loads(lab("export", store, "--table", "Pairs", "--format", "jsonl"))["spacing"] == 5


def test_a_name_stays_text_in_pictures_and_their_file_names(store, tmp_path):
    (pair,) = json.loads(lab("show", store, "--out", tmp_path, "--json"))["pairs"]
    assert sorted(pair["pictures"]) == sorted(map(str, tmp_path.iterdir()))


def test_mongodb_gets_the_papers_documents_once(store, mongod):
    runs, ticks = numbers(store, "SELECT runs, ticks_mean FROM pairs")
    assert lab("export", store, "--to", mongod).startswith(f"{runs:,.0f} documents")
    with pymongo.MongoClient(mongod) as client:
        collection = client["paper"]["simulations"]
        removed = collection.delete_many({"run": 1}).deleted_count  # as if it had been cut short
        assert lab("export", store, "--to", mongod).startswith(f"{removed:,} documents")
        assert collection.count_documents({"attacker": NAME}) == runs
        (mean,) = collection.aggregate(
            [{"$group": {"_id": 0, "t": {"$avg": "$time.frameDifference"}}}]
        )
        document = collection.find_one({"shots": {"$exists": True}})
    assert mean["t"] == pytest.approx(ticks)
    assert set(document["location"]) == {"posX", "posY"}
    assert document["damage"]["max"] == max(shot["damage"] for shot in document["shots"])
    assert document["time"]["endFrame"] == document["shots"][-1]["frame"]


def test_an_export_that_cannot_work_says_why(store, tmp_path):
    with socket.socket() as deaf, pytest.raises(FoglineError, match="MongoDB"):
        deaf.bind(("127.0.0.1", 0))
        address = f"mongodb://127.0.0.1:{deaf.getsockname()[1]}/?serverSelectionTimeoutMS=100"
        lab("export", store, "--to", address)
    for flags in (
        ["--to", "mongodb://127.0.0.1:port"],
        ["--format", "mongodb"],
        ["--table", "runs; DROP VIEW runs"],
        ["--to", tmp_path],
    ):
        with pytest.raises(InputError):
            lab("export", store, *flags)
