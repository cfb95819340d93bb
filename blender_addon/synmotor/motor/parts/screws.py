"""Threaded screws with a choice of head and drive."""

from functools import lru_cache

import numpy as np
from manifold3d import CrossSection, Manifold

from ..layout import FLANGE_THICKNESS, SCREW_LENGTH, SIDE_SCREWS, THREAD_RADIUS, Array, Layout
from ..model import Body, Part
from ..solids import helix, rectangle, rotated, turned

SIDE_SCREW_LENGTH = 1.3
_SIDE_HEAD_DIAMETER = 0.7
_PITCH = 0.18  # coarse, as screws for plastic are
_ROOT_RADIUS = 0.14
_DRIVE_DEPTH = 0.17


@lru_cache(maxsize=2)
def _thread(length: float) -> Manifold:
    """From inside any head down to a pointed tip at -`length`."""
    profile = [(_ROOT_RADIUS, -0.05), (THREAD_RADIUS, 0.0), (_ROOT_RADIUS, 0.05)]
    thread = helix(profile, _PITCH, -length - 1.3 * _PITCH, int(length / _PITCH) + 3, 12)
    trim = [(0, -length), (0.09, -length), (0.3, -length + 0.3), (0.3, -0.22), (0, -0.22)]
    return thread ^ turned(trim)


def _recess(drive: str) -> Manifold:
    taper = 0.92
    if drive == "torx":
        angles = np.linspace(0, 2 * np.pi, 36, endpoint=False)
        radii = 0.168 + 0.03 * np.cos(6 * angles)
        shape = CrossSection(np.column_stack([radii * np.cos(angles), radii * np.sin(angles)]))
    elif drive == "hex":
        shape = CrossSection.circle(0.18, 6)
    elif drive == "slot":
        shape = rectangle((-0.6, 0.6), (-0.055, 0.055))
    else:
        arm = rectangle((-0.23, 0.23), (-0.05, 0.05))
        shape, taper = arm + arm.rotate(90) + CrossSection.circle(0.135, 4).rotate(45), 0.45
    proud = 0.01
    recess = shape.extrude(_DRIVE_DEPTH + proud, scale_top=(taper, taper))
    return recess.rotate((180, 0, 0)).translate((0, 0, proud))


def _head(style: str, radius: float, height: float) -> Manifold:
    if style == "flanged":
        rim, crown = -height + 0.07, radius - 0.09
        side = [(radius, rim), (crown, rim + 0.02), (crown, 0, 0.05)]
        return turned([(0, -height), (radius, -height), *side, (0, 0)])
    edge = 0.14 if style == "pan" else 0.04
    return turned([(0, -height), (radius, -height), (radius, 0, edge), (0, 0)])


def _screw(layout: Layout, diameter: float, length: float) -> Manifold:
    """Along z, with the centre of its head's top at the origin."""
    head = _head(layout.detail.head_style, diameter / 2, layout.detail.head_height)
    screw = (head - _recess(layout.spec.screw_drive)) + _thread(length)
    return Body.of("screw_steel", screw).solid


def build(layout: Layout) -> list[Part]:
    spec, parts = layout.spec, []

    def add(name: str, screw: Manifold, axis: Array, at: Array, number: int, lift: float) -> None:
        angle = layout.detail.drive_angles[number if spec.random_drive_angles else 0]
        sideways = np.cross(axis, (0, 0, 1)) if axis[2] == 0 else np.array([1.0, 0, 0])
        frame = np.column_stack([sideways, np.cross(axis, sideways), axis])
        solid = rotated(screw.rotate((0, 0, angle + 360 * lift / _PITCH)), frame, at)
        parts.append(Part(name, (Body.of_clean("screw_steel", solid),)))

    if lifts := layout.side_screw_lifts():
        screw = _screw(layout, _SIDE_HEAD_DIAMETER, SIDE_SCREW_LENGTH)
        seated = layout.top - FLANGE_THICKNESS - layout.detail.head_height
        for slot, lift in lifts.items():
            at = np.array([*SIDE_SCREWS[slot - 1], seated - lift])
            add(f"side_screw_{slot}", screw, np.array([0, 0, -1.0]), at, 4 + slot, lift)
    if lifts := layout.cover_screw_lifts():
        screw = _screw(layout, spec.screw_head_diameter_cm, SCREW_LENGTH)
        axis = layout.motor_from_head[:, 2]
        for slot, at in layout.cover_screw_positions().items():
            add(f"cover_screw_{slot}", screw, axis, at, slot - 1, lifts[slot])
    return parts
