"""The numbers that make one built-in bot play unlike another."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Style:
    """The defaults are those of `hard`. Odds are our strength over theirs."""

    period: int = 10  # ticks between looks at the field
    plan_period: int = 40  # ticks between plans

    scouts: int = 1  # units that keep looking at the enemy's side
    lookouts: bool = True  # builds far-seeing buildings on its points

    counter: float = 4.0  # how sharply it favours what beats the army that it has seen
    haste: float = 0.0  # how much it favours fast types
    only: str | None = None  # the one type that it fights with
    thrift: float = 0.0  # the share of its income that it never spends
    field_growth: bool = True  # whether units replicate too, or only the core
    army_share: float = 1.0  # of the unit cap

    fronts: int = 4  # points that it goes for at once
    greed: float = 1.0  # the share of the points that it wants
    margin: float = 1.4  # the odds that it sends against a point
    courage: float = 0.9  # the odds below which it leaves a fight
    aims: bool = True  # picks targets itself, rather than leave them to the pilot
    storm_odds: float = 3.0  # over the whole enemy army, to go for the kill
    storm_after: int = 3600  # the first tick in which it would
