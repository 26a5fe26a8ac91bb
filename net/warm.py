"""Has every kernel that a server needs ready before the first client comes."""

from collections.abc import Callable, Iterable

from fogline.game.warm import warm_up
from fogline.net.codecs import CODECS, warm_codec

_TEXT = "Compiling the engine (slow only the first time)"


def warm_server(
    progress: Callable[[float, str], None] = lambda share, text: None,
    codecs: Iterable[str] = CODECS,
) -> None:
    warm_up(lambda share: progress(0.95 * share, _TEXT))
    for codec in codecs:
        warm_codec(codec)
