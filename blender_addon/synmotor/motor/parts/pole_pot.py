"""The deep-drawn steel pot, with its stub and flange."""

import math

import numpy as np
from manifold3d import CrossSection, Manifold

from ..layout import (
    BOSS_RADIUS,
    FLANGE_THICKNESS,
    HOLE_RADIUS,
    POT_HALF_WIDTH,
    POT_RADIUS,
    SHAFT_RADIUS,
    SIDE_SCREWS,
    Array,
    Layout,
)
from ..model import Part, part
from ..solids import circle, loft, prism, rod, turned, union

STUB_RADIUS = 0.5
STUB_FLOOR = 0.12
_CORNER = 0.4
_END_RADIUS = 0.25


def outline(inset: float = 0.0) -> Array:
    """The flattened circle with rounded corners, `inset` inside the pot's skin."""
    corner_x = POT_HALF_WIDTH - _CORNER
    start = math.acos(corner_x / (POT_RADIUS - _CORNER))
    centre = np.array([corner_x, (POT_RADIUS - _CORNER) * math.sin(start)])

    def arc(radius: float, angles: Array) -> Array:
        return radius * np.column_stack([np.cos(angles), np.sin(angles)])

    corner = centre + arc(_CORNER - inset, np.linspace(0, start, 4)[:-1])
    quarter = np.vstack([corner, arc(POT_RADIUS - inset, np.linspace(start, np.pi / 2, 8))])
    half = np.vstack([quarter, quarter[-2::-1] * (-1, 1)])
    return np.vstack([half, -half])


def flange_outline() -> CrossSection:
    """Shared with the block that sits on it."""
    shape = CrossSection(outline(-0.1))
    for x, y in SIDE_SCREWS:
        shape += (circle(BOSS_RADIUS, (x, y)) + circle(0.6, (x * 0.7, y * 0.6))).hull()
    return shape


def _tube(stations: list[tuple[float, float]]) -> Manifold:
    """The outline through (inset, z) stations."""
    return loft(np.array([np.insert(outline(inset), 2, z, axis=1) for inset, z in stations]))


def build(layout: Layout) -> list[Part]:
    if layout.spec.pot_off:
        return []
    start, top, wall = layout.spec.sub_bottom_length_cm, layout.top, layout.detail.pot_wall
    end = [
        (_END_RADIUS * (1 - math.sin(angle)), start + _END_RADIUS * (1 - math.cos(angle)))
        for angle in np.linspace(0, np.pi / 2, 4)
    ]
    flange = flange_outline()
    for centre in SIDE_SCREWS:
        flange -= circle(HOLE_RADIUS, centre)
    steel = [
        _tube([*end, (0, top - FLANGE_THICKNESS / 2)]),
        turned([(0, 0), (STUB_RADIUS, 0, 0.12), (STUB_RADIUS, start + 0.05), (0, start + 0.05)]),
        prism(flange, top - FLANGE_THICKNESS, top),
    ]
    hollow = [
        _tube([(wall + 0.15, start + wall), (wall, start + wall + 0.15), (wall, top + 1)]),
        rod(SHAFT_RADIUS + 0.01, STUB_FLOOR, start + 0.5),
    ]
    return [part("pole_pot", pot_steel=union(steel) - union(hollow))]
