"""Refuse values that are each in range, but make no motor together."""

import math
from collections.abc import Iterator
from itertools import combinations

from ..errors import SynMotorError
from .layout import (
    BOSS_RADIUS,
    HEAD_FLOOR,
    HOLE_RADIUS,
    SCREW_SPACING,
    SCREW_STANDOFF,
    WORM_BORE,
    WORM_REACH,
    Layout,
)

_SLACK = 1e-6  # a value exactly on a limit is allowed
_WEB = 0.1  # the least plastic between two cavities


def check_buildable(layout: Layout) -> None:
    for reason in _conflicts(layout):
        raise SynMotorError(f"this motor cannot be built: {reason}")


def _conflicts(layout: Layout) -> Iterator[str]:
    spec, lower, upper = layout.spec, layout.lower, layout.upper
    if spec.cover_screws > len(layout.seats):
        yield f"a one-gear motor has 3 or 4 cover screws, not {spec.cover_screws}"

    least_offset = lower.radius + HEAD_FLOOR
    if spec.lower_gear_offset_cm < least_offset - _SLACK:
        yield (
            "the lower gear well runs into the block on the pole pot; with this diameter, "
            f"lower_gear_offset_cm must be at least {least_offset:.4g}"
        )
    if upper and math.dist(lower.centre, upper.centre) < lower.radius + 0.3:
        yield "the upper gear's axle hits the lower gear; make the upper gear larger"

    for a, b in combinations(layout.seats, 2):
        distance = math.dist(a.centre, b.centre)
        if distance < SCREW_SPACING - _SLACK:
            yield (
                f"cover screws {a.slot} and {b.slot} are {distance:.3f} cm apart, "
                f"and need {SCREW_SPACING}"
            )
    for seat in layout.seats:
        u, v = seat.centre
        for well in layout.wells:
            if math.dist(seat.centre, well.centre) < well.radius + SCREW_STANDOFF - _SLACK:
                yield f"cover screw {seat.slot} stands in the {well.name} gear well"
        if v < layout.top + HEAD_FLOOR + BOSS_RADIUS - _SLACK:
            yield f"cover screw {seat.slot} runs into the block on the pole pot"
        if seat.well is None and v > lower.centre[1] + WORM_REACH - 0.25 + _SLACK:
            yield f"cover screw {seat.slot} lies past the end of the shaft tube that carries it"
        # Two gears raise the cover so far that its screws end above the worm.
        over_worm = math.hypot(u, max(v - lower.centre[1] - WORM_REACH, 0))
        if not layout.two_gears and over_worm < WORM_BORE + HOLE_RADIUS + _WEB:
            yield f"cover screw {seat.slot} runs into the worm shaft"
