"""The pale brush holder, and the plug that hangs from it over the pole pot."""

import numpy as np
from manifold3d import CrossSection

from ..layout import BLOCK_HEIGHT, HOLDER_HEIGHT, NECK_HALF_WIDTH, Layout
from ..model import Part, part
from ..solids import box, circle, pad, prism, rectangle, rotated, union
from .armature import COMMUTATOR_RADIUS
from .pole_pot import outline

HOLDER_INSET = 0.15
PLUG_HALF_WIDTH = 0.68
_PLUG_BASE = 2.16
_SOCKET_DEPTH = 1.1
_PLAY = 0.003
# The plug is drawn as a plan seen from above, like the head, but it never turns.
_MOTOR_FROM_PLAN = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])


def build(layout: Layout) -> list[Part]:
    top, detail = layout.top, layout.detail
    high = top + BLOCK_HEIGHT - 0.02
    low, roof = high - detail.plug_length, _PLUG_BASE + detail.plug_height
    side = PLUG_HALF_WIDTH - 0.15
    corners = [((x, z), 0.15) for x in (-side, side) for z in (low + 0.15, high - 0.15)]
    housing = [
        pad(corners, _PLUG_BASE, roof, 0.09),
        box((-0.13, 0.13), (low + 0.5, high - 0.45), (roof - 0.1, roof + 0.16)),  # the latch
        box((-0.45, 0.45), (low + 1.25, low + 1.8), (roof - 0.1, roof + 0.1)),
    ]
    floor = low + _SOCKET_DEPTH
    socket = box((-side, side), (low - 1, floor), (_PLUG_BASE + 0.13, roof - 0.13))
    middle = (_PLUG_BASE + roof) / 2
    pins = [
        box((x - 0.03, x + 0.03), (low + 0.2, floor - _PLAY), (middle - 0.14, middle + 0.14))
        for x in np.linspace(-side, side, detail.pins + 2)[1:-1]
    ]

    neck = NECK_HALF_WIDTH - _PLAY
    plate = CrossSection(outline(HOLDER_INSET + _PLAY))
    plate += rectangle((-neck, neck), (-_PLUG_BASE - 0.05, 0))
    plate -= circle(COMMUTATOR_RADIUS + 0.08)
    holder = prism(plate, top + _PLAY, top + HOLDER_HEIGHT - _PLAY)
    # Seats for the two brushes, open towards the pot.
    holder -= box((-0.25, 0.25), (-1.35, 1.35), (top - 1, top + 0.5))
    brushes = [
        box((-0.23, 0.23), span, (top + 0.08, top + 0.5 - _PLAY))
        for span in ((-1.2, -COMMUTATOR_RADIUS - _PLAY), (COMMUTATOR_RADIUS + _PLAY, 1.2))
    ]
    return [
        part(
            "connector",
            connector_plastic=holder + rotated(union(housing) - socket, _MOTOR_FROM_PLAN),
            brass=rotated(union(pins), _MOTOR_FROM_PLAN),
            carbon=union(brushes),
        )
    ]
