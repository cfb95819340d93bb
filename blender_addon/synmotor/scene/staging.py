"""Put a motor in the fixture, and set a camera and lamps round it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import SynMotorError
from ..motor.layout import Array, Layout
from ..motor.model import METRES_PER_CM, Body, Motor
from ..motor.solids import rotated
from ..params import Params, Span, param, section
from ..randomness import stream
from .camera import Camera, CameraRanges, draw_camera
from .fixture import AXIS_HEIGHT, fixture_round
from .lamps import Lamp, draw_lamps
from .transforms import pose, rotation

SEAT = np.array([0, 0, AXIS_HEIGHT]) * METRES_PER_CM
# Seated, the motor's x, y and z point along the world's -y, -z and +x.
_SEATED = np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]])
_ATTEMPTS = 50


def _turn(axis: str, default: float, limit: float) -> Span:
    help = f"Rotation of the seated motor about the world's {axis} axis"
    span: Span = param(
        "span", (-default, default), f"Rotation {axis.upper()}", help, -limit, limit, "deg"
    )
    return span


@dataclass(frozen=True, kw_only=True)
class PoseRanges(Params):
    """A pose that would put the motor inside the fixture is drawn again."""

    rotation_x_deg: Span = _turn("x", 15.0, 180)
    rotation_y_deg: Span = _turn("y", 5.0, 15)
    rotation_z_deg: Span = _turn("z", 5.0, 15)
    shift_cm: Span = param(
        "span", (-0.25, 0.25), "Shift", "Shift of the motor along the world's x axis", -1, 1, "cm"
    )


@dataclass(frozen=True, kw_only=True)
class Staging(Params):
    pose: PoseRanges = section(PoseRanges)
    camera: CameraRanges = section(CameraRanges)


@dataclass(frozen=True, eq=False)
class Scene:
    """In metres. The fixture is in the world frame, and the motor in its own."""

    motor: Motor
    rotation_deg: tuple[float, ...]
    world_from_motor: Array
    fixture: list[Body]
    camera: Camera
    lamps: list[Lamp]


def stage(
    motor: Motor,
    seed: int = 0,
    index: int = 0,
    staging: Staging | None = None,
    rotation_deg: Sequence[float | None] = (None, None, None),
) -> Scene:
    """The scene of sample `index`. Angles in `rotation_deg` are taken instead of drawn."""
    staging = staging or Staging()
    ranges, rng = staging.pose, stream("pose", seed, index)
    spans = ranges.rotation_x_deg, ranges.rotation_y_deg, ranges.rotation_z_deg
    pivot = np.array([0, 0, Layout(motor.spec).top])
    solids = [body.solid for body in motor.bodies]
    for _ in range(_ATTEMPTS):
        drawn = [round(rng.uniform(*span), 4) for span in spans]
        x, y, z = (a if b is None else b for a, b in zip(drawn, rotation_deg, strict=True))
        turn = rotation("z", z) @ rotation("y", y) @ rotation("x", x) @ _SEATED
        position = (rng.uniform(*ranges.shift_cm), 0, AXIS_HEIGHT) - turn @ pivot
        if fixture := fixture_round([rotated(solid, turn, position) for solid in solids]):
            camera = draw_camera(staging.camera, SEAT, stream("camera", seed, index))
            lamps = draw_lamps(stream("lamps", seed, index))
            world_from_motor = pose(turn, position * METRES_PER_CM)
            return Scene(motor, (x, y, z), world_from_motor, fixture, camera, lamps)
    raise SynMotorError(
        f"the motor lay inside the fixture in all {_ATTEMPTS} poses tried, the last of them "
        f"rotated by {x:g}, {y:g} and {z:g} degrees; give it smaller rotations"
    )
