"""Soft fog: ground that is in sight, explored or unexplored, with a glowing line at sight's edge.

Both kinds of light are kept as one coarse picture: how far inside sight each cell is, in the blue
channel, and how explored it is, in the green. A table turns that into a veil, which is stretched.
"""

import math
from functools import lru_cache

import numpy as np
import pygame

from fogline.game.map import Position
from fogline.ui import theme
from fogline.ui.field.camera import Camera
from fogline.ui.theme import Color

_OUTER, _STEP = 3.0, 16  # a disc's value starts this many cells outside it, and rises so by a cell
_LARGEST = 220  # cells of radius; a larger disc is computed in place, not stamped
_EXPLORED_CELLS = 400  # along the field's longer side
_BLUE, _GREEN = 0, 8
_MASKS = (0xFF0000, 0xFF00, 0xFF, 0)


def _surface(size: tuple[int, int]) -> pygame.Surface:
    return pygame.Surface(size, 0, 32, _MASKS)


def _depth(radius: float, dx: np.ndarray, dy: np.ndarray, channel: int) -> np.ndarray:
    inside = radius - np.sqrt(dx[:, None] ** 2 + dy**2)
    value = (inside + _OUTER) * _STEP if channel == _BLUE else inside * 80 + 128
    return np.clip(value, 0, 255).astype(np.uint32) << channel


@lru_cache(maxsize=256)
def _disc(radius: float, phase: int, channel: int) -> pygame.Surface:
    """`phase` shifts it by half a cell right (1) and down (2), so that it moves smoothly."""
    half = math.ceil(radius + _OUTER) + 1
    along = np.arange(-half, half + 1, dtype=np.float32)
    disc = _surface((len(along), len(along)))
    depth = _depth(radius, along - (phase & 1) / 2, along - (phase >> 1) / 2, channel)
    pygame.surfarray.blit_array(disc, depth)
    return disc


def _light(grid: pygame.Surface, eyes: np.ndarray, sights: np.ndarray, channel: int) -> None:
    """Raises one channel of `grid` inside each eye's disc. All lengths are in cells."""
    width, height = grid.size
    half = np.divide(grid.size, 2)
    off = np.hypot(*(np.abs(eyes - half) + half).T)
    if np.any(sights - 16 > off):  # one eye sees the farthest corner
        grid.fill(255 << channel, special_flags=pygame.BLEND_RGB_MAX)
        return
    near = np.hypot(*(eyes - np.clip(eyes, 0, grid.size)).T) < sights + _OUTER
    for sight in np.unique(sights[near]).tolist():
        halves = np.rint(eyes[near & (sights == sight)] * 2).astype(np.int64)
        if len(halves) > 300 or sight > _LARGEST:  # in a crowd, close eyes show all but the same
            keys = (halves // max(1, int(sight / 8))) @ (1 << 32, 1)
            halves = halves[np.unique(keys, return_index=True)[1]]
        if sight > _LARGEST:
            cells = pygame.surfarray.pixels2d(grid)
            for x, y in (halves / 2).tolist():
                dx, dy = np.arange(width, dtype="f4") - x, np.arange(height, dtype="f4") - y
                lit = (cells & ~np.uint32(255 << channel)) | _depth(sight, dx, dy, channel)
                np.maximum(cells, lit, out=cells)
            del cells
            continue
        phases = ((halves & 1) @ (1, 2)).tolist()
        discs = {phase: _disc(round(sight * 2) / 2, phase, channel) for phase in set(phases)}
        corners = ((halves >> 1) - discs[phases[0]].width // 2).tolist()
        grid.fblits(zip(map(discs.__getitem__, phases), corners, strict=True), pygame.BLEND_RGB_MAX)


class Explored:
    """The ground that a team has ever had in sight."""

    def __init__(self, field: Position) -> None:
        self.cell = max(field) / _EXPLORED_CELLS
        self.grid = _surface(
            (math.ceil(field[0] / self.cell) + 1, math.ceil(field[1] / self.cell) + 1)
        )

    def add(self, eyes: np.ndarray, sights: np.ndarray) -> None:
        _light(self.grid, eyes / self.cell, sights / self.cell, _GREEN)

    def paint(self, grid: pygame.Surface, camera: Camera, cell: int) -> None:
        """Copies what a camera shows of it to a grid whose cells are `cell` pixels."""
        corners = camera.to_world([(0, 0), camera.size]) / self.cell
        last = np.subtract(self.grid.size, 1)
        low = np.clip(np.floor(corners[0]) - 1, 0, last - 1)
        high = np.clip(np.ceil(corners[1]) + 2, low + 1, last)
        start, end = np.rint(camera.to_screen(np.array([low, high]) * self.cell) / cell)
        part = self.grid.subsurface(*low, *(high - low + 1))
        grid.blit(
            pygame.transform.smoothscale(part, np.maximum(end - start + 1, 1).tolist()),
            start.tolist(),
        )


@lru_cache(maxsize=16)
def _veils(rim: Color) -> np.ndarray:
    """The veil's premultiplied ARGB colour, for each value of the green and blue channels."""
    explored, value = np.mgrid[:256, :256]
    inside = value / _STEP - _OUTER  # cells
    seen = np.clip(0.5 + inside / 2.5, 0, 1)
    unseen = theme.UNEXPLORED + (theme.EXPLORED - theme.UNEXPLORED) * explored / 255
    dark = (1 - seen) * (1 - unseen)
    halo = np.where(
        inside > 0, np.clip(1 - inside / 12, 0, 1) ** 3, np.clip(1 + inside / 3, 0, 1) ** 2
    )
    glow = 0.2 * np.exp(-((inside / 0.95) ** 2)) + 0.085 * halo
    red, green, blue = ((glow * rim[n] + dark * theme.FOG[n]).astype(np.uint32) for n in range(3))
    alpha = np.maximum(255 * (dark + glow * (1 - dark)), 0).astype(np.uint32)
    return (alpha << 24 | red << 16 | green << 8 | blue).ravel()


class Fog:
    """One viewport's veil."""

    def __init__(self) -> None:
        self._grid = self._small = self._veil = _surface((0, 0))

    def draw(
        self,
        canvas: pygame.Surface,
        camera: Camera,
        eyes: np.ndarray,
        sights: np.ndarray,
        explored: Explored,
        rim: Color,
        cell: int,
    ) -> None:
        """`cell` is the pixels to a cell of fog: the more, the softer and the quicker."""
        across, down = (math.ceil(side / cell) for side in camera.size)
        if (self._grid.size, self._veil.width) != ((across + 1, down + 1), across * cell):
            # Stretching puts the first and last cells on the edges, hence one more than fits.
            self._grid = _surface((across + 1, down + 1))
            self._small = pygame.Surface(self._grid.size, pygame.SRCALPHA)
            self._veil = pygame.Surface((across * cell, down * cell), pygame.SRCALPHA)
        self._grid.fill(0)
        explored.paint(self._grid, camera, cell)
        _light(self._grid, camera.to_screen(eyes) / cell, sights * (camera.zoom / cell), _BLUE)
        lights = pygame.surfarray.pixels2d(self._grid).T & 0xFFFF
        _veils(rim).take(lights, out=pygame.surfarray.pixels2d(self._small).T, mode="clip")
        pygame.transform.smoothscale(self._small, self._veil.size, self._veil)
        field = camera.field_rect.clip(canvas.get_rect())
        canvas.blit(self._veil, field, field, pygame.BLEND_PREMULTIPLIED)
