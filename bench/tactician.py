"""`tactician` against its twin, which is the same bot with no tables."""

import sys
from pathlib import Path

from fogline.base.cluster import open_cluster, spread
from fogline.bench.balance import MAPS
from fogline.bots.builtin.tactician import Tactician
from fogline.bots.duel import Game, play_game, win_interval
from fogline.game.combat_tables import CombatTables
from fogline.game.rules_file import load_rules

GAMES = 200


class Twin(Tactician):
    def tables(self) -> CombatTables:
        return CombatTables()


def run(out: Path) -> dict[str, float]:
    wins = draws = 0
    with open_cluster() as client:
        for played, (number, game) in enumerate(spread(client, play, range(GAMES)), 1):
            wins += game.winner == 1 + number % 2
            draws += game.winner is None
            if played % 10 == 0:
                print(f"{wins} wins in {played} of {GAMES} games", file=sys.stderr)
    low, high = win_interval(wins, GAMES)
    shares = {"win_share": wins / GAMES, "win_share_low": low, "win_share_high": high}
    return {"games": GAMES, "wins": wins, "draws": draws, **shares}


def play(number: int) -> Game:
    """Seats swap every second game, and the map changes after each two."""
    bots = [Tactician, Twin][:: -1 if number % 2 else 1]
    return play_game(bots, load_rules("skirmish"), MAPS[number // 2 % len(MAPS)], number)
