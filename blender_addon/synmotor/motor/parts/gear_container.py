"""The black housing: a block on the pole pot, the shaft tube, gear wells, bosses and ribs."""

import numpy as np
from manifold3d import CrossSection, Manifold

from ..layout import (
    AXLE_RADIUS,
    BLOCK_HEIGHT,
    BOSS_RADIUS,
    HOLDER_HEIGHT,
    HOLE_RADIUS,
    NECK_HALF_WIDTH,
    SCREW_LENGTH,
    SIDE_SCREWS,
    UPPER_WELL_FLOOR,
    WHEEL_HALF_WIDTH,
    WORM_BORE,
    WORM_REACH,
    Layout,
    Well,
    polar,
)
from ..model import Part, part
from ..solids import fin, pad, prism, rectangle, rod, rotated, turned, union
from .connector import HOLDER_INSET
from .gears import LOWER_AXLE_END, OUTPUT_PINION_END, OUTPUT_PINION_RADIUS, UPPER_AXLE_END
from .pole_pot import flange_outline, outline

_TUBE_RADIUS = 0.72
_LOWER_WELL_FLOOR = -WHEEL_HALF_WIDTH - 0.12
_FLOOR_THICKNESS = 0.22
_HUB_RADIUS = 0.78
_UPSIDE_DOWN = np.diag([1.0, 1.0, -1.0])


def _well(layout: Layout, well: Well, floor: float, axle_end: float) -> list[Manifold]:
    """A cup with a bearing hub, and ribs from hub to rim, on its back."""
    detail, back, hub_end = layout.detail, floor - _FLOOR_THICKNESS, axle_end - 0.2
    cup = [
        (0, hub_end), (_HUB_RADIUS - 0.05, hub_end, 0.1), (_HUB_RADIUS, back),
        (well.radius, back, 1.5 * detail.edge_radius), (well.radius, layout.parting),
        (0, layout.parting),
    ]  # fmt: skip
    solids = [turned(cup, well.centre)]
    for step in range(detail.back_ribs):
        angle = detail.rib_phase + step * 360 / detail.back_ribs
        inner, outer = (polar(well.centre, r, angle) for r in (0.6, well.radius - 0.25))
        path = [(inner, max(hub_end + 0.15, back - 0.7)), (outer, back - 0.06)]
        solids.append(fin(path, back + 0.05, detail.rib_width))
    return solids


def _well_hollow(layout: Layout, well: Well, floor: float, axle_end: float) -> Manifold:
    radius, bearing = well.radius - layout.detail.well_wall, AXLE_RADIUS + 0.01
    steps = [(bearing, axle_end), (bearing, floor)]
    if not layout.two_gears:
        pinion, end = OUTPUT_PINION_RADIUS + 0.11, OUTPUT_PINION_END - 0.04
        steps = [(bearing, axle_end), (bearing, end), (pinion, end), (pinion, floor)]
    above = layout.parting + 1
    return turned(
        [(0, axle_end), *steps, (radius, floor), (radius, above), (0, above)], well.centre
    )


def _head(layout: Layout) -> tuple[list[Manifold], list[Manifold]]:
    """The solids and the hollows of the wells and bosses, in the head frame."""
    wells = [(layout.lower, _LOWER_WELL_FLOOR, LOWER_AXLE_END)]
    if layout.upper:
        wells.append((layout.upper, UPPER_WELL_FLOOR, UPPER_AXLE_END))
    solids = [solid for well in wells for solid in _well(layout, *well)]
    hollows = [_well_hollow(layout, *well) for well in wells]
    hole_end = layout.screw_top - SCREW_LENGTH - 0.08
    for seat in layout.seats:
        discs = [(seat.centre, BOSS_RADIUS), (seat.anchor, BOSS_RADIUS - 0.1)]
        boss = pad(discs, -layout.parting, 0.24 - hole_end + 0.33 * layout.two_gears, 0.12)
        solids.append(rotated(boss, _UPSIDE_DOWN))
        hollows.append(rod(HOLE_RADIUS, hole_end, layout.parting + 1, seat.centre))
    return solids, hollows


def _shaft_tube(layout: Layout) -> list[Manifold]:
    """In the unturned motor frame: the tube, and the webs that brace it on the block."""
    base, axis = layout.top + BLOCK_HEIGHT - 0.1, layout.lower.centre[1]
    end = axis + WORM_REACH + 0.25
    tube = turned([(0, base), (_TUBE_RADIUS, base), (_TUBE_RADIUS, end, 0.25), (0, end)])
    width, reach = 2 * layout.detail.rib_width, min(base + 2.6, end - 0.3)
    webs = [fin([((0, 0.5), reach), ((0, 1.45), base + 0.15)], base, width)]
    if layout.two_gears:  # one gear keeps this side free for the cover
        webs.append(fin([((0, -0.5), reach), ((0, -1.45), base + 0.15)], base, width))
    for y in (-0.42, 0.42):
        path = [((-1.4, y), base + 0.2), ((-0.5, y), base + 1.5)]
        path += [((-x, y), height) for (x, _), height in path[::-1]]
        webs.append(fin(path, base, width))
    return [tube, *webs]


def build(layout: Layout) -> list[Part]:
    top = layout.top
    head, head_hollows = _head(layout)
    solids = [
        prism(flange_outline(), top, top + BLOCK_HEIGHT),
        rotated(union(_shaft_tube(layout)), layout.head_turn),
        rotated(union(head), layout.motor_from_head),
    ]
    recess = CrossSection(outline(HOLDER_INSET))
    recess += rectangle((-NECK_HALF_WIDTH, NECK_HALF_WIDTH), (-3, 0))
    hollows = [
        prism(recess, top - 1, top + HOLDER_HEIGHT),
        rod(WORM_BORE, top, layout.lower.centre[1] + WORM_REACH),
        *(rod(HOLE_RADIUS, top - 1, top + BLOCK_HEIGHT - 0.12, centre) for centre in SIDE_SCREWS),
        rotated(union(head_hollows), layout.motor_from_head),
    ]
    return [part("gear_container", housing_plastic=union(solids) - union(hollows))]
