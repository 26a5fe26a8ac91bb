"""Audits every view of 100 seeded bot matches, and sees each planted leak caught."""

import itertools
import sys
import time
from dataclasses import dataclass, replace
from pathlib import Path

from fogline.base.cluster import open_cluster, spread
from fogline.bots.session import Session
from fogline.game.briefing import Seat
from fogline.game.deploy import standard_scenario
from fogline.game.map_file import load_map
from fogline.game.match import Match
from fogline.game.rules_file import load_rules
from fogline.net.audit import Audit, Finding, Leak

MATCHES = 100
_BOTS = ("hard", "rush", "medium", "wander", "turtle", "easy", "rush")
# The map, the rules, and each seat's team. Only with three teams can a fight be hidden.
_SETTINGS = (
    ("plains", "skirmish", (1, 2)),
    ("gates", "skirmish", (1, 2)),
    ("archipelago", "skirmish", (1, 2)),
    ("random", "skirmish", (1, 2)),
    ("crossroads", "skirmish", (1, 2, 3)),
    ("plains", "classic", (1, 2)),
    ("random", "skirmish", (1, 2)),
    ("gates", "skirmish", (1, 2)),
    ("archipelago", "skirmish", (1, 2)),
    ("crossroads", "skirmish", (1, 2, 1, 2)),
)
_THREE_TEAMS = 4
_TEN_MINUTES = 12_000  # as in skirmish; a stalemate under classic would go on for thirty


def seeded_session(seed: int) -> Session:
    map_name, rules_name, teams = _SETTINGS[seed % len(_SETTINGS)]
    bots = {player: _BOTS[(seed + player) % len(_BOTS)] for player in range(1, len(teams) + 1)}
    seats = [Seat(player, team, bots[player]) for player, team in enumerate(teams, 1)]
    map = load_map(map_name, seed=seed, players=len(teams))
    rules = replace(load_rules(rules_name), time_limit=_TEN_MINUTES)
    return Session(Match(standard_scenario(rules, map, seats, seed)), bots)


@dataclass(frozen=True)
class Audited:
    finding: Finding | None
    ticks: int
    views: int
    playing: float  # seconds of CPU
    auditing: float


def audit_match(seed: int) -> Audited:
    """Plays one match to its end, or to the audit's first finding."""
    playing = auditing = 0.0
    with seeded_session(seed) as session:
        match, audit = session.match, Audit(session.match)
        finding = audit.check(match)
        while not (finding or match.result):
            start = time.process_time()
            session.step()
            stepped = time.process_time()
            finding = audit.check(match)
            playing += stepped - start
            auditing += time.process_time() - stepped
    return Audited(finding, match.tick, audit.views_checked, playing, auditing)


def run(out: Path) -> dict[str, float]:
    """The baseline is the time that the same ticks take without the audit."""
    caught, matches = sum(map(_caught, Leak)), []  # first, so that the workers compile nothing
    with open_cluster() as client:
        for seed, done in spread(client, audit_match, range(MATCHES)):
            matches.append(done)
            print(
                f"match {seed}: {done.finding or f'{done.ticks:,} ticks, clean'}", file=sys.stderr
            )
    ticks = sum(match.ticks for match in matches)
    return {
        "matches": len(matches),
        "ticks": ticks,
        "views": sum(match.views for match in matches),
        "findings": sum(match.finding is not None for match in matches),
        "leaks_planted": len(Leak),
        "leaks_caught": caught,
        "audit_microseconds_a_tick": sum(match.auditing for match in matches) / ticks * 1e6,
        "match_microseconds_a_tick": sum(match.playing for match in matches) / ticks * 1e6,
    }


def _caught(leak: Leak) -> bool:
    """Whether the audit speaks up in the very tick in which the leak first changes a view."""
    for seed in itertools.islice(itertools.count(_THREE_TEAMS, len(_SETTINGS)), 5):
        with seeded_session(seed) as session:
            match, audit = session.match, Audit(session.match, leak)
            while not match.result:
                finding = audit.check(match)
                views = map(match.view, audit.deliveries)
                if finding or any(leak.plant(match, view) != view for view in views):
                    print(f"{leak}: {finding or 'missed'}", file=sys.stderr)
                    return finding is not None
                session.step()
    print(f"{leak}: it never had anything to give away", file=sys.stderr)
    return False
