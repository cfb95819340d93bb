"""Where each part goes in an exploded view: back along the way that it was assembled."""

import numpy as np

from .layout import Array, Layout
from .model import METRES_PER_CM, kind_of
from .spec import MotorSpec

_TOWARDS_COVER_CM = {"lower_gear": 4.2, "upper_gear": 6.0, "cover": 9.0, "cover_screw": 13.0}


def exploded_offset(name: str, spec: MotorSpec) -> Array:
    """In metres, in the motor frame. The gear container stays where it is."""
    layout, kind = Layout(spec), kind_of(name)
    if kind in _TOWARDS_COVER_CM:
        return layout.to_motor((0, 0), _TOWARDS_COVER_CM[kind]) * METRES_PER_CM
    armature = spec.lower_gear_offset_cm + 4.5
    pot = armature + layout.top + 1
    aside = {"magnet": 1.8, "side_screw": 1.2}.get(kind, 0) * (-1 if name.endswith("1") else 1)
    down = {"connector": 2.2, "armature": armature, "magnet": armature, "pole_pot": pot}
    down["side_screw"] = pot + 2.5
    return np.array([0, aside, -down.get(kind, 0)]) * METRES_PER_CM
