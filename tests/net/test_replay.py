"""Recording a match, and getting every tick of it back."""

import errno
import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest

from fogline.base.errors import FoglineError, InputError
from fogline.game.briefing import Ending
from fogline.game.driver import Drawing
from fogline.game.match import Match
from fogline.game.memory import Memory
from fogline.game.orders import Order
from fogline.game.rules_file import load_rules
from fogline.game.scenario_file import load_scenario
from fogline.net.replay import recorder as recorder_module
from fogline.net.replay import reel
from fogline.net.replay.check import check_replay
from fogline.net.replay.chunks import OPENING, VERSION, ChunkFile, Tag, pack_chunk
from fogline.net.replay.library import SUFFIX, list_replays, new_replay_path, read_info
from fogline.net.replay.reader import Replay
from fogline.net.replay.recorder import Recorder
from tests.net.mutations import damaged, twisted
from tests.support import ROOT, run_fogline

KEPT = Path(__file__).parent / "kept"
SCENARIO = KEPT / "scenario-1.toml"
TICKS = 430
NOTE = Drawing("label", (5.0, 6.0), text="<b>here</b>")


def play(match, recorder, ticks):
    """Both sides roam and fight. Yields after each tick."""
    random = np.random.default_rng(match.tick)
    for _ in range(ticks):
        if match.tick % 45 == 0:
            for player in (1, 2):
                ids = match.view(player).own.id
                match.give(player, Order("assault", ids, to=random.uniform(50, 550, (len(ids), 2))))
                match.give(player, Order("replicate", ids[:1], queue=True))
        if match.tick == TICKS - 1:
            match.resign(2)
        match.step()
        recorder.record(match, {30: {1: (NOTE,)}, 320: {1: ()}}.get(match.tick))
        yield


def record(path, ticks, match=None):
    match = match or Match(load_scenario(SCENARIO))
    with Recorder(path, match) as recorder:
        list(play(match, recorder, ticks))
    return path


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    """A recorded match, and what each viewer really had in each tick."""
    match = Match(load_scenario(SCENARIO))
    game = SimpleNamespace(path=tmp_path_factory.mktemp("game") / f"game{SUFFIX}", ticks=[])
    memories = {player: Memory(match.view(player).briefing) for player in (1, 2)}
    with Recorder(game.path, match) as recorder:
        for steps in ([None], play(match, recorder, TICKS)):
            for _ in steps:
                views = {player: match.view(player) for player in (0, 1, 2)}
                for player, memory in memories.items():
                    memory.update(views[player])
                ghosts = {
                    p: (m.ghosts.rows.tolist(), m.seen_at.tolist()) for p, m in memories.items()
                }
                now = {"inputs": match.last_inputs, "checksum": match.checksum()}
                game.ticks.append(SimpleNamespace(views=views, ghosts=ghosts, **now))
    game.result, game.data = match.result, game.path.read_bytes()
    return game


def chunks_of(path):
    file = ChunkFile(path)
    try:
        return [(chunk, file.read(chunk)) for chunk in file.chunks(verify=True)]
    finally:
        file.close()


def rewrite(path, chunks):
    packed = (pack_chunk(c.tag, data, c.first, c.last) for c, data in chunks)
    path.write_bytes(OPENING + b"".join(packed))
    return path


def test_any_tick_in_any_order_gives_the_views_ghosts_and_orders_of_then(game):
    assert any(then.ghosts[1][0] for then in game.ticks)
    with Replay(game.path) as replay:
        assert (replay.ticks, replay.complete, replay.notice) == (TICKS, True, None)
        assert replay.result == game.result
        assert replay.result.reason == Ending.RESIGN
        for tick in [*range(TICKS, -1, -1), *Random(0).sample(range(TICKS), 40), *range(120)]:
            then = game.ticks[tick]
            assert {player: replay.view(tick, player) for player in (0, 1, 2)} == then.views
            assert replay.inputs(tick) == then.inputs
            assert replay.drawings(tick) == ({1: (NOTE,)} if 30 <= tick < 320 else {})
            for player in (1, 2):
                memory = replay.memory(tick, player)
                assert (memory.ghosts.rows.tolist(), memory.seen_at.tolist()) == then.ghosts[player]


def test_the_match_is_restored_at_any_tick_and_is_the_callers_own(game):
    with Replay(game.path) as replay:
        for tick in (TICKS, 0, 77, 78, 78, 294, 295, 296, 3):
            match = replay.match_at(tick)
            assert match.checksum() == game.ticks[tick].checksum
            assert match.view(2) == game.ticks[tick].views[2]
            match.resign(1)
            match.step()


