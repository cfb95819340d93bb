"""Involute helical gears, phased so that their teeth interleave."""

import math
from dataclasses import dataclass

import numpy as np
from manifold3d import CrossSection, Manifold

from ..layout import (
    AXLE_DEPTH,
    AXLE_RADIUS,
    UPPER_WELL_FLOOR,
    WHEEL_HALF_WIDTH,
    Layout,
    Well,
    polar,
)
from ..model import Part, part
from ..solids import ORIGIN, fin, rod, rotated, turned, union

WORM_PITCH_RADIUS = 0.37
OUTPUT_PINION_RADIUS = 0.5
OUTPUT_PINION_END = -1.2
LOWER_AXLE_END = -1.4
UPPER_AXLE_END = -0.4
_PRESSURE_ANGLE = math.radians(22)
_ADDENDUM = 0.85
_DEDENDUM = 1.1
_TOOTH_SHARE = 0.45  # of the pitch; the rest of a half is backlash


@dataclass(frozen=True)
class Gear:
    """A tooth points along `phase` + `twist` * height, in radians from +u towards +v."""

    teeth: int
    module: float
    phase: float
    twist: float

    @property
    def pitch_radius(self) -> float:
        return self.teeth * self.module / 2

    def solid(self, low: float, high: float) -> Manifold:
        base = self.pitch_radius * math.cos(_PRESSURE_ANGLE)

        @np.vectorize
        def involute(radius: float) -> float:
            """Not by numpy's functions: their last bit, and so the mesh, varies with the CPU."""
            pressure = math.acos(min(base / radius, 1))
            return math.tan(pressure) - pressure

        radii = self.pitch_radius + self.module * np.array([-_DEDENDUM, -0.4, 0.25, _ADDENDUM])
        half = np.pi * _TOOTH_SHARE / self.teeth + involute(self.pitch_radius) - involute(radii)
        centres = (
            self.phase + self.twist * low + np.arange(self.teeth)[:, None] * 2 * np.pi / self.teeth
        )
        angles = (centres + np.concatenate([-half, half[::-1]])).ravel()
        radii = np.tile(np.concatenate([radii, radii[::-1]]), self.teeth)
        steps = max(1, math.ceil(abs(self.twist) * (high - low) / 0.13))
        outline = CrossSection(np.column_stack([radii * np.cos(angles), radii * np.sin(angles)]))
        twist = math.degrees(self.twist * (high - low))
        return outline.extrude(high - low, steps - 1, twist).translate((0, 0, low))


def worm_wheel(layout: Layout) -> Gear:
    """Its helix follows the worm's lead, and a gap faces the worm at height 0."""
    radius = layout.lower.radius - WORM_PITCH_RADIUS
    teeth = round(2 * radius / 0.1)
    module = 2 * radius / teeth
    towards_worm = math.pi if layout.two_gears else 0.0
    twist = module / (2 * WORM_PITCH_RADIUS * radius)
    return Gear(teeth, module, towards_worm + math.pi / teeth, twist)


def _pinion_and_wheel(layout: Layout, upper: Well) -> tuple[Gear, Gear]:
    du, dv = np.subtract(upper.centre, layout.lower.centre)
    distance, towards_upper = math.hypot(du, dv), math.atan2(dv, du)
    teeth = round(2 * distance / 0.105)
    module = 2 * distance / teeth
    wheel_teeth = int(2 * ((upper.radius - 0.27) / module - _ADDENDUM))
    slope = math.tan(math.radians(layout.spec.tooth_inclination_deg))

    def gear(count: int, phase: float, hand: int) -> Gear:
        return Gear(count, module, phase, hand * slope / (count * module / 2))

    return (
        gear(teeth - wheel_teeth, towards_upper, 1),
        gear(wheel_teeth, towards_upper + math.pi + math.pi / wheel_teeth, -1),
    )


def _dished(gear: Gear, low: float, high: float, hub: float) -> Manifold:
    """A wheel with a moulded groove between hub and rim, on the side that the cover hides."""
    rim, floor = gear.pitch_radius - 0.3, high - 0.25
    wheel = gear.solid(low, high)
    if rim - hub < 0.25:
        return wheel
    groove = [(hub + 0.06, floor), (rim - 0.06, floor), (rim, high + 0.1), (hub, high + 0.1)]
    return wheel - turned(groove)


def _spoked(gear: Gear, low: float, high: float, layout: Layout) -> Manifold:
    """The large wheel: a ring and spokes stand in its groove."""
    hub, rim, floor = 0.6, gear.pitch_radius - 0.3, high - 0.3
    middle, spokes = hub + 0.62 * (rim - hub), layout.detail.back_ribs
    ring = [(middle - 0.09, floor), (middle + 0.09, floor)]
    ring += [(middle + 0.06, high - 0.03), (middle - 0.06, high - 0.03)]
    solids = [_dished(gear, low, high, hub), turned(ring)]
    for step in range(spokes):
        angle = layout.detail.rib_phase + step * 360 / spokes
        path = [(polar(ORIGIN, radius, angle), high - 0.1) for radius in (hub - 0.1, middle)]
        solids.append(fin(path, floor + 0.01, layout.detail.rib_width))
    return union(solids)


def build(layout: Layout) -> list[Part]:
    if layout.spec.gears_out:
        return []
    axle_top, face = layout.parting + AXLE_DEPTH - 0.02, layout.parting - 0.12

    def placed(well: Well, solids: list[Manifold], axle_end: float) -> Part:
        solid = union([*solids, rod(AXLE_RADIUS, axle_end + 0.02, axle_top)])
        solid = rotated(solid.translate((*well.centre, 0)), layout.motor_from_head)
        return part(f"{well.name}_gear", gear_plastic=solid)

    hub = 0.9 if layout.upper else 0.5
    wheel = _dished(worm_wheel(layout), -WHEEL_HALF_WIDTH, WHEEL_HALF_WIDTH, hub)
    if layout.upper is None:
        slope = math.tan(math.radians(layout.spec.tooth_inclination_deg))
        output = Gear(12, OUTPUT_PINION_RADIUS / 6, 0, slope / OUTPUT_PINION_RADIUS)
        return [placed(layout.lower, [wheel, output.solid(OUTPUT_PINION_END, 0)], LOWER_AXLE_END)]
    pinion, upper = _pinion_and_wheel(layout, layout.upper)
    return [
        placed(layout.lower, [wheel, pinion.solid(0.3, face)], LOWER_AXLE_END),
        placed(
            layout.upper, [_spoked(upper, UPPER_WELL_FLOOR + 0.15, face, layout)], UPPER_AXLE_END
        ),
    ]
