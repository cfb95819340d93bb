"""What types 0, 1 and 3 add to the cover to be mounted by, in the head frame."""

import math
from collections.abc import Callable

from manifold3d import Manifold

from ..layout import BOSS_RADIUS, EYE_RADIUS, HEAD_FLOOR, Layout, Point
from ..solids import box, fin, pad, rod, turned, union

_EYE_HOLE = 0.24
_RAIL_WIDTH = 0.2
# An arm passes over the block, the side screws and the pot, and beside the plug.
_ARM_UNDERSIDE = 2.56
_ARM_EDGE = 0.85


def _with_eyes(solids: list[Manifold], eyes: list[Point], low: float, high: float) -> Manifold:
    profile = [(0, low), (EYE_RADIUS, low), (EYE_RADIUS, high, 0.1), (0, high)]
    solid = union([*solids, *(turned(profile, eye) for eye in eyes)])
    return solid - union(rod(_EYE_HOLE, low - 1, high + 1, eye) for eye in eyes)


def _arm(layout: Layout, elbow: Point, eyes: list[Point]) -> Manifold:
    """A plate from the upper hub to the eyes, with a rail rising along each edge."""
    deck, height = layout.deck, layout.spec.arm_height_cm
    (hub_u, hub_v), floor = layout.wells[-1].centre, layout.top + HEAD_FLOOR
    spread, inset = layout.detail.hub_radius + 0.5, EYE_RADIUS - 0.17
    left_eye, right_eye = eyes[0], eyes[-1]
    left = [(hub_u - spread, hub_v - 0.2), (_ARM_EDGE + 0.22, floor + 0.1)]
    left.append((left_eye[0] - inset, left_eye[1]))
    right = [(hub_u + spread, hub_v), elbow, (right_eye[0] + inset, right_eye[1])]
    rise = (deck + 0.07, deck + 0.72 * height, deck + 0.8 * height)
    solids = [
        fin(list(zip(rail, rise, strict=True)), _ARM_UNDERSIDE + 0.02, _RAIL_WIDTH)
        for rail in (left, right)
    ]
    for stations in (slice(0, 2), slice(1, 3)):
        corners = [(corner, 0.16) for corner in left[stations] + right[stations]]
        solids.append(pad(corners, _ARM_UNDERSIDE, deck + 0.02, 0.03))
    # The free end is filled in between the rails.
    share = min((elbow[1] - floor + 0.1) / (elbow[1] - right_eye[1]), 1)
    knee = tuple(a + (b - a) * max(share, 0) for a, b in zip(elbow, right[2], strict=True))
    corners = [(corner, 0.07) for corner in (left[1], (knee[0], knee[1]), left[2], right[2])]
    solids.append(pad(corners, deck, deck + 0.5 * height, 0.03))
    return _with_eyes(solids, eyes, _ARM_UNDERSIDE - 0.01, deck + height)


def _long_arm(layout: Layout) -> Manifold:
    (u, v), reach = layout.lower.centre, layout.detail.arm_reach
    eye = (1.65 + 0.4 * reach, layout.top - 1.4 - 0.3 * reach)
    return _arm(layout, (u + layout.lower.radius + 0.55, v - 1.1), [eye])


def _wide_arm(layout: Layout) -> Manifold:
    (u, v), reach = layout.lower.centre, layout.detail.arm_reach
    outer = u + layout.lower.radius + 0.2 + 0.4 * reach
    eyes = [(1.65, layout.top - 0.25), (outer, layout.top - 0.5 - 0.4 * reach)]
    return _arm(layout, (outer - 0.15, v - 1.2), eyes)


def _mounting_plate(layout: Layout) -> Manifold:
    spec, (u, v), radius = layout.spec, layout.lower.centre, layout.lower.radius
    deck, parting = layout.deck, layout.parting
    # Both eyes stand clear of every place that a screw can take.
    rise = spec.top_eye_height_cm - spec.lower_gear_offset_cm
    aside = math.sqrt(max((radius + 1.45) ** 2 - rise**2, 1.0))
    eyes = [
        (u - aside, layout.top + spec.top_eye_height_cm),
        (2.2, layout.top + spec.side_eye_height_cm),
    ]
    edge = u - radius - 0.75
    corners = [((edge, v + 1.2), 0.3), ((edge, v - 1.3), 0.3), ((u, v), radius + 0.1)]
    corners += [(seat.centre, BOSS_RADIUS + 0.06) for seat in layout.seats]
    corners += [(eye, EYE_RADIUS - 0.15) for eye in eyes]
    plate = pad(corners, parting, deck - 0.03, 0.05)
    plate -= box((-20, 20), (0, layout.top + HEAD_FLOOR - 0.02), (0, 5))
    stiffener = fin(
        [((edge - 0.1, v - 1.3), deck + 0.3), ((edge - 0.1, v + 1.2), deck + 0.3)],
        deck - 0.1,
        _RAIL_WIDTH,
    )
    return _with_eyes([plate, stiffener], eyes, parting, deck + 0.55)


EXTENSIONS: dict[int, Callable[[Layout], Manifold]] = {
    0: _long_arm,
    1: _wide_arm,
    3: _mounting_plate,
}
