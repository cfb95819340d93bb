"""Turn a spec into meshes."""

from .layout import Layout
from .model import Motor
from .parts import armature, connector, cover, gear_container, gears, magnets, pole_pot, screws
from .spec import MotorSpec

# Raise it with any change to the geometry: a data set never mixes two.
GEOMETRY_VERSION = 1

# Each module's `build(layout)` returns the parts of its kind that this motor has.
_PART_MODULES = (cover, gear_container, connector, pole_pot, screws, magnets, armature, gears)


def build_motor(spec: MotorSpec) -> Motor:
    layout = Layout(spec)
    parts = [part for module in _PART_MODULES for part in module.build(layout)]
    return Motor(spec, {part.name: part for part in parts})
