"""What the lab's combat tables teach about each two types: who wins, and from what reach."""

import numpy as np

from fogline.game.combat_tables import BattleTable, CombatTables
from fogline.game.rules import Rules, UnitType

_REACHES = 64  # tried for each two types
_ROUT = 0.9  # a winner with more of its hit points left than this shows no ratio of strength


class Lessons:
    """Arrays are `[ours, theirs]` by type number, and NaN where the tables teach nothing."""

    def __init__(self, rules: Rules, tables: CombatTables) -> None:
        shape = (len(rules.types),) * 2
        self.exchange = np.full(shape, np.nan)  # the logarithm of how many of theirs one is worth
        self.best_reach = np.full(shape, np.nan)  # where we hit hardest with no answer
        self.safe_reach = np.full(shape, np.nan)  # from here out we can stay unanswered
        curves = [_damage_curve(kind, rules, tables) for kind in rules.types]
        for a, ours in enumerate(rules.types):
            if curves[a] is None:
                continue
            for b, theirs in enumerate(rules.types):
                battles = tables.battle_table(ours, theirs)
                if battles is not None and theirs.armed and a != b:
                    self.exchange[a, b] = _exchange(battles)
                    self.exchange[b, a] = -self.exchange[a, b]
                if curves[b] is not None or not theirs.armed:
                    self._learn_reach(a, b, rules, curves)

    def _learn_reach(self, a: int, b: int, rules: Rules, curves: list[np.ndarray | None]) -> None:
        ours, theirs = rules.types[a], rules.types[b]
        reach = np.linspace(ours.max_range, max(ours.min_range, ours.radius), _REACHES)
        unanswered = _damage(theirs, curves[b], reach + theirs.radius - ours.radius) == 0
        if not unanswered.any():
            return
        if theirs.armed and unanswered[0] and theirs.max_range < ours.max_range:
            if ours.speed >= theirs.speed:  # running from a faster enemy only splits the army
                self.safe_reach[a, b] = reach[np.logical_and.accumulate(unanswered)][-1]
        elif not ours.min_range:  # a type that is helpless up close stays back
            self.best_reach[a, b] = reach[(_damage(ours, curves[a], reach) * unanswered).argmax()]


def _damage_curve(kind: UnitType, rules: Rules, tables: CombatTables) -> np.ndarray | None:
    """Reaches and the mean damage at each. It does not depend on the target, so any one serves."""
    for target in rules.types if kind.armed else ():
        if (table := tables.range_table(kind, target)) is not None:
            middles = (table.edges[:-1] + table.edges[1:]) / 2
            return np.array([middles - target.radius, table.damage])
    return None


def _damage(kind: UnitType, curve: np.ndarray | None, reach: np.ndarray) -> np.ndarray:
    if curve is None:
        return np.zeros_like(reach)
    in_range = (kind.min_range <= reach) & (reach <= kind.max_range)
    return in_range * np.interp(reach, *curve)


def _exchange(table: BattleTable) -> float:
    """Fits the battles to Lanchester's square law, trusting close and large ones most.

    By that law, a side that is r times as strong wins with sqrt(1 - 1 / r**2) of itself left.
    """
    margin = table.attacker_hp_left - table.target_hp_left
    closeness = 1 - np.minimum(np.abs(margin), _ROUT) ** 2
    strength = -np.sign(margin) * np.log(closeness) / 2
    heads = np.log(table.attackers[:, None] / table.targets)
    weight = closeness**3 * (table.attackers[:, None] + table.targets)
    return float(np.average(strength - heads, weights=weight))
