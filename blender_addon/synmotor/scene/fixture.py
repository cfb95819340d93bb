"""The clamp that holds the motor, with its plate and surroundings. World frame, in cm."""

from functools import cache

from manifold3d import Manifold

from ..motor.layout import Point
from ..motor.model import Body
from ..motor.solids import box, pad, rod

AXIS_HEIGHT = 23.0  # of the seated shaft; the pot's top is above the world's origin
_PLATE_TOP = 6.0
_JAW_TOP = AXIS_HEIGHT + 4.4
_JAW_GAP = 3.1  # from the axis to each jaw's carrier
_SLEEVE = (-6.2, -3.4)
_GRIP = (-5.8, -3.7), (-_JAW_GAP - 0.2, _JAW_GAP + 0.2), (AXIS_HEIGHT - 0.9, AXIS_HEIGHT + 0.9)
_REST = (2.0, 10.5), (-5.5, 4.0)
_REST_TOP = AXIS_HEIGHT - 4.6
_ALUMINIUM, _STEEL = "fixture_aluminium", "fixture_steel"
_BLUE, _WHITE = "fixture_blue", "fixture_white"

Piece = tuple[str, Manifold]  # its material, and its shape


def _block(x: Point, y: Point, z: Point, edge: float = 0.25) -> Manifold:
    """A box with rounded upright and top edges."""
    (x0, x1), (y0, y1), inset = sorted(x), sorted(y), 1.5 * edge
    corners = [((a, b), inset) for a in (x0 + inset, x1 - inset) for b in (y0 + inset, y1 - inset)]
    return pad(corners, *z, edge)


def _bolt(x: float, y: float, on: float, radius: float = 0.42) -> Piece:
    """A socket cap screw's head: much like a motor's screws, as in a real cell."""
    socket = Manifold.cylinder(1, 0.55 * radius, quality=6).translate((x, y, on + 0.1))
    return _STEEL, rod(radius, on - 0.1, on + radius, (x, y)) - socket


def _bar(radius: float, x: Point, y: float, z: float) -> Manifold:
    return rod(radius, *x).rotate((0, 90, 0)).translate((0, y, z))


def _jaw(side: int) -> list[Piece]:
    """The carrier of one jaw, its slide, and the cylinder that drives it."""

    def out(near: float, far: float) -> Point:
        return side * near, side * far

    slide_top = AXIS_HEIGHT - 3.2
    cylinder = (
        rod(0.7, min(out(9, 13)), max(out(9, 13))).rotate((-90, 0, 0)).translate((-6.6, 0, 23))
    )
    return [
        (_ALUMINIUM, _block((-9.8, -3.4), out(_JAW_GAP, 10), (slide_top, _JAW_TOP - 1.2))),
        (
            _STEEL,
            _block((-7.6, -3.45), out(_JAW_GAP + 0.05, 6.6), (_JAW_TOP - 1.3, _JAW_TOP), 0.15),
        ),
        (_STEEL, _block((-10.6, -2.9), out(_JAW_GAP + 0.6, 12), (_PLATE_TOP + 6, slide_top))),
        (_ALUMINIUM, cylinder),
        (_BLUE, _block((-11.5, -1.7), out(12, 19 if side < 0 else 27), (_PLATE_TOP, 26.5), 0.9)),
        *(_bolt(x, side * 5.4, _JAW_TOP) for x in (-6.6, -4.5)),
        *(_bolt(x, side * 8.3, _JAW_TOP - 1.2) for x in (-8.6, -4.6)),
    ]


def _sleeve() -> list[Piece]:
    """A ribbed guard from jaw to jaw, across the pot."""
    low, high = AXIS_HEIGHT + 2.75, AXIS_HEIGHT + 3.5
    ribs = [_block(_SLEEVE, (y - 0.2, y + 0.2), (low, high + 0.25), 0.1) for y in range(-2, 3)]
    guard = box(
        (_SLEEVE[0] + 0.05, _SLEEVE[1] - 0.05), (-_JAW_GAP - 0.1, _JAW_GAP + 0.1), (low, high)
    )
    return [(_STEEL, solid) for solid in (guard, *ribs)]


