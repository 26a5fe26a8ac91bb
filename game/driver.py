"""What sits in a seat that no person holds: views go in, and orders come out."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any, Protocol

from fogline.base.errors import FoglineError
from fogline.base.table import Table
from fogline.game.briefing import Briefing
from fogline.game.limits import MAX_LENGTH
from fogline.game.map import Position
from fogline.game.orders import Order
from fogline.game.view import View

MAX_DRAWINGS = 1000  # that one bot shows at a time
MAX_LABEL = 200


@dataclass(frozen=True)
class Drawing:
    """A bot's note on the field, for whoever watches. Other players are never sent it."""

    shape: str  # "line" from `at` to `to`, "circle" of `radius`, or "label" with `text`
    at: Position
    to: Position = (0.0, 0.0)
    radius: float = 0.0
    text: str = ""
    color: int = 0xFFFFFF  # 0xRRGGBB

    def to_data(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_data(cls, data: object, source: str = "drawing") -> "Drawing":
        table = Table(data, source, ("shape", "at", "to", "radius", "text", "color"))
        return cls(
            table.choice("shape", ("line", "circle", "label"), "shape"),
            table.pair("at", low=-MAX_LENGTH, high=MAX_LENGTH),
            table.pair("to", (0.0, 0.0), -MAX_LENGTH, MAX_LENGTH),
            table.number("radius", 0.0, 0, MAX_LENGTH),
            table.text("text", "", most=MAX_LABEL),
            table.integer("color", 0xFFFFFF, 0, 0xFFFFFF),
        )


@dataclass(frozen=True)
class Turn:
    """A driver's answer to one view."""

    orders: tuple[Order, ...] = ()
    drawings: tuple[Drawing, ...] | None = None  # these replace the last; None keeps them


class Forfeit(FoglineError):
    """The driver crashed, exited or ran out of time. It loses this game, and nothing else."""


class Driver(Protocol):
    def act(self, view: View) -> Turn:
        """Answers one view, or raises `Forfeit`."""

    def close(self) -> None:
        """Frees whatever the driver holds, such as a process."""


# From a bot's name, its seat's briefing and its `seeds.bot_seed`.
DriverFactory = Callable[[str, Briefing, int], Driver]