def test_a_match_taken_over_is_recorded_from_there(game, tmp_path):
    with Replay(game.path) as replay:
        path = record(tmp_path / "later", 70, replay.match_at(133))
    with Replay(path) as later:
        assert (later.first_tick, later.ticks, later.result) == (133, 203, None)
        assert later.view(133, 1) == game.ticks[133].views[1]
        check_replay(later)
        with pytest.raises(InputError, match="no tick 132; the replay holds 133 to 203"):
            later.view(132)
        with pytest.raises(InputError, match="player 3 has no seat"):
            later.view(140, 3)


def test_the_summary_counts_armies_and_marks_fights(game):
    with Replay(game.path) as replay:
        summary = replay.summary
    assert summary.ticks.tolist() == [*range(0, TICKS, 20), TICKS]
    for tick, units in zip(summary.ticks, summary.units.tolist(), strict=True):
        assert units == [len(game.ticks[tick].views[player].own) for player in (1, 2)]
    shots = [tick for tick, then in enumerate(game.ticks) if then.views[0].rows["fired"].any()]
    assert shots
    assert all(any(f.start < tick <= f.end for f in summary.fights()) for tick in shots)


def test_with_many_units_spans_are_shorter(tmp_path, monkeypatch):
    monkeypatch.setattr(reel, "SPAN_RECORDS", 200)
    with Replay(record(tmp_path / "crowd", 60)) as replay:
        assert len(replay.key_ticks) > 5
        check_replay(replay)


def test_check_passes_a_true_replay_and_names_the_tick_in_a_false_one(game, tmp_path):
    with Replay(game.path) as replay:
        assert check_replay(replay) == game.ticks[-1].checksum
    chunks = chunks_of(game.path)
    for chunk, data in chunks:
        if chunk.tag == Tag.INPUTS:
            data["orders"] = [entry for entry in data["orders"] if entry[0] != 91]
    with Replay(rewrite(tmp_path / "false", chunks)) as replay:
        with pytest.raises(FoglineError, match="differs at tick 91") as raised:
            check_replay(replay)
        assert not isinstance(raised.value, InputError)


def test_check_compares_the_result(game, tmp_path):
    chunks = chunks_of(game.path)
    chunks[-1][1]["result"] |= {"team": 2, "winners": [2]}
    with Replay(rewrite(tmp_path / "false", chunks)) as replay:
        pytest.raises(FoglineError, check_replay, replay).match("the result is not")


def test_a_replay_holds_its_own_rules_and_map(tmp_path):
    """So a change of balance cannot spoil it."""
    scenario = load_scenario(SCENARIO)
    (soldier,) = (rules := load_rules("classic")).types
    older = replace(rules, types=(replace(soldier, speed=1.5, damage=(9.0, 9.0)),))
    units = tuple(replace(unit, type=soldier.name) for unit in scenario.units)
    scenario = replace(scenario, rules=older, units=units, map=replace(scenario.map, name="plains"))
    with Replay(record(tmp_path / "older", 60, Match(scenario))) as replay:
        assert replay.scenario == scenario
        check_replay(replay)


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_a_replay_of_each_version_still_plays(version):
    with Replay(KEPT / f"replay-{version}{SUFFIX}") as replay:
        assert (replay.ticks, replay.complete, replay.result.winners) == (TICKS, True, (1,))
        assert replay.scenario == load_scenario(KEPT / f"scenario-{version}.toml")
        found = {
            "x": [float(replay.view(tick, 1).rows["x"].sum()) for tick in (0, 150, TICKS)],
            "ghosts": [len(replay.memory(tick, 2).ghosts) for tick in range(0, TICKS, 50)],
            "deaths": int(replay.summary.deaths.sum()),
        }
        assert found == json.loads((KEPT / f"replay-{version}.json").read_text())
        assert replay.drawings(100) == {1: (NOTE,)}
        taken_over = replay.match_at(400)
        assert np.array_equal(taken_over.view(1).rows, replay.view(400, 1).rows)
        taken_over.step()


