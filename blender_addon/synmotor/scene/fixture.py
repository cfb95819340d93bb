"""The benchmark's clamp that holds the motor, and its surroundings. World frame, in cm."""

from functools import cache

from manifold3d import Manifold

from ..motor.layout import Point
from ..motor.model import Body
from ..motor.solids import box, rod
from .pieces import ALUMINIUM, BLUE, STEEL, WHITE, Piece, bar, block, bolt, floor, lowest, reach

AXIS_HEIGHT = 23.0  # of the seated shaft; the pot's top is above the world's origin
_PLATE_TOP = 6.0
_JAW_TOP = AXIS_HEIGHT + 4.4
_JAW_GAP = 3.1  # from the axis to each jaw's carrier
_SLEEVE = (-6.2, -3.4)
_REST = (2.0, 10.5), (-5.5, 4.0)
_REST_TOP = AXIS_HEIGHT - 4.6


def _jaw(side: int) -> list[Piece]:
    """The carrier of one jaw, its slide, and the cylinder that drives it."""

    def out(near: float, far: float) -> Point:
        return side * near, side * far

    slide_top = AXIS_HEIGHT - 3.2
    cylinder = (
        rod(0.7, min(out(9, 13)), max(out(9, 13))).rotate((-90, 0, 0)).translate((-6.6, 0, 23))
    )
    return [
        (ALUMINIUM, block((-9.8, -3.4), out(_JAW_GAP, 10), (slide_top, _JAW_TOP - 1.2))),
        (
            STEEL,
            block((-7.6, -3.45), out(_JAW_GAP + 0.05, 6.6), (_JAW_TOP - 1.3, _JAW_TOP), 0.15),
        ),
        (STEEL, block((-10.6, -2.9), out(_JAW_GAP + 0.6, 12), (_PLATE_TOP + 6, slide_top))),
        (ALUMINIUM, cylinder),
        (BLUE, block((-11.5, -1.7), out(12, 19 if side < 0 else 27), (_PLATE_TOP, 26.5), 0.9)),
        *(bolt(x, side * 5.4, _JAW_TOP) for x in (-6.6, -4.5)),
        *(bolt(x, side * 8.3, _JAW_TOP - 1.2) for x in (-8.6, -4.6)),
    ]


def _sleeve() -> list[Piece]:
    """A ribbed guard from jaw to jaw, across the pot."""
    low, high = AXIS_HEIGHT + 2.75, AXIS_HEIGHT + 3.5
    ribs = [block(_SLEEVE, (y - 0.2, y + 0.2), (low, high + 0.25), 0.1) for y in range(-2, 3)]
    guard = box(
        (_SLEEVE[0] + 0.05, _SLEEVE[1] - 0.05), (-_JAW_GAP - 0.1, _JAW_GAP + 0.1), (low, high)
    )
    return [(STEEL, solid) for solid in (guard, *ribs)]


def _slider() -> list[Piece]:
    """An end stop on two rails, behind the pot."""
    return [
        (WHITE, block((-21, -14.6), (-2.4, 2.4), (14, 19.4))),
        (ALUMINIUM, block((-18.2, -16.9), (-1.6, 1.6), (19.3, 24), 0.15)),
        *((ALUMINIUM, bar(0.45, (-34, -11), y, 15)) for y in (-1.5, 1.5)),
        *((STEEL, block((x - 1, x + 1), (-3.5, 3.5), (_PLATE_TOP, 15.8))) for x in (-34, -12)),
        *(bolt(-15.7, y, 19.4) for y in (-1.4, 1.4)),
    ]


def _control_box() -> list[Piece]:
    top = 25.0
    return [
        (BLUE, block((-33, -17.5), (-19, -5), (_PLATE_TOP, top), 0.8)),
        *((WHITE, rod(1.0, top - 0.1, top + 0.7, (x, -12))) for x in (-29, -25.5, -22)),
        (ALUMINIUM, block((-35, -19), (8, 24), (_PLATE_TOP, 15))),
        *((STEEL, bar(0.5, (-37, -21), y, 15.4)) for y in (11, 13, 15, 19, 21)),
    ]


@cache
def _fixed_bodies() -> list[Body]:
    """They may cut into each other: only their outside is ever seen."""
    pieces = [
        floor(),
        (WHITE, block((-38, 12), (-20, 30), (0, _PLATE_TOP), 0.4)),
        (ALUMINIUM, block((-11, -2.5), (-12.2, 12.2), (_PLATE_TOP, _PLATE_TOP + 6.2))),
        *(bolt(x, y, _PLATE_TOP, 0.8) for x in (-35.5, 9.5) for y in (-17.5, 27.5)),
        *_jaw(-1),
        *_jaw(1),
        *_sleeve(),
        *_slider(),
        *_control_box(),
    ]
    return [Body.of_clean(*piece) for piece in pieces]


def jaw_pads(motor: list[Manifold], gap: float = _JAW_GAP) -> list[Piece]:
    """From `gap` on each side of the axis, up to the posed motor's solids."""
    x, z = (-5.8, -3.7), (AXIS_HEIGHT - 0.9, AXIS_HEIGHT + 0.9)
    gripped = reach(motor, box(x, (-gap - 0.2, gap + 0.2), z))
    near = min((bounds[1] for bounds in gripped), default=-0.5)
    far = max((bounds[4] for bounds in gripped), default=0.5)
    return [(STEEL, box(x, y, z)) for y in ((-gap - 0.2, near), (far, gap + 0.2))]


def benchmark_fixture(motor: list[Manifold]) -> list[Body] | None:
    """Closed on the posed motor's solids; None if it lies in a fixed part."""
    if any(reach(motor, body.solid) for body in _fixed_bodies()):
        return None
    # A turned gear head hangs lower, and the rest is then set down to clear it.
    top = max(min(_REST_TOP, lowest(motor) - 0.3), _PLATE_TOP + 2)
    moving = [
        *jaw_pads(motor),
        (WHITE, block(*_REST, (top - 1.5, top))),
        (ALUMINIUM, rod(1.6, _PLATE_TOP - 0.1, top - 1.4, (6.2, -0.7))),
    ]
    return [*_fixed_bodies(), *(Body.of_clean(*piece) for piece in moving)]
