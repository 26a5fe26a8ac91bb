"""Past matches: the browser, the player, and pictures of them."""

from pathlib import Path

from fogline.ui.app import App, run
from fogline.ui.replays.browser import Browser
from fogline.ui.replays.screen import open_replay

__all__ = ["open_browser", "open_replay", "run_replay"]


def open_browser(app: App) -> None:
    app.push(Browser(app))


def run_replay(path: str | Path, tick: int | None = None, player: int | None = None) -> None:
    """Opens the window on one replay."""
    run(lambda app: open_replay(app, path, tick, player))
