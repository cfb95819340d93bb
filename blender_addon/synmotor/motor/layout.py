"""Where everything is. Parts and attributes both read it, so they cannot disagree.

Lengths are in cm. The gear head is laid out in the *head frame*, as a plan seen from the cover's
side: (u, v) are the unturned motor's (x, z), and the height h is its -y.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .detail import Detail, draw_detail

if TYPE_CHECKING:
    from .spec import MotorSpec

Point = tuple[float, float]
Array = NDArray[np.float64]

POT_RADIUS = 2.0
POT_HALF_WIDTH = 1.5
FLANGE_THICKNESS = 0.15
SIDE_SCREWS = ((-1.15, -2.08), (1.15, 2.08))  # just far enough out for the heads to clear the pot
SHAFT_RADIUS = 0.22

BLOCK_HEIGHT = 1.1
HEAD_FLOOR = 1.15  # above the pot's top; only the arm reaches lower, so the head can be turned
HOLDER_HEIGHT = 0.85
NECK_HALF_WIDTH = 0.55

WORM_BORE = 0.52
WORM_REACH = 1.25  # how far the bore runs past the lower gear's axis
WHEEL_HALF_WIDTH = 0.45
UPPER_WELL_FLOOR = 0.8
AXLE_RADIUS = 0.26
AXLE_DEPTH = 0.14  # into the cover

SCREW_STANDOFF = 0.36
SCREW_SPACING = 0.84
SCREW_LENGTH = 1.65
THREAD_RADIUS = 0.2
HOLE_RADIUS = 0.207
BOSS_RADIUS = 0.44
EYE_RADIUS = 0.6

SCREW_TOP = (2.953, 2.953, 2.62, 1.35, 1.35)


def polar(centre: Point, radius: float, degrees: float) -> Point:
    angle = math.radians(degrees)
    return centre[0] + radius * math.cos(angle), centre[1] + radius * math.sin(angle)


def well_centres(spec: Mapping[str, Any]) -> tuple[Point, Point]:
    """The lower gear's axis and, if the type has one, the upper gear's, from a spec's values."""
    radius = spec["lower_gear_diameter_cm"] / 2
    v = spec["bottom_length_cm"] + spec["sub_bottom_length_cm"] + spec["lower_gear_offset_cm"]
    u = radius if spec["type"] < 3 else -radius
    return (u, v), (u - 0.8, v + spec["upper_gear_diameter_cm"] / 2 + 0.2)


def head_turn_matrix(degrees: int, mirrored: bool) -> Array:
    """3 x 3: mirrors and turns the head about the shaft. Exact, so flush faces stay flush."""
    cos, sin = {0: (1, 0), 90: (0, 1), 180: (-1, 0), 270: (0, -1)}[degrees]
    flip = -1 if mirrored else 1
    return np.array([[cos * flip, -sin, 0], [sin * flip, cos, 0], [0, 0, 1]], dtype=float)


@dataclass(frozen=True)
class Well:
    """A gear's round housing; `centre_height` picks the point of its axis that is reported."""

    name: str
    centre: Point
    radius: float
    centre_height: float


@dataclass(frozen=True)
class Seat:
    """Where a cover screw goes, and the well that its boss hangs on (None: the shaft tube)."""

    slot: int
    centre: Point
    well: Well | None

    @property
    def anchor(self) -> Point:
        """A point inside the housing, from which the boss and the cover's lug grow."""
        if self.well is None:
            return 0.0, self.centre[1]
        (u, v), (well_u, well_v) = self.centre, self.well.centre
        share = (self.well.radius - 0.5) / (self.well.radius + SCREW_STANDOFF)
        return well_u + (u - well_u) * share, well_v + (v - well_v) * share


class Layout:
    def __init__(self, spec: "MotorSpec") -> None:
        self.spec = spec
        self.two_gears = spec.type < 3
        self.top = spec.bottom_length_cm + spec.sub_bottom_length_cm
        self.parting = 2.02 if self.two_gears else 0.75  # where the cover meets the container
        self.screw_top = SCREW_TOP[spec.type]
        self.cover_on = not (spec.cover_off or spec.gears_out)

        lower, upper = well_centres(vars(spec))
        self.lower = Well("lower", lower, spec.lower_gear_diameter_cm / 2, -1.0)
        self.upper: Well | None = None
        if self.two_gears:
            height = -0.5 if spec.type == 2 else -0.333
            self.upper = Well("upper", upper, spec.upper_gear_diameter_cm / 2, height)
        self.wells = [self.lower, self.upper] if self.upper else [self.lower]
        self.seats = self._seats()[: spec.cover_screws]

    def _seats(self) -> list[Seat]:
        spec = self.spec

        def beside(slot: int, well: Well, degrees: float) -> Seat:
            return Seat(slot, polar(well.centre, well.radius + SCREW_STANDOFF, degrees), well)

        if self.upper:
            return [
                beside(1, self.lower, spec.screw_1_angle_deg),
                beside(2, self.lower, spec.screw_2_angle_deg),
                beside(3, self.upper, spec.screw_3_angle_deg),
                beside(4, self.upper, spec.screw_4_angle_deg),
                beside(5, self.upper, spec.screw_5_angle_deg),
            ]
        return [
            beside(1, self.lower, spec.one_gear_screw_1_angle_deg),
            beside(2, self.lower, spec.one_gear_screw_2_angle_deg),
            Seat(3, (1.1, self.top + spec.one_gear_screw_3_offset_cm), None),
            beside(4, self.lower, spec.one_gear_screw_4_angle_deg),
        ]

    @cached_property
    def detail(self) -> Detail:
        return draw_detail(self.spec.seed)

    @property
    def deck(self) -> float:
        """Height of the cover's top, on which the screw heads sit."""
        return self.screw_top - self.detail.head_height

    @cached_property
    def head_turn(self) -> Array:
        return head_turn_matrix(self.spec.head_turn_deg, self.spec.mirrored)

    @cached_property
    def motor_from_head(self) -> Array:
        return self.head_turn @ np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])

    def to_motor(self, point: Point, height: float) -> Array:
        return self.motor_from_head @ (*point, height)

    def cover_screw_lifts(self) -> dict[int, float]:
        """Slot -> how far it is backed out, for the cover screws that are there."""
        return self._lifts("screw", len(self.seats) if self.cover_on else 0)

    def side_screw_lifts(self) -> dict[int, float]:
        return self._lifts("side_screw", 0 if self.spec.pot_off else len(SIDE_SCREWS))

    def _lifts(self, kind: str, count: int) -> dict[int, float]:
        states = {slot: getattr(self.spec, f"{kind}_{slot}_state") for slot in range(1, count + 1)}
        lift = {"in": 0.0, "backed_out": self.spec.back_out_cm}
        return {slot: lift[state] for slot, state in states.items() if state != "missing"}

    def cover_screw_positions(self) -> dict[int, Array]:
        """Slot -> the centre of the head's top, in the motor frame."""
        return {
            slot: self.to_motor(self.seats[slot - 1].centre, self.screw_top + lift)
            for slot, lift in self.cover_screw_lifts().items()
        }
