"""Starts a match that is played or watched, with the window alive while it gets ready."""

from functools import partial
from typing import TYPE_CHECKING

from fogline.ui.app import App
from fogline.ui.dialogs import Loading, Progress
from fogline.ui.pairing import Pairing, Wish
from fogline.ui.play.local import FIRST_LAUNCH, LocalMatch, Starting

if TYPE_CHECKING:
    from fogline.ui.watch.duel import Duel


def launch(app: App, wish: Wish, pairing: Pairing | None = None) -> None:
    """`pairing` is the wish's, if that has been checked already."""
    again = partial(launch, app, wish)
    if pairing is None:
        app.push(Loading(app, "Starting the match", lambda _: wish.pairing(), again))
    elif not wish.watched:
        app.push(Starting(app, pairing, partial(LocalMatch, rematch=again)))
    else:
        # Only a watcher's window may load the World, so these imports wait until there is one.
        def prepare(progress: Progress) -> "Duel":
            progress(FIRST_LAUNCH, 0.0)
            from fogline.game.warm import warm_up
            from fogline.ui.watch.duel import Duel

            warm_up(partial(progress, FIRST_LAUNCH))
            return Duel(pairing)

        def watch(duel: "Duel") -> None:
            from fogline.ui.watch.duel import DuelScreen

            app.push(DuelScreen(app, duel, again))

        app.push(Loading(app, "Starting the match", prepare, watch))
