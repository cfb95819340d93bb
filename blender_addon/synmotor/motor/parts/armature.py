"""The rotor: slotted core, copper windings, commutator and worm shaft."""

import math

import numpy as np
from manifold3d import CrossSection, Manifold

from ..layout import SHAFT_RADIUS, WORM_REACH, Layout, polar
from ..model import Part, part
from ..solids import ORIGIN, helix, loft, prism, rod, rotated, turned, union
from .gears import WORM_PITCH_RADIUS, worm_wheel
from .pole_pot import STUB_FLOOR

CORE_RADIUS = 1.28
COMMUTATOR_RADIUS = 0.5
_SLOT_FLOOR = 0.62
_PLAY = 0.004  # between steel and copper, so that each stays a closed mesh of its own


def core_span(layout: Layout) -> tuple[float, float]:
    return layout.spec.sub_bottom_length_cm + 0.95, layout.top - 1.45


def _ring_of(count: int, corners: list[tuple[float, float]]) -> CrossSection:
    """Repeat (radius, share of the pitch) corners round the axis."""
    turns = [(r, (step + share) * 360 / count) for step in range(count) for r, share in corners]
    return CrossSection(np.array([polar(ORIGIN, radius, angle) for radius, angle in turns]))


def _worm(layout: Layout) -> Manifold:
    wheel = worm_wheel(layout)
    module, pitch = wheel.module, math.pi * wheel.module
    tip, root = WORM_PITCH_RADIUS + 0.9 * module, WORM_PITCH_RADIUS - 1.1 * module
    crest, foot = 0.07 * pitch, 0.33 * pitch
    middle = layout.lower.centre[1]
    # A crest faces the wheel level with its axis; a wheel at -x is half a turn on.
    start = middle - (5 if layout.two_gears else 5.5) * pitch
    thread = helix([(root, -foot), (tip, -crest), (tip, crest), (root, foot)], pitch, start, 10, 16)
    low, high = middle - 0.85, middle + 0.85
    return thread ^ turned(
        [(0, low), (0.3, low), (0.6, low + 0.25), (0.6, high - 0.25), (0.3, high), (0, high)]
    )


def _coil(layout: Layout) -> Manifold:
    """One bundle of wire in the xz half-plane: it runs through a slot and bends in at both ends."""
    low, high = core_span(layout)
    half_width = 0.24 * 2 * math.pi * 0.87 / layout.detail.armature_slots
    bend = [(0.87, 0.0, 0), (0.87, 0.16, 15), (0.76, 0.36, 50), (0.56, 0.45, 85), (0.42, 0.45, 90)]
    path = [(x, low - rise, -tilt) for x, rise, tilt in bend[::-1]]
    path += [(x, high + rise, tilt) for x, rise, tilt in bend]
    angles = np.linspace(0, 2 * np.pi, 10, endpoint=False)
    rings = []
    for x, z, tilt in path:
        thick = 0.21 * np.cos(angles) * (x / 0.87) ** 0.5
        dx, dz = polar(ORIGIN, 1, tilt)
        wide = half_width * np.sin(angles) * x / 0.87
        rings.append(np.column_stack([x + thick * dx, wide, z + thick * dz]))
    return loft(np.array(rings))


def build(layout: Layout) -> list[Part]:
    slots, top = layout.detail.armature_slots, layout.top
    tooth = [
        (_SLOT_FLOOR, 0.33), (1.14, 0.4), (1.18, 0.12), (CORE_RADIUS, 0.12), (CORE_RADIUS, 0.37),
        (CORE_RADIUS, 0.63), (CORE_RADIUS, 0.88), (1.18, 0.88), (1.14, 0.6), (_SLOT_FLOOR, 0.67),
    ]  # fmt: skip
    steel = [
        rod(SHAFT_RADIUS, STUB_FLOOR + 0.02, layout.lower.centre[1] + WORM_REACH - 0.04),
        prism(_ring_of(slots, tooth), *core_span(layout)),
        _worm(layout),
    ]
    bar = [(COMMUTATOR_RADIUS - 0.06, 0.0), *((COMMUTATOR_RADIUS, s) for s in (0.08, 0.5, 0.92))]
    commutator = _ring_of(slots, bar) - CrossSection.circle(SHAFT_RADIUS + 2 * _PLAY, 24)
    coil = _coil(layout)
    copper = [coil.rotate((0, 0, step * 360 / slots)) for step in range(slots)]
    copper.append(prism(commutator, top - 1.02, top + 0.6))
    # The worm turns and mirrors with the head, to stay in mesh with its wheel.
    bodies = {"steel": union(steel), "copper": union(copper)}
    return [part("armature", **{k: rotated(body, layout.head_turn) for k, body in bodies.items()})]
