"""Tracers, blasts and debris. They are started from Views alone, and change nothing in the game."""

import math
import random
from collections import deque
from dataclasses import dataclass

import numpy as np
import pygame
import pymunk

from fogline.game.map import Map
from fogline.game.view import Units
from fogline.ui import theme
from fogline.ui.field import sprites, strokes
from fogline.ui.field.camera import Camera
from fogline.ui.theme import Color

TRACER_SECONDS = 0.3
BLAST_SECONDS = 0.7
SCORCH_SECONDS = 25.0
SHARD_SECONDS = 1.8
_MOST_TRACERS = 260
_MOST_SHARDS = 160
_MOST_BLASTS = 120
_FIRE = (255, 226, 170)


@dataclass(frozen=True)
class Blast:
    at: tuple[float, float]
    radius: float
    color: Color
    born: float
    deadly: bool  # a death, or else a birth


@dataclass(frozen=True)
class _Shard:
    body: pymunk.Body
    shape: pymunk.Circle
    color: Color
    born: float


class Effects:
    def __init__(self, map: Map) -> None:
        self.time = 0.0
        self.tracers = np.zeros((0, 7))  # from x and y, to x and y, born, player, heavy
        self.blasts: deque[Blast] = deque(maxlen=_MOST_BLASTS)
        self.shards: deque[_Shard] = deque()
        self._map = map
        self._space: pymunk.Space | None = None
        self._random = random.Random(0)

    def clear(self) -> None:
        self.tracers, self._space = self.tracers[:0], None
        self.blasts.clear()
        self.shards.clear()

    def shoot(self, shooters: Units, targets: np.ndarray) -> None:
        heavy = shooters.cooldown >= 30
        born = np.full(len(shooters), self.time)
        shots = np.column_stack((shooters.position, targets, born, shooters.player, heavy))
        self.tracers = np.concatenate((self.tracers, shots))[-8 * _MOST_TRACERS :]

    def hatch(self, children: Units) -> None:
        for child in children[:20]:
            at, color = (float(child.x), float(child.y)), theme.player_color(int(child.player))
            self.blasts.append(Blast(at, float(child.radius), color, self.time, False))

    def explode(self, dead: Units) -> None:
        for unit in dead[:30]:
            at, radius = (float(unit.x), float(unit.y)), float(unit.radius)
            color = theme.player_color(int(unit.player))
            self.blasts.append(Blast(at, radius, color, self.time, True))
            for _ in range(min(int(4 + radius / 2), _MOST_SHARDS - len(self.shards), 30)):
                self._throw(at, radius, color)

    def _throw(self, at: tuple[float, float], radius: float, color: Color) -> None:
        uniform = self._random.uniform
        way = pymunk.Vec2d(1, 0).rotated(uniform(0, math.tau))
        body = pymunk.Body(1, 10)
        body.position = at + way * radius * uniform(0.3, 0.9)
        body.velocity = way * uniform(4, 15) * min(radius, 18)
        body.angle, body.angular_velocity = uniform(0, math.tau), uniform(-14, 14)
        shape = pymunk.Circle(body, min(radius, 16) * uniform(0.16, 0.34))
        shape.elasticity = 0.7
        self._ground().add(body, shape)
        self.shards.append(_Shard(body, shape, color, self.time))

    def _ground(self) -> pymunk.Space:
        """The space in which debris bounces off the map's obstacles and border."""
        if self._space is None:
            self._space = space = pymunk.Space()
            space.damping = 0.08
            w, h = self._map.size
            border = [(0, 0, w, 0, 1), (w, 0, w, h, 1), (w, h, 0, h, 1), (0, h, 0, 0, 1)]
            for ax, ay, bx, by, radius in border + self._map.capsules[:2000].tolist():
                wall = pymunk.Segment(space.static_body, (ax, ay), (bx + 1e-3, by), radius)
                wall.elasticity = 0.7
                space.add(wall)
        return self._space

    def advance(self, dt: float) -> None:
        self.time += dt
        self.tracers = self.tracers[self.time - self.tracers[:, 4] < TRACER_SECONDS]
        while self.blasts and self.time - self.blasts[0].born > SCORCH_SECONDS:
            self.blasts.popleft()
        while self.shards and self.time - self.shards[0].born > SHARD_SECONDS:
            shard = self.shards.popleft()
            self._ground().remove(shard.body, shard.shape)
        if self.shards and dt > 0:
            self._ground().step(min(dt, 0.05))

    def draw_scorches(self, canvas: pygame.Surface, camera: Camera) -> None:
        marks = []
        for blast, (x, y) in self._blasts_in_view(camera):
            radius = int(sprites.rounded(min(blast.radius * camera.zoom * 2.6, 200)))
            if blast.deadly and radius > 5:
                left = math.ceil(4 * (1 - (self.time - blast.born) / SCORCH_SECONDS)) / 4
                soot = sprites.glow(radius, theme.mix(theme.BLACK, (16, 34, 48), left))
                marks.append((soot, (x - radius, y - radius)))
        canvas.fblits(marks, pygame.BLEND_RGB_SUB)

    def draw(self, canvas: pygame.Surface, camera: Camera, detailed: bool) -> None:
        lights = self._draw_tracers(canvas, camera, detailed)
        for blast, (x, y) in self._blasts_in_view(camera):
            age = (self.time - blast.born) / BLAST_SECONDS
            if age >= 1:
                continue
            size = max(blast.radius * camera.zoom, 2.5 * camera.scale)
            spread = size * (1 + (3.2 if blast.deadly else 1.4) * (1 - (1 - age) ** 3))
            strokes.ring(canvas, theme.mix(blast.color, theme.GROUND, age), (x, y), spread)
            if blast.deadly:
                radius, step = int(sprites.rounded(min(size * 5, 300))), int(age * 6) / 6
                heat = theme.mix(theme.mix(_FIRE, blast.color, step * 2), theme.BLACK, step)
                lights.append((sprites.glow(radius, heat), (x - radius, y - radius)))
        if detailed:
            self._draw_shards(canvas, camera)
        canvas.fblits(lights, pygame.BLEND_RGB_ADD)

    def _blasts_in_view(self, camera: Camera) -> list[tuple[Blast, list[float]]]:
        if not self.blasts:
            return []
        pixels = camera.to_screen([blast.at for blast in self.blasts])
        found = zip(self.blasts, pixels.tolist(), camera.shows(pixels, 150).tolist(), strict=True)
        return [(blast, pixel) for blast, pixel, shown in found if shown]

    def _draw_tracers(
        self, canvas: pygame.Surface, camera: Camera, detailed: bool
    ) -> list[tuple[pygame.Surface, tuple[float, float]]]:
        """Draws the lines, and returns the lights at their ends."""
        lights: list[tuple[pygame.Surface, tuple[float, float]]] = []
        if not len(self.tracers):
            return lights
        ends = camera.to_screen(self.tracers[:, :4].reshape(-1, 2, 2))
        shown = np.flatnonzero(camera.shows(ends, 60).any(axis=1))
        shown = shown[-(_MOST_TRACERS if detailed else 40) :]
        for ((ax, ay), (bx, by)), (born, player, heavy) in zip(
            ends[shown].tolist(), self.tracers[shown, 4:].tolist(), strict=True
        ):
            age = (self.time - born) / TRACER_SECONDS
            color = theme.player_color(int(player))
            tail = age * age
            start = (ax + (bx - ax) * tail, ay + (by - ay) * tail)
            ink = theme.mix(theme.mix(theme.WHITE, color, 0.35 + 2 * age), theme.GROUND, tail)
            width = round(camera.scale * (2 if heavy else 1)) if detailed else 1
            strokes.line(canvas, ink, start, (bx, by), width)
            if detailed:
                radius = int(sprites.rounded(min(camera.zoom, 4) * (26 if heavy else 12))) + 2
                spark = theme.mix(theme.mix(_FIRE, color, 0.5), theme.BLACK, int(age * 4 + 1) / 5)
                lights.append((sprites.glow(radius, spark), (bx - radius, by - radius)))
        return lights

    def _draw_shards(self, canvas: pygame.Surface, camera: Camera) -> None:
        if not self.shards:
            return
        pixels = camera.to_screen([tuple(shard.body.position) for shard in self.shards])
        for number in np.flatnonzero(camera.shows(pixels)).tolist():
            shard, (x, y) = self.shards[number], pixels[number].tolist()
            age = (self.time - shard.born) / SHARD_SECONDS
            size, angle = min(shard.shape.radius * camera.zoom, 20), shard.body.angle
            tips = [
                (x + size * math.cos(angle + a), y + size * math.sin(angle + a))
                for a in (0, 2.6, 3.9)
            ]
            ink = theme.mix(theme.mix(_FIRE, shard.color, age * 6), theme.GROUND, age * age)
            pygame.draw.polygon(canvas, ink, tips)
            pygame.draw.aalines(canvas, ink, True, tips)
