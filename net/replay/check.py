"""Plays a replay's orders again from its first state, and compares all that follows."""

from collections.abc import Callable

import fogline
from fogline.base.errors import FoglineError
from fogline.net.replay.reader import Replay


def check_replay(replay: Replay, on_tick: Callable[[int], None] | None = None) -> str:
    """The last checksum. Raises `FoglineError` at the first tick in which anything differs."""
    match = replay.match_at(replay.first_tick)
    for tick in range(replay.first_tick, replay.ticks + 1):
        if tick > match.tick:
            replay.step(match)
        if match.tick != tick:
            raise _differs(replay, tick, "the match is already over")
        for player in (0, *replay.players):
            if match.view(player) != replay.view(tick, player):
                whose = f"player {player}'s view" if player else "the truth"
                raise _differs(replay, tick, f"{whose} is not the one recorded")
        if (stored := replay.checksum(tick)) and stored != match.checksum():
            raise _differs(replay, tick, f"the checksum is {match.checksum()}, not {stored!r}")
        if on_tick:
            on_tick(tick)
    if replay.complete and match.result != replay.result:
        raise _differs(replay, replay.ticks, "the result is not the one recorded")
    return match.checksum()


def _differs(replay: Replay, tick: int, what: str) -> FoglineError:
    message = f"{replay.path}: played again, the match differs at tick {tick:,}: {what}"
    if replay.info.version != fogline.__version__:
        message += f" (Fogline {replay.info.version!r} recorded it; this is {fogline.__version__})"
    return FoglineError(message)
