"""A replay in a few words."""

from fogline.net.replay.library import ReplayInfo


def sides(info: ReplayInfo) -> str:
    teams = sorted({seat.team for seat in info.seats})
    names = (" and ".join(s.label for s in info.seats if s.team == team) for team in teams)
    return " v ".join(names)


def outcome(info: ReplayInfo) -> str:
    if info.result is None:
        return "Left unfinished" if info.complete else "Cut short"
    winners = " and ".join(seat.label for seat in info.seats if seat.player in info.result.winners)
    return f"{winners} won ({info.result.reason})" if winners else "A draw"