def _slider() -> list[Piece]:
    """An end stop on two rails, behind the pot."""
    return [
        (_WHITE, _block((-21, -14.6), (-2.4, 2.4), (14, 19.4))),
        (_ALUMINIUM, _block((-18.2, -16.9), (-1.6, 1.6), (19.3, 24), 0.15)),
        *((_ALUMINIUM, _bar(0.45, (-34, -11), y, 15)) for y in (-1.5, 1.5)),
        *((_STEEL, _block((x - 1, x + 1), (-3.5, 3.5), (_PLATE_TOP, 15.8))) for x in (-34, -12)),
        *(_bolt(-15.7, y, 19.4) for y in (-1.4, 1.4)),
    ]


def _control_box() -> list[Piece]:
    top = 25.0
    return [
        (_BLUE, _block((-33, -17.5), (-19, -5), (_PLATE_TOP, top), 0.8)),
        *((_WHITE, rod(1.0, top - 0.1, top + 0.7, (x, -12))) for x in (-29, -25.5, -22)),
        (_ALUMINIUM, _block((-35, -19), (8, 24), (_PLATE_TOP, 15))),
        *((_STEEL, _bar(0.5, (-37, -21), y, 15.4)) for y in (11, 13, 15, 19, 21)),
    ]


@cache
def _fixed_bodies() -> list[Body]:
    """They may cut into each other: only their outside is ever seen."""
    pieces = [
        ("floor", box((-60, 60), (-60, 60), (-1, 0))),
        (_WHITE, _block((-38, 12), (-20, 30), (0, _PLATE_TOP), 0.4)),
        (_ALUMINIUM, _block((-11, -2.5), (-12.2, 12.2), (_PLATE_TOP, _PLATE_TOP + 6.2))),
        *(_bolt(x, y, _PLATE_TOP, 0.8) for x in (-35.5, 9.5) for y in (-17.5, 27.5)),
        *_jaw(-1),
        *_jaw(1),
        *_sleeve(),
        *_slider(),
        *_control_box(),
    ]
    return [Body.of_clean(*piece) for piece in pieces]


def _boxes_meet(a: Manifold, b: Manifold) -> bool:
    first, second = a.bounding_box(), b.bounding_box()
    return all(first[i] < second[i + 3] and second[i] < first[i + 3] for i in range(3))


def _reach(motor: list[Manifold], region: Manifold) -> list[tuple[float, ...]]:
    """The bounding boxes of what lies of the motor in `region`."""
    inside = [solid ^ region for solid in motor if _boxes_meet(solid, region)]
    return [solid.bounding_box() for solid in inside if not solid.is_empty()]


def fixture_round(motor: list[Manifold]) -> list[Body] | None:
    """Close the jaws on the posed motor's solids; None if it lies in a fixed part."""
    if any(_reach(motor, body.solid) for body in _fixed_bodies()):
        return None
    gripped = _reach(motor, box(*_GRIP))
    near = min((bounds[1] for bounds in gripped), default=-0.5)
    far = max((bounds[4] for bounds in gripped), default=0.5)
    (x, (open_near, open_far), z) = _GRIP
    # A turned gear head hangs lower, and the rest is then set down to clear it.
    lowest = min(solid.bounding_box()[2] for solid in motor)
    top = max(min(_REST_TOP, lowest - 0.3), _PLATE_TOP + 2)
    moving = [
        (_STEEL, box(x, (open_near, near), z)),
        (_STEEL, box(x, (far, open_far), z)),
        (_WHITE, _block(*_REST, (top - 1.5, top))),
        (_ALUMINIUM, rod(1.6, _PLATE_TOP - 0.1, top - 1.4, (6.2, -0.7))),
    ]
    return [*_fixed_bodies(), *(Body.of_clean(*piece) for piece in moving)]