def test_a_file_cut_anywhere_plays_up_to_its_last_whole_span(game, tmp_path):
    spans = [chunk for chunk, _ in chunks_of(game.path) if chunk.tag == Tag.SPAN]
    path = tmp_path / "cut"
    cuts = [span.end + by for span in spans[::3] for by in (-1, 0, 1, 40)]
    for cut in [1, len(OPENING), 100, *cuts, len(game.data) - 1]:
        for tail in (b"", bytes(5000))[: 1 + (cut > 1)]:  # a power cut may leave zeros
            path.write_bytes(data := game.data[:cut] + tail)
            whole = [span.last for span in spans if data.startswith(game.data[: span.end])]
            if not whole:
                pytest.raises(InputError, Replay, path).match("cut short before its first tick")
                continue
            with Replay(path) as replay:
                assert (replay.ticks, replay.complete) == (whole[-1], False)
                assert f"cut short: it plays up to tick {whole[-1]}" in replay.notice
                assert replay.view(replay.ticks, 1) == game.ticks[replay.ticks].views[1]


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda data: b"", "the file is empty"),
        (lambda data: b"PK\3\4" + data, "not a Fogline replay"),
        (lambda data: data.replace(b"\r\n", b"\n"), "not a Fogline replay"),
        (lambda data: OPENING[:-1] + b"\x63" + data[len(OPENING) :], "version 99, made by a newer"),
        (lambda data: data[:9000] + data[9001:], "damaged at byte"),
    ],
)
def test_a_bad_file_is_named_as_such(game, tmp_path, spoil, complaint):
    (path := tmp_path / "bad.fogreplay").write_bytes(spoil(game.data))
    pytest.raises(InputError, Replay, path).match(f"bad.fogreplay: .*{complaint}")


def test_no_flipped_bit_goes_unnoticed(game, tmp_path):
    random, path = Random(0), tmp_path / "flipped"
    size = len(game.data)
    for at in [*range(60), *random.sample(range(size), 150), *range(size - 90, size)]:
        data = bytearray(game.data)
        data[at] ^= 1 << random.randrange(8)
        path.write_bytes(data)
        pytest.raises(InputError, Replay, path).match("damaged|not a Fogline replay|newer")


def use_all_of(path):
    read_info(path)
    with Replay(path) as replay:
        replay.summary.fights()
        for tick in (replay.first_tick, replay.ticks):
            replay.drawings(tick), replay.inputs(tick), replay.checksum(tick)
            for player in (0, *replay.players):
                assert len(replay.view(tick, player).units.sight) >= 0
                assert len(replay.memory(tick, player).ghosts.radius) >= 0
        replay.match_at(min(replay.first_tick + 3, replay.ticks)).truth()


def test_fuzzing_under_the_checksums_gives_only_clean_refusals(game, tmp_path, rounds=400):
    with Replay(game.path) as replay:
        chunks = chunks_of(record(tmp_path / "short", 12, replay.match_at(88)))
    random, refused = Random(0), 0
    for _ in range(rounds):
        spoilt, at = list(chunks), random.randrange(len(chunks))
        chunk, data = chunks[at]
        if random.random() < 0.15:
            field, value = random.choice(["first", "last"]), random.choice([0, 3, 99, 255])
            spoilt[at : at + 1] = [(replace(chunk, **{field: value}), data)] * random.randrange(3)
        else:
            spoilt[at] = chunk, twisted(data, random)
        path = rewrite(tmp_path / "fuzzed", spoilt)
        if random.random() < 0.05:
            path.write_bytes(damaged(path.read_bytes(), random))
        try:
            use_all_of(path)
        except InputError as error:
            assert str(error).startswith(f"{path}: ")
            refused += 1
    assert rounds / 2 < refused < rounds


def test_a_replay_cannot_name_a_file_to_be_read(game, tmp_path):
    chunks = chunks_of(game.path)
    chunks[1][1]["rules"] = str(SCENARIO)
    pytest.raises(InputError, Replay, rewrite(tmp_path / "sly", chunks)).match("unknown rules")


def test_a_live_match_is_neither_listed_nor_opened_nor_recorded_over(tmp_path):
    match = Match(load_scenario(SCENARIO))
    with Recorder(path := new_replay_path("Ann", "Bo", folder=tmp_path), match) as recorder:
        list(play(match, recorder, 120))
        assert list_replays(tmp_path) == []
        pytest.raises(InputError, Replay, path).match("still being played")
        with Recorder(path, match) as second:
            assert "another match" in second.error
    assert [(info.ticks, info.complete) for info in list_replays(tmp_path)] == [(120, True)]


