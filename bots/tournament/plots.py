"""The plots of a tournament's report, as SVG."""

import io
import warnings
from collections.abc import Callable

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from fogline.bots.tournament.standings import Standings
from fogline.game.limits import TICKS_PER_SECOND

_STYLE = {
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": 10,
    "svg.fonttype": "none",  # the browser has fonts for every script
    "svg.hashsalt": "fogline",
    "text.parse_math": False,  # a name may hold dollar signs
}
_BLUE = "#2a6fb0"
_LONGEST_NAME = 28


def rating_plot(standings: Standings) -> bytes:
    def draw(axes: Axes) -> None:
        rows = np.arange(len(standings.ratings))
        means = [rating.rating for rating in standings.ratings]
        spans = [2 * rating.deviation for rating in standings.ratings]
        axes.errorbar(means, rows, xerr=spans, fmt="o", color=_BLUE, capsize=4)
        axes.set_yticks(rows, [short_name(bot) for bot in standings.bots])
        axes.set_ylim(len(rows) - 0.5, -0.5)
        axes.set_xlabel("rating, with two deviations either way")
        axes.grid(axis="x", alpha=0.3)

    return _svg(draw, 1.0 + 0.34 * len(standings.ratings))


def length_plot(standings: Standings) -> bytes:
    def draw(axes: Axes) -> None:
        minutes = np.array([game.ticks for game in standings.games]) / TICKS_PER_SECOND / 60
        endings = np.array([game.reason for game in standings.games])
        names = sorted(set(endings.tolist()))
        lengths = [minutes[endings == name] for name in names]
        span = (0, max(minutes.max(), 0.1))
        axes.hist(lengths, bins=20, range=span, stacked=True, label=names, rwidth=0.9)
        axes.set(xlabel="minutes of game time", ylabel="games")
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
        axes.legend(title="ended by", frameon=False, loc="upper left", bbox_to_anchor=(1, 1))

    return _svg(draw, 2.8)


def short_name(name: str) -> str:
    """The end of a long name, which is where paths and commands differ."""
    return name if len(name) <= _LONGEST_NAME else "…" + name[1 - _LONGEST_NAME :]


def _svg(draw: Callable[[Axes], None], height: float) -> bytes:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(8.5, height), layout="constrained")
        draw(figure.subplots())
        picture = io.BytesIO()
        figure.savefig(picture, format="svg", metadata={"Date": None})
    return picture.getvalue()
