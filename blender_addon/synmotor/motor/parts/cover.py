"""The lid over the gears: hubs, rings, ribs, screw lugs and, by type, an extension."""

from manifold3d import Manifold

from ..layout import (
    AXLE_DEPTH,
    AXLE_RADIUS,
    BOSS_RADIUS,
    HOLE_RADIUS,
    Layout,
    Seat,
    Well,
    polar,
)
from ..model import Part, part
from ..solids import fin, pad, rod, rotated, turned, union
from .extensions import EXTENSIONS

_BIT_ROOM = 0.41  # kept free above each screw: the largest head, and a little play


def _lid(layout: Layout, well: Well) -> list[Manifold]:
    """A disc with a hub, a ring round that, and ribs out to the rim."""
    detail, deck = layout.detail, layout.deck
    output = well is layout.wells[-1]
    hub = detail.hub_radius * (1 if output else 0.68)
    hub_top = deck + detail.hub_height * (1 if output else 0.85)
    ring = min(hub + 0.4, well.radius - 0.6)
    ring_top = deck + detail.ring_height
    # The output hub's socket is blind, so a closed motor shows none of its inner parts.
    socket = [(hub - 0.2, hub_top), (hub - 0.23, deck + 0.03), (0, deck + 0.03)]
    profile = [
        (0, layout.parting), (well.radius, layout.parting), (well.radius, deck, detail.edge_radius),
        (ring + 0.2, deck), (ring + 0.17, ring_top), (ring + 0.03, ring_top), (ring, deck),
        (hub, deck), (hub - 0.03, hub_top, 0.06), *(socket if output else [(0, hub_top)]),
    ]  # fmt: skip
    solids = [turned(profile, well.centre)]
    if output and well.radius - ring > 0.75:
        for step in range(detail.cover_ribs):
            angle = detail.rib_phase + step * 360 / detail.cover_ribs
            inner, outer = (polar(well.centre, r, angle) for r in (ring + 0.1, well.radius - 0.22))
            path = [(inner, ring_top - 0.02), (outer, deck + 0.04)]
            solids.append(fin(path, deck - 0.05, detail.rib_width))
    return solids


def _lug(layout: Layout, seat: Seat) -> Manifold:
    discs = [(seat.centre, BOSS_RADIUS), (seat.anchor, BOSS_RADIUS - 0.1)]
    if seat.well is None:  # beside the shaft: reach across it to the lid
        discs.append((layout.lower.centre, 0.8))
    return pad(discs, layout.parting, layout.deck, 0.025)


def build(layout: Layout) -> list[Part]:
    if not layout.cover_on:
        return []
    solids = [solid for well in layout.wells for solid in _lid(layout, well)]
    solids += [_lug(layout, seat) for seat in layout.seats]
    if extension := EXTENSIONS.get(layout.spec.type):
        solids.append(extension(layout))

    below, deck, above = layout.parting - 1, layout.deck, layout.deck + 5
    screw_way = [
        (0, below), (HOLE_RADIUS, below), (HOLE_RADIUS, deck), (_BIT_ROOM, deck),
        (_BIT_ROOM, above), (0, above),
    ]  # fmt: skip
    hollows = [turned(screw_way, seat.centre) for seat in layout.seats]
    bearing_top = layout.parting + AXLE_DEPTH
    hollows += [rod(AXLE_RADIUS + 0.01, below, bearing_top, well.centre) for well in layout.wells]
    cover = rotated(union(solids) - union(hollows), layout.motor_from_head)
    return [part("cover", housing_plastic=cover)]
