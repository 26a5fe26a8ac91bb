"""The waits on the way in: for one's own server to start, and for a server to answer."""

from collections.abc import Callable

from fogline.bots.loading import builtin_names, make_driver
from fogline.net.connection import Failure
from fogline.net.embedded import Hosting
from fogline.net.identity import remember_name
from fogline.ui.app import App, Screen
from fogline.ui.dialogs import draw_wait
from fogline.ui.online.lobby import LobbyScreen
from fogline.ui.online.login import Login
from fogline.ui.online.visit import Visit
from fogline.ui.play.local import FIRST_LAUNCH
from fogline.ui.widgets import Ui

OnFailure = Callable[[Failure], object]


class Opening(Screen):
    """Starts a server, and then connects to it."""

    def __init__(
        self, app: App, name: str, password: str, listen: str, on_failure: OnFailure
    ) -> None:
        super().__init__(app)
        self._name, self._password, self._on_failure = name, password, on_failure
        self._hosting = Hosting(
            make_driver, builtin_names(), name=f"{name}'s game", password=password, listen=listen
        )
        self._handed_on = False

    def update(self, dt: float) -> None:
        app, hosting = self.app, self._hosting
        if hosting.error:
            app.remove(self)
            self._on_failure(Failure("hosting", str(hosting.error)))
        elif hosting.ready:
            login = Login(hosting.address, self._name, self._password)
            connecting = Connecting(app, login, self._on_failure, hosting)
            self._handed_on = True
            app.remove(self)
            app.push(connecting)

    def draw(self, ui: Ui) -> None:
        share, text = self._hosting.progress
        draw_wait(ui, "Starting your server", f"{text}\n{FIRST_LAUNCH}", share, self.back)

    def close(self) -> None:
        if not self._handed_on:
            self._hosting.close()


class Connecting(Screen):
    """Gives way to the lobby, or closes and calls `on_failure`."""

    def __init__(
        self, app: App, login: Login, on_failure: OnFailure, hosting: Hosting | None = None
    ) -> None:
        super().__init__(app)
        self.visit = Visit(app, login, hosting)
        self._on_failure = on_failure
        self._handed_on = False

    def update(self, dt: float) -> None:
        app, visit = self.app, self.visit
        visit.update()
        if visit.failure:
            app.remove(self)
            self._on_failure(visit.failure)
        elif visit.client.lobby:
            remember_name(visit.login.name)
            if not visit.hosting:
                app.settings.last_address = str(visit.login.address)
                app.save_settings()
            self._handed_on = True
            app.remove(self)
            app.push(LobbyScreen(visit))

    def draw(self, ui: Ui) -> None:
        login = self.visit.login
        title = "Rejoining your match" if login.returning else "Connecting"
        share = 0.8 if self.visit.client.welcome else 0.3
        draw_wait(ui, title, f"{login.address.place}, as {login.name}", share, self.back)

    def close(self) -> None:
        if not self._handed_on:
            self.visit.close()
