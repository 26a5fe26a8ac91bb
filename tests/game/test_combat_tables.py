import json

import pytest

from fogline.assets import asset_path
from fogline.base.errors import InputError
from fogline.game.combat_tables import load_tables

SHIPPED = asset_path("tables", "skirmish.json")


def test_a_file_is_written_as_it_was_read():
    assert json.loads(load_tables(SHIPPED).to_json()) == json.loads(SHIPPED.read_text())


@pytest.mark.parametrize(
    ("value", "cause"),
    [([1], "wrong number"), ("x", "must be numbers"), ([[1], [1, 2]], "must be numbers")],
)
def test_a_damaged_entry_is_named(tmp_path, value, cause):
    data = json.loads(SHIPPED.read_text())
    data["battles"][0]["ticks"] = value
    (tmp_path / "tables.json").write_text(json.dumps(data))
    with pytest.raises(InputError, match=rf"battles\[1\]\.ticks.*{cause}"):
        load_tables(tmp_path / "tables.json")


def test_a_newer_file_is_refused(tmp_path):
    (tmp_path / "tables.json").write_text('{"version": 2}')
    with pytest.raises(InputError, match="newer Fogline"):
        load_tables(tmp_path / "tables.json")
