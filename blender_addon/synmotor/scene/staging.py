"""Put a motor in a fixture, and set a camera and lamps round it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from manifold3d import Manifold

from ..errors import SynMotorError
from ..motor.layout import Array, Layout
from ..motor.materials import MATERIALS, even_material
from ..motor.model import METRES_PER_CM, Body, Motor
from ..motor.solids import rotated
from ..params import Params, Span, param, section, unit_param
from ..randomness import stream
from .camera import CameraRanges, draw_camera
from .fixture import AXIS_HEIGHT, benchmark_fixture
from .lamps import Lamp, draw_lamps
from .surface import Surface
from .transforms import apply, pose, rotation
from .varied import clutter, occluders, varied_fixture

_SEAT_CM = (0.0, 0.0, AXIS_HEIGHT)
# Seated, the motor's x, y and z point along the world's -y, -z and +x.
_SEATED = np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]])
_ATTEMPTS = 50


def _turn(axis: str, default: float) -> Span:
    help = f"Rotation of the seated motor about the world's {axis} axis"
    span: Span = param(
        "span", (-default, default), f"Rotation {axis.upper()}", help, -180, 180, "deg"
    )
    return span


@dataclass(frozen=True, kw_only=True)
class PoseRanges(Params):
    """A pose that would put the motor inside the benchmark's fixture is drawn again."""

    rotation_x_deg: Span = _turn("x", 15.0)
    rotation_y_deg: Span = _turn("y", 5.0)
    rotation_z_deg: Span = _turn("z", 5.0)
    shift_cm: Span = param(
        "span", (-0.25, 0.25), "Shift", "Shift of the motor along the world's x axis", -1, 1, "cm"
    )


@dataclass(frozen=True, kw_only=True)
class FixtureRanges(Params):
    """Clutter and occluders that would touch the motor are left out."""

    varied: float = param("number", 0.0, "Varied", "Share of motors in a random fixture")
    clutter: Span = param("span", (0.0, 0.0), "Clutter", "Objects round the motor", 0, 100)
    occluders: Span = param("span", (0.0, 0.0), "Occluders", "Cables and fingers above it", 0, 20)
    mesh: str = param("path", "", "Mesh", "Your own fixture, in the world frame, instead of ours")
    unit: str = unit_param("Unit of that mesh")
    seat_cm: tuple[float, ...] = param(
        "numbers", _SEAT_CM, "Seat", "Where the top of the seated pot is, in the world frame",
        -1e5, 1e5, "cm", lengths=range(3, 4),
    )  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class Staging(Params):
    pose: PoseRanges = section(PoseRanges)
    fixture: FixtureRanges = section(FixtureRanges)
    camera: CameraRanges = section(CameraRanges)


@dataclass(frozen=True, eq=False)
class Scene:
    """In metres. The motor is in its own frame, and all else in the world's."""

    motor: Motor
    rotation_deg: tuple[float, ...]
    world_from_motor: Array
    seat: Array
    fixture: list[Body]
    own_fixture: Sequence[Surface]
    world_from_camera: Array
    lamps: list[Lamp]

    def background(self) -> list[Surface]:
        ours = [Surface(b.vertices, b.faces, 0, 0, MATERIALS[b.material]) for b in self.fixture]
        return ours + [Surface(s.vertices, s.faces, 0, 0, s.material) for s in self.own_fixture]

    def surfaces(self) -> list[Surface]:
        return motor_surfaces(self.motor, self.world_from_motor) + self.background()


def motor_surfaces(motor: Motor, placed: Array) -> list[Surface]:
    return [
        Surface(
            apply(placed, body.vertices), body.faces, part.label, part.instance,
            even_material(body.material, motor.spec), part.name,
        )
        for part in motor.parts.values()
        for body in part.bodies
    ]  # fmt: skip


def _surroundings(
    motor: list[Manifold], ranges: FixtureRanges, rng: np.random.Generator
) -> list[Body] | None:
    """Round the default seat; None if the motor lies in the fixture."""
    varied = rng.random() < ranges.varied
    fixed = [] if ranges.mesh or varied else benchmark_fixture(motor)
    pieces = varied_fixture(motor, rng) if varied and not ranges.mesh else []
    for make, (fewest, most) in (clutter, ranges.clutter), (occluders, ranges.occluders):
        pieces += make(motor, int(rng.integers(round(fewest), round(most) + 1)), rng)
    return None if fixed is None else fixed + [Body.of_clean(*piece) for piece in pieces]


def stage(
    motor: Motor,
    seed: int = 0,
    index: int = 0,
    staging: Staging | None = None,
    rotation_deg: Sequence[float | None] = (None, None, None),
    own_fixture: Sequence[Surface] = (),
) -> Scene:
    """The scene of sample `index`; one motor's views differ only in camera and lamps.

    Angles in `rotation_deg` are taken instead of drawn. `own_fixture` is the settings' mesh.
    """
    staging = staging or Staging()
    number, ranges = index // staging.camera.views, staging.pose
    rng, spans = (
        stream("pose", seed, number),
        (ranges.rotation_x_deg, ranges.rotation_y_deg, ranges.rotation_z_deg),
    )
    pivot = np.array([0, 0, Layout(motor.spec).top])
    for _ in range(_ATTEMPTS):
        drawn = [round(rng.uniform(*span), 4) for span in spans]
        x, y, z = (a if b is None else b for a, b in zip(drawn, rotation_deg, strict=True))
        turn = rotation("z", z) @ rotation("y", y) @ rotation("x", x) @ _SEATED
        position = (rng.uniform(*ranges.shift_cm), 0, AXIS_HEIGHT) - turn @ pivot
        solids = [rotated(body.solid, turn, position) for body in motor.bodies]
        bodies = _surroundings(solids, staging.fixture, stream("fixture", seed, number))
        if bodies is not None:
            break
    else:
        raise SynMotorError(
            f"the motor lay inside the fixture in all {_ATTEMPTS} poses tried, the last of them "
            f"rotated by {x:g}, {y:g} and {z:g} degrees; give it smaller rotations"
        )
    shift = np.subtract(staging.fixture.seat_cm, _SEAT_CM)
    if shift.any():
        bodies = [Body.of_clean(body.material, body.solid.translate(shift)) for body in bodies]
    seat = np.multiply(staging.fixture.seat_cm, METRES_PER_CM)
    world_from_motor = pose(turn, (position + shift) * METRES_PER_CM)
    camera = draw_camera(staging.camera, seat, stream("camera", seed, index))
    lamps = draw_lamps(seat, stream("lamps", seed, index))
    return Scene(motor, (x, y, z), world_from_motor, seat, bodies, own_fixture, camera, lamps)
