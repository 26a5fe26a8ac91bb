"""Whole matches on the real embedded server, and the commands in a real window."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import threading
import time

import psutil
import pytest

from fogline.cli.app import main
from fogline.net.replay.library import list_replays
from fogline.ui.launch import launch
from fogline.ui.menu import Menu
from fogline.ui.pairing import PERSON, Wish
from fogline.ui.play.screen import MatchScreen
from tests.ui.user import RIGHT

PATIENCE = 600  # seconds: the server may have to compile on a busy machine
ARENA = """
size = [700, 400]
[types.hunter]
radius = 10
sight = 700
hp = 30
speed = 8
damage = 10
max_range = 90
[types.prey]
radius = 10
sight = 10
hp = 20
[types.tower]
radius = 10
sight = 100
hp = 9000
damage = 30
max_range = 100
[[units]]
player = 1
type = "hunter"
at = [60, 200]
[[units]]
player = 2
type = "{enemy}"
at = [500, 200]
"""


@pytest.mark.parametrize(("enemy", "verdict"), [("prey", "Victory"), ("tower", "Defeat")])
def test_a_match_is_won_and_lost_with_the_mouse(app, user, tmp_path, enemy, verdict):
    (tmp_path / "arena.toml").write_text(ARENA.format(enemy=enemy))
    launch(app, Wish((PERSON, "wander"), scenario=str(tmp_path / "arena.toml")))
    screen = user.until(lambda: isinstance(app.top, MatchScreen) and app.top, PATIENCE)
    user.until(lambda: len(screen.scene.view.rows))
    server, pixel = screen.connection.game.process, screen.panes.active.pixel_of
    user.press("Pause")
    user.drag(pixel((20, 150)), pixel((100, 250)))
    user.click(pixel((500, 200)), RIGHT)
    for _ in range(3):
        user.press("Faster")
    user.press("Pause")
    user.until(lambda: user.sees(verdict))
    user.press("Leave")
    assert server.poll() is not None
    assert [replay.complete for replay in list_replays()] == [True]


def test_the_match_goes_on_while_the_loop_is_frozen_and_a_dead_server_is_reported(app, user):
    app.push(Menu(app))
    launch(app, Wish())
    screen = user.until(lambda: isinstance(app.top, MatchScreen) and app.top, PATIENCE)
    client, tick = screen.connection.client, screen.scene.view.tick
    arrived, deadline = [], time.monotonic() + 120
    while not any(getattr(event, "tick", 0) > tick + 30 for event in arrived):  # and no frame
        assert time.monotonic() < deadline
        arrived += client.wait(1)
    screen.connection.game.process.kill()
    user.until(lambda: user.sees("That did not work"))
    user.press("OK")
    assert isinstance(app.top, Menu)


def fogline(*arguments, **environment):
    env = {k: v for k, v in (os.environ | environment).items() if v is not None}
    command = [sys.executable, "-m", "fogline", *arguments]
    return subprocess.run(command, env=env, capture_output=True, text=True, timeout=PATIENCE)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_the_message_points_to_the_headless_commands():
    nowhere = dict.fromkeys(("SDL_VIDEODRIVER", "DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR"))
    done = fogline("play", **nowhere)
    assert done.returncode == 1 and "no display" in done.stderr and "duel" in done.stderr
    assert "Traceback" not in done.stderr and not done.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["play", "--vs", "hardd"], "did you mean 'hard'"),
        (["play", "--vs", ""], "empty"),
        (["play", "x.toml", "--map", "ring"], "leave out --map"),
        (["watch", "hard"], "two bots"),
    ],
)
def test_bad_input_is_refused_before_a_window_opens(arguments, cause, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["fogline", *arguments])
    monkeypatch.delattr("fogline.ui.app.App")
    with pytest.raises(SystemExit) as exit:
        main()
    assert exit.value.code == 2 and cause in capsys.readouterr().err


# The real program, which also reports on stdout what a person would see, whenever that changes.
REPORTING = """
import json, sys
from fogline.cli.app import main
from fogline.ui.app import App
frame, last = App.frame, None
def reporting(app, dt):
    global last
    frame(app, dt)
    state = {"screen": type(app.top).__name__, "world": "fogline.game.world" in sys.modules}
    state["spots"] = {s.name: app.ui.real(s.box).center for s in app.ui.spots}
    if state["screen"] == "LocalMatch":
        scene, top = app.top.scene, app.top
        state["selected"] = len(top.selection.ids)
        state["far"] = top.panes.overview.pixel_of(scene.briefing.map.starts[1]).tolist()
        state["fighting"] = len(scene.effects.tracers) > 0
    if state != last:
        last = state
        print(json.dumps(state), flush=True)
App.frame = reporting
main()
"""


@pytest.fixture
def screen(need):
    """The name of a display that this test has to itself."""
    read, write = os.pipe()
    command = [
        need("Xvfb"),
        "-displayfd",
        str(write),
        "-screen",
        "0",
        "1024x600x24",
        "-nolisten",
        "tcp",
    ]
    with subprocess.Popen(command, pass_fds=[write], stderr=subprocess.DEVNULL) as server:
        os.close(write)
        with os.fdopen(read) as number:
            yield f":{number.readline().strip()}"
        server.terminate()


@contextlib.contextmanager
def window(*arguments, **environment):
    """The running program, and a function that waits until its report satisfies a condition."""
    command, env = [sys.executable, "-c", REPORTING, *arguments], os.environ | environment
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=env, text=True, **pipes) as process:
        watchdog = threading.Timer(PATIENCE, process.kill)
        watchdog.start()

        def until(condition):
            for line in process.stdout:
                if condition(state := json.loads(line)):
                    return state
            raise AssertionError(f"the window closed: {process.stderr.read()}")

        try:
            yield process, until
        finally:
            watchdog.cancel()
            process.kill()


def left_behind(children):
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        alive = []
        for child in children:
            with contextlib.suppress(psutil.NoSuchProcess):
                alive += [child] * (child.status() != psutil.STATUS_ZOMBIE)
        if not alive:
            break
        time.sleep(0.1)
    return alive


def test_a_real_window_leads_from_the_menu_to_a_fight_without_the_world(screen, need):
    def xdotool(*words):
        command = [need("xdotool"), *map(str, words)]
        subprocess.run(command, env=os.environ | {"DISPLAY": screen}, check=True)

    def click(pixel, button=1):
        xdotool("mousemove", round(pixel[0]), round(pixel[1]), "sleep", 0.2, "click", button)

    with window(DISPLAY=screen, SDL_VIDEODRIVER="x11") as (process, until):
        click(until(lambda state: state["screen"] == "Menu")["spots"]["Set up a match"])
        click(until(lambda state: state["screen"] == "Setup")["spots"]["Start"])
        until(lambda state: state["screen"] == "LocalMatch")
        xdotool("mousemove", 20, 60, "mousedown", 1, "mousemove", 900, 440, "mouseup", 1)
        far = until(lambda state: state.get("selected"))["far"]
        click(far, 3)
        xdotool("key", *["equal"] * 4)
        assert not until(lambda state: state.get("fighting"))["world"]
        children = psutil.Process(process.pid).children(recursive=True)
        process.kill()
        assert children and not left_behind(children)


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
@pytest.mark.parametrize("command", [["play"], ["watch", "easy", "easy"]])
def test_ctrl_c_ends_the_command_cleanly(command):
    with window(*command) as (process, until):
        until(lambda state: state["screen"] in ("LocalMatch", "DuelScreen"))
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=120)[1]
        assert not left_behind(children) and len(list_replays()) == 1
