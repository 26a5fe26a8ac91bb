"""The warm-up leaves nothing to compile in mid-match, where it would stall the game."""

import subprocess
import sys

DUEL = """
import gc
from dataclasses import replace
from numba.core.dispatcher import Dispatcher
from fogline.bots.duel import play_game
from fogline.game.rules_file import load_rules
from fogline.game.warm import warm_up

def compiled():
    kernels = [each for each in gc.get_objects() if isinstance(each, Dispatcher)]
    return {f"{k.__module__}.{k.__name__}{types}" for k in kernels for types in k.signatures}

warm_up()
warm = compiled()
for rules in map(load_rules, ("skirmish", "classic")):
    play_game(["hard", "wander"], replace(rules, time_limit=1200), "gates", 1)
assert len(warm) > 10 and compiled() == warm, [name[:80] for name in compiled() - warm]
"""


def test_a_duel_needs_no_kernel_that_the_warm_up_left_out():
    subprocess.run([sys.executable, "-c", DUEL], check=True)
