"""A match in one sample a second: what a seek bar draws, with no view decoded."""

from dataclasses import dataclass

import numpy as np

from fogline.base.errors import InputError
from fogline.game.limits import MAX_PLAYERS, TICKS_PER_SECOND
from fogline.game.map import Position
from fogline.game.view import NOBODY, View

_SHARED = 5  # a sample: tick, damage, deaths, x and y; then units, army and score for each seat
_LULL = 4 * TICKS_PER_SECOND  # that ends a fight


@dataclass(frozen=True)
class Fight:
    start: int  # ticks
    end: int
    at: Position  # where it was fiercest
    deaths: int


@dataclass(frozen=True, eq=False)
class Summary:
    """Arrays with a row for each sample and, where they have columns, one for each of `players`."""

    players: tuple[int, ...]
    ticks: np.ndarray
    damage: np.ndarray  # hit points lost since the sample before
    deaths: np.ndarray
    places: np.ndarray  # (n, 2): of the unit that lost most
    units: np.ndarray
    army: np.ndarray  # what the living units cost; under rules with no costs, their number
    scores: np.ndarray

    @classmethod
    def from_samples(cls, samples: list[object], players: tuple[int, ...]) -> "Summary":
        """Raises `InputError` unless each is as `Sampler.sample` gave it."""
        width = _SHARED + 3 * len(players)
        for sample in samples:
            if not isinstance(sample, list) or list(map(type, sample)) != [int] * width:
                raise InputError(f"a sample must be {width} whole numbers")
        table = np.array(samples, np.float64).clip(0, 2**53).astype(np.int64).reshape(-1, width)
        units, army, scores = np.split(table[:, _SHARED:], 3, axis=1)
        ticks, damage, deaths = table[:, :3].T
        return cls(players, ticks, damage, deaths, table[:, 3:_SHARED], units, army, scores)

    def fights(self) -> list[Fight]:
        """Each stretch in which units were hurt with no long lull."""
        hurt = np.flatnonzero(self.damage)
        fights = []
        for run in np.split(hurt, np.flatnonzero(np.diff(self.ticks[hurt]) > _LULL) + 1):
            if len(run):
                x, y = self.places[run[self.damage[run].argmax()]].tolist()
                start, end = self.ticks[[max(run[0] - 1, 0), run[-1]]].tolist()
                fights.append(Fight(start, end, (float(x), float(y)), int(self.deaths[run].sum())))
        return fights


class Sampler:
    """Takes the samples, each by comparing the truth with that of the last."""

    def __init__(self, truth: View) -> None:
        self._last = truth
        costs = truth.briefing.rules.table["cost"]
        self._worth = costs if costs.any() else np.ones_like(costs)

    def sample(self, truth: View) -> list[int]:
        before, now, self._last = self._last.units, truth.units, truth
        rows = now.find(before.id)
        lost = np.ceil(np.maximum(before.hp - np.append(now.hp, 0)[rows], 0))
        place = before[int(lost.argmax())].position.tolist() if lost.any() else [0, 0]
        players = list(truth.briefing.players)
        units = np.bincount(now.player, minlength=MAX_PLAYERS + 1)[players]
        army = np.bincount(now.player, self._worth[now.type], MAX_PLAYERS + 1)[players]
        shared = (truth.tick, lost.sum(), np.count_nonzero(rows == NOBODY), *place)
        return [int(number) for number in (*shared, *units, *army, *truth.scores)]
