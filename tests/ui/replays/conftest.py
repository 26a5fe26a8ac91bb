"""One recorded match for all the replay tests, in which a bot draws."""

import shutil
from dataclasses import replace

import pytest

from fogline.bots import Bot
from fogline.bots.session import Session
from fogline.game.briefing import free_for_all
from fogline.game.match import Match
from fogline.game.scenario_file import load_scenario
from fogline.net.replay.library import replays_dir
from fogline.net.replay.recorder import Recorder


class Painter(Bot):
    def on_tick(self, view):
        if view.tick == 100:
            self.draw_line((0, 620), (900, 620), "#ff00ff")
            self.draw_label((450, 40), "from tick 100", "#ff00ff")


@pytest.fixture(scope="session")
def recorded(tmp_path_factory):
    path = tmp_path_factory.mktemp("recorded") / "ambush.fogreplay"
    scenario = load_scenario("ambush")
    rules = replace(scenario.rules, time_limit=430)
    seats = free_for_all("Ann <b>", "exec:false")
    glimpsed = replace(scenario.units[-1], at=(290.0, 200.0))  # it runs, and leaves a ghost
    units = (*scenario.units[:-1], glimpsed)
    match = Match(replace(scenario, rules=rules, seats=seats, units=units))
    with Session(match, {2: Painter}, recorder=Recorder(path, match)) as session:
        session.run()
    return path


@pytest.fixture
def path(recorded):
    replays_dir().mkdir(parents=True, exist_ok=True)
    return replays_dir() / shutil.copy(recorded, replays_dir())
