"""Two arc magnets against the pot's round sides."""

from ..layout import POT_RADIUS, Layout
from ..model import Part, part
from ..solids import circle, prism, rectangle
from .armature import CORE_RADIUS, core_span

_AIR_GAP = 0.06


def build(layout: Layout) -> list[Part]:
    if layout.spec.pot_off:
        return []
    ring = circle(POT_RADIUS - layout.detail.pot_wall - 0.01) - circle(CORE_RADIUS + _AIR_GAP)
    low, high = core_span(layout)
    magnet = prism(ring ^ rectangle((-1.15, 1.15), (0, POT_RADIUS)), low - 0.2, high + 0.2)
    return [part("magnet_1", ferrite=magnet.rotate((0, 0, 180))), part("magnet_2", ferrite=magnet)]
