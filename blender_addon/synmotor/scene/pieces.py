"""What fixtures are built from, and where they meet a motor. World frame, in cm."""

from manifold3d import Manifold

from ..motor.layout import Point
from ..motor.solids import box, pad, rod

ALUMINIUM, STEEL = "fixture_aluminium", "fixture_steel"
BLUE, WHITE = "fixture_blue", "fixture_white"

Piece = tuple[str, Manifold]  # its material, and its shape


def floor() -> Piece:
    return "floor", box((-60, 60), (-60, 60), (-1, 0))


def block(x: Point, y: Point, z: Point, edge: float = 0.25) -> Manifold:
    """A box with rounded upright and top edges."""
    (x0, x1), (y0, y1), inset = sorted(x), sorted(y), 1.5 * edge
    corners = [((a, b), inset) for a in (x0 + inset, x1 - inset) for b in (y0 + inset, y1 - inset)]
    return pad(corners, *z, edge)


def bolt(x: float, y: float, on: float, radius: float = 0.42) -> Piece:
    """A socket cap screw's head: much like a motor's screws, as in a real cell."""
    socket = Manifold.cylinder(1, 0.55 * radius, quality=6).translate((x, y, on + 0.1))
    return STEEL, rod(radius, on - 0.1, on + radius, (x, y)) - socket


def bar(radius: float, x: Point, y: float, z: float) -> Manifold:
    return rod(radius, *x).rotate((0, 90, 0)).translate((0, y, z))


def _boxes_meet(a: Manifold, b: Manifold) -> bool:
    first, second = a.bounding_box(), b.bounding_box()
    return all(first[i] < second[i + 3] and second[i] < first[i + 3] for i in range(3))


def reach(motor: list[Manifold], region: Manifold) -> list[tuple[float, ...]]:
    """The bounding boxes of what lies of the motor in `region`."""
    inside = [solid ^ region for solid in motor if _boxes_meet(solid, region)]
    return [solid.bounding_box() for solid in inside if not solid.is_empty()]


def lowest(motor: list[Manifold]) -> float:
    return float(min(solid.bounding_box()[2] for solid in motor))
