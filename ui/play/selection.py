"""Which units the player has selected, and their numbered groups."""

import numpy as np
from numpy.typing import ArrayLike

from fogline.game.view import NOBODY, Units
from fogline.ui.field.scene import Scene


class Selection:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.inspected: int | None = None  # the id of someone else's unit, or of a ghost
        self.groups: dict[str, np.ndarray] = {}
        self._ids = np.zeros(0, int)
        self._found = (scene.view, self._ids, scene.view.own[:0])  # the HUD asks many times a frame

    @property
    def units(self) -> Units:
        if self._found[0] is not self.scene.view or self._found[1] is not self._ids:
            self._found = (self.scene.view, self._ids, self._living(self._ids))
        return self._found[2]

    @property
    def ids(self) -> np.ndarray:
        return self.units.id

    def group(self, name: str) -> Units:
        return self._living(self.groups.get(name, self._ids[:0]))

    def choose(self, ids: ArrayLike, add: bool = False) -> None:
        chosen = np.asarray(ids, int)
        self._ids, self.inspected = (
            np.union1d(self._ids, chosen) if add else np.unique(chosen),
            None,
        )

    def drop(self, ids: ArrayLike) -> None:
        self._ids = np.setdiff1d(self._ids, np.asarray(ids, int))

    def inspect(self, id: int) -> None:
        self._ids, self.inspected = self._ids[:0], id

    def subject(self) -> tuple[Units, int | None] | None:
        """The inspected unit; and, if it is a ghost, the tick in which it was seen like this."""
        if self.inspected is None:
            return None
        units, ghosts = self.scene.view.units, self.scene.ghosts
        if (row := int(units.find(self.inspected))) != NOBODY:
            return units[row], None
        if (row := int(ghosts.find(self.inspected))) != NOBODY:
            return ghosts[row], int(self.scene.memory.seen_at[row])
        return None

    def _living(self, ids: np.ndarray) -> Units:
        own = self.scene.view.own
        if not len(ids):
            return own[:0]
        rows = own.find(ids)
        return own[rows[rows != NOBODY]]
