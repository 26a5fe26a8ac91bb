"""Draws what is written on the field: capture points, orders, ranges, marks and bots' drawings."""

import math

import numpy as np
import pygame

from fogline.game.orders import Kind
from fogline.game.view import NOBODY
from fogline.ui import theme
from fogline.ui.field import sprites, strokes
from fogline.ui.field.camera import Camera
from fogline.ui.field.scene import MARK_SECONDS, Scene
from fogline.ui.icons import icon

ORDER_COLORS = {
    Kind.GO: theme.ACCENT,
    Kind.ASSAULT: theme.DANGER,
    Kind.ATTACK: theme.DANGER,
    Kind.PATROL: theme.WARN,
    Kind.RALLY: theme.TEXT,
}
ALERT_SECONDS = 2.4
_MOST_LINES = 160
_MOST_RINGS = 4  # selected units that each show rings; with more, one of each type does


def draw_points(canvas: pygame.Surface, scene: Scene, camera: Camera, small: bool) -> None:
    briefing, view, scale = scene.briefing, scene.view, camera.scale
    states = zip(
        briefing.points, view.point_owners.tolist(), view.point_progress.tolist(), strict=True
    )
    for point, owner, progress in states:
        at, radius = camera.to_screen(point.at), point.radius * camera.zoom
        if not camera.shows(at, radius):
            continue
        color = theme.team_color(briefing, owner)
        if owner and 2 < radius < 600:
            wash = sprites.wash(round(radius), color)
            canvas.blit(wash, wash.get_rect(center=at.tolist()), special_flags=pygame.BLEND_RGB_ADD)
        ink = theme.mix(theme.GROUND, color, 0.8 if owner else 0.5)
        if owner or radius < 14:
            strokes.ring(canvas, ink, at, radius)
        else:
            strokes.dashed_ring(canvas, ink, at, radius, 5 * scale)
        if progress > 0:
            sweep = math.tau * min(1, progress / briefing.rules.capture_ticks)
            ours = theme.team_color(briefing, briefing.team)
            top = -math.pi / 2
            strokes.arc(
                canvas, ours, at, radius, top, top + sweep, 2 if small else round(3 * scale)
            )
        if radius > 7 * scale:
            style = "heading" if radius > 34 * scale else "caps"
            strokes.label(canvas, ink, at, point.name[:12], scale, style)


def draw_aims(canvas: pygame.Surface, scene: Scene, camera: Camera) -> None:
    """A faint line from each unit to its target, if that is in sight too."""
    units = scene.view.units
    aiming = np.flatnonzero(units.target != NOBODY)
    if not len(aiming):
        return
    targets = units.find(units.target[aiming])
    pairs = np.column_stack((aiming, targets))[targets != NOBODY]
    ends = camera.to_screen(scene.positions[pairs])
    shown = np.flatnonzero(camera.shows(ends).any(axis=1))[:_MOST_LINES]
    inks = [theme.mix(theme.GROUND, theme.player_color(player), 0.2) for player in range(9)]
    for (a, b), player in zip(
        ends[shown].tolist(), units.player[pairs[shown, 0]].tolist(), strict=True
    ):
        strokes.line(canvas, inks[player], a, b)


def draw_ranges(canvas: pygame.Surface, scene: Scene, camera: Camera, selected: np.ndarray) -> None:
    """Sight is dashed and grey, the longest range is yellow, and the shortest is dashed and red."""
    units, zoom, dash = scene.view.units, camera.zoom, 5 * camera.scale
    rows = units.find(selected)
    rows = rows[rows != NOBODY]
    if len(rows) > _MOST_RINGS:
        rows = rows[np.unique(units.type[rows], return_index=True)[1][:8]]
    for unit, at in zip(units[rows], camera.to_screen(scene.positions[rows]), strict=True):
        strokes.dashed_ring(canvas, _faint(theme.TEXT, 0.3), at, float(unit.sight) * zoom, dash)
        if unit.armed:
            strokes.ring(canvas, _faint(theme.WARN, 0.45), at, float(unit.max_range) * zoom)
            strokes.dashed_ring(
                canvas, _faint(theme.DANGER, 0.7), at, float(unit.min_range) * zoom, dash
            )


def _faint(color: theme.Color, share: float) -> theme.Color:
    return theme.mix(theme.GROUND, color, share)


def draw_plans(canvas: pygame.Surface, scene: Scene, camera: Camera, selected: np.ndarray) -> None:
    """Each selected unit's orders, as a line through their goals."""
    units, plans = scene.view.units, scene.view.plans
    plans = plans[np.isin(plans["unit"], selected) & np.isin(plans["kind"], list(ORDER_COLORS))]
    plans = plans[units.find(plans["unit"]) != NOBODY][:_MOST_LINES]
    if not len(plans):
        return
    goals = np.column_stack((plans["x"], plans["y"]))
    targets = units.find(plans["target"])
    goals[targets != NOBODY] = scene.positions[targets[targets != NOBODY]]
    starts = scene.positions[units.find(plans["unit"])]
    queued = np.flatnonzero(
        (plans["unit"][1:] == plans["unit"][:-1]) & (plans["kind"][1:] != Kind.RALLY)
    )
    starts[queued + 1] = goals[queued]
    placed = goals.any(axis=1)  # an attack on a unit that is out of sight may have no goal
    legs = np.column_stack((plans["kind"], camera.to_screen(starts), camera.to_screen(goals)))
    ends = set()
    for kind, ax, ay, bx, by in {tuple(leg) for leg in legs[placed].tolist()}:
        strokes.line(canvas, _faint(ORDER_COLORS[Kind(int(kind))], 0.36), (ax, ay), (bx, by))
        ends.add((Kind(int(kind)), bx, by))
    for kind, x, y in ends:
        if kind == Kind.RALLY and camera.shows(np.array((x, y)), 20):
            flag = icon("rally", round(18 * camera.scale), theme.TEXT)
            canvas.blit(flag, (x - flag.width / 4, y - flag.height))
        strokes.ring(canvas, ORDER_COLORS[kind], (x, y), 3 * camera.scale)


def draw_marks(canvas: pygame.Surface, scene: Scene, camera: Camera) -> None:
    """Ripples: inward where the player clicked, and outward where something needs a look."""
    scale = camera.scale
    for mark in scene.marks:
        age, at = (scene.time - mark.born) / MARK_SECONDS, camera.to_screen(mark.at)
        ink = theme.mix(mark.color, theme.GROUND, age**2)
        strokes.ring(canvas, ink, at, (3 + 15 * (1 - age) ** 2) * scale, round(2 * scale))
    for alert in scene.alerts:
        age = (scene.time - alert.born) / ALERT_SECONDS
        if alert.at is not None and age < 1:
            wave = age * 3 % 1
            ink = theme.mix(alert.color, theme.GROUND, wave**2)
            strokes.ring(
                canvas, ink, camera.to_screen(alert.at), (4 + 24 * wave) * scale, round(scale)
            )


def draw_drawings(canvas: pygame.Surface, scene: Scene, camera: Camera) -> None:
    if not scene.drawings:
        return
    ends = camera.to_screen([(drawing.at, drawing.to) for drawing in scene.drawings]).tolist()
    for drawing, (at, to) in zip(scene.drawings, ends, strict=True):
        color = theme.from_number(drawing.color)
        if drawing.shape == "line":
            strokes.line(canvas, color, at, to)
        elif drawing.shape == "circle":
            strokes.ring(canvas, color, at, drawing.radius * camera.zoom)
        else:
            strokes.label(canvas, color, at, drawing.text, camera.scale)