def test_a_killed_match_lacks_at_most_100_ticks(tmp_path):
    code = f"""if True:
        from tests.net.test_replay import *
        match = Match(load_scenario(SCENARIO), endless=True)
        for _ in play(match, Recorder({str(tmp_path / f"killed{SUFFIX}")!r}, match), 10**6):
            print(match.tick, flush=True)
    """
    with subprocess.Popen([sys.executable, "-c", code], cwd=ROOT, stdout=subprocess.PIPE) as child:
        try:
            while int(child.stdout.readline()) < 240:
                pass
            assert list_replays(tmp_path) == []
        finally:
            child.kill()
        reached = max([240, *map(int, child.stdout.read().split())])
    (info,) = list_replays(tmp_path)
    assert not info.complete
    assert reached - 100 <= info.ticks
    with Replay(info.path) as replay:
        check_replay(replay)


def test_a_full_disk_stops_the_recording_and_not_the_match(tmp_path, monkeypatch):
    def open_small_disk(*arguments, **options):
        file = open(*arguments, **options)  # noqa: SIM115
        write = file.write

        def write_while_there_is_room(data):
            if (room := 20_000 - file.tell()) <= 0:
                raise OSError(errno.ENOSPC, "No space left on device")
            return write(data[:room])

        file.write = write_while_there_is_room
        return file

    monkeypatch.setattr(recorder_module, "open", open_small_disk, raising=False)
    match = Match(load_scenario(SCENARIO))
    with Recorder(tmp_path / "full", match) as recorder:
        list(play(match, recorder, TICKS))
        pytest.raises(InputError, Replay, recorder.path).match("still being played")
    assert match.result is not None
    assert "recording stopped at tick" in recorder.error
    assert "No space left" in recorder.error
    with Replay(recorder.path) as replay:
        assert 0 < replay.ticks < TICKS
        assert not replay.complete


def test_a_folder_that_cannot_be_made_stops_only_the_recording(tmp_path):
    (tmp_path / "file").touch()
    match = Match(load_scenario(SCENARIO))
    with Recorder(tmp_path / "file" / "replay", match) as recorder:
        list(play(match, recorder, 3))
    assert "recording stopped at tick 0" in recorder.error


@pytest.mark.parametrize("where", ["add", "take"])
def test_ctrl_c_inside_the_recorder_leaves_a_replay_that_plays(tmp_path, monkeypatch, where):
    def interrupt(*_):
        raise KeyboardInterrupt

    match = Match(load_scenario(SCENARIO))
    with pytest.raises(KeyboardInterrupt), Recorder(tmp_path / "stopped", match) as recorder:
        list(play(match, recorder, 70))
        monkeypatch.setattr(reel.ReelWriter, where, interrupt)
        list(play(match, recorder, 70))
    with Replay(recorder.path) as replay:
        assert (replay.ticks, replay.complete) == (45, False)


def test_the_list_has_the_newest_first_and_says_what_is_wrong(game, tmp_path):
    (tmp_path / f"old{SUFFIX.upper()}").write_bytes(game.data)
    record(tmp_path / f"new{SUFFIX}", 2)
    (tmp_path / f"junk{SUFFIX}").write_text("junk")
    (tmp_path / "notes.txt").touch()
    found = {info.path.stem: info for info in list_replays(tmp_path)}
    assert [name for name in found if name != "junk"] == ["new", "old"]
    assert found["junk"].problem == "this is not a Fogline replay"
    assert (found["old"].result, found["old"].ticks) == (game.result, TICKS)
    assert [seat.name for seat in found["old"].seats] == ["Ann", "Bo"]
    assert list_replays(tmp_path / "missing") == []


@pytest.mark.parametrize("name", ["../../x", "a\\b:c*?", "", "\0", "𝒜" * 64, "CON", "\udcff"])  # noqa: RUF001
def test_a_players_name_cannot_steer_the_file(tmp_path, name):
    path = new_replay_path(name, name, name, name, folder=tmp_path)
    path.touch()
    assert list(tmp_path.iterdir()) == [path]
    assert not set(path.name) & set('\\/:*?"<>|')
    assert path != new_replay_path(name, name, name, name, folder=tmp_path)


def test_the_command(game, tmp_path):
    done = run_fogline("replay", game.path, "--json", "--check")
    wanted = {"ticks": TICKS, "complete": True, "checksum": game.ticks[-1].checksum}
    assert json.loads(done.stdout).items() >= wanted.items()

    (path := tmp_path / "cut").write_bytes(game.data[: len(game.data) // 2])
    done = run_fogline("replay", path, "--json")
    assert (done.returncode, json.loads(done.stdout)["complete"]) == (0, False)
    assert "cut short" in done.stderr

    done = run_fogline("replay", SCENARIO, "--json")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr == f"fogline: {SCENARIO}: this is not a Fogline replay\n"
