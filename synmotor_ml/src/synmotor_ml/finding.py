"""A motor in a cloud: what a network finds, and equally what a data set says is there.

Lengths are in cm. The *pivot frame* is the motor's, moved along the shaft to the pot's top, which
can be seen even when the pot is off.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from .data.motors import Array
from .geometry import Box, apply, pose, shift
from .schema import COLUMNS, GEARS, ROTATION, SCREWS, SIZES

CM_PER_METRE = 100
KINDS = ("cover_screw", "side_screw", "lower_gear", "upper_gear", "pot_end", "stub_end")
SCREW_KINDS, GEAR_KINDS = KINDS[:2], KINDS[2:4]
# The fixture's frame is the world's, turned so that a seated motor has the same axes.
WORLD_FROM_FIXTURE = np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]])


@dataclass(frozen=True, eq=False)
class KeyPoint:
    """In the pivot frame. A screw's is the centre of its head's top."""

    kind: str
    position: Array
    score: float = 1
    diameter: float = 0  # of a gear's well
    slot: int = 0  # of a cover screw, from 1
    axis: Array | None = None  # of a screw, from its tip to its head
    size: Array | None = None  # of a screw's box


@dataclass(frozen=True, eq=False)
class Finding:
    """What is not there, or not known, is NaN."""

    cloud_from_pivot: Array
    fixture_from_pivot: Array
    motor_type: int
    sizes: Array  # the first four columns
    top: float  # the pivot's z in the motor frame
    bounds: Array  # [low and high, 3], in the pivot frame
    points: list[KeyPoint]
    score: float = 1
    type_score: float = 1
    has_fixture: bool = True  # without one, the rotations are against nothing

    def of_kind(self, *kinds: str) -> list[KeyPoint]:
        return [point for point in self.points if point.kind in kinds]

    @property
    def down(self) -> Array:
        """The world's, in the cloud's frame."""
        return np.asarray(self.cloud_from_pivot[:3, :3] @ self.fixture_from_pivot[1, :3])

    def values(self) -> Array:
        """The 28 attributes."""
        values = np.full(len(COLUMNS), np.nan)
        values[SIZES] = self.sizes
        gears, screws = values[GEARS].reshape(-1, 3), values[SCREWS].reshape(-1, 3)
        for point in self.points:
            position = np.add(point.position, (0, 0, self.top))
            if point.kind in GEAR_KINDS:
                gears[GEAR_KINDS.index(point.kind)] = position
            elif point.slot:
                screws[point.slot - 1] = position
        turned = WORLD_FROM_FIXTURE @ self.fixture_from_pivot[:3, :3] @ WORLD_FROM_FIXTURE.T
        if self.has_fixture:
            values[ROTATION] = Rotation.from_matrix(turned).as_euler("xyz", degrees=True)
        return values

    def boxes(self) -> list[Box]:
        """The motor's, then each screw's, in the cloud's frame."""

        def box(kind: str, centre: Array, size: Array, score: float) -> Box:
            placed = self.cloud_from_pivot
            return Box(kind, apply(placed, centre), size, placed[:3, :3], score)

        return [box("motor", self.bounds.mean(0), np.ptp(self.bounds, axis=0), self.score)] + [
            box(screw.kind, screw.position - screw.axis * screw.size / 2, screw.size, screw.score)
            for screw in self.points
            if screw.axis is not None and screw.size is not None
        ]


def recorded_boxes(record: dict[str, Any]) -> list[Box]:
    """Those of a sample.json."""
    return [
        Box(
            box["class"],
            np.multiply(box["center"], CM_PER_METRE),
            np.multiply(box["size"], CM_PER_METRE),
            np.array(box["rotation"]),
        )
        for box in record["boxes"]
    ]


def recorded_finding(record: dict[str, Any], seat_cm: list[float]) -> Finding:
    """The truth in a sample.json."""
    spec, values = record["spec"], record["attributes"]["values"]
    top = spec["bottom_length_cm"] + spec["sub_bottom_length_cm"]
    camera, motor = (np.array(record[f"world_from_{name}"]) for name in ("camera", "motor"))
    for matrix in camera, motor:
        matrix[:3, 3] *= CM_PER_METRE
    world_from_pivot = motor @ shift((0, 0, top))
    pivot_from_cloud = np.linalg.solve(world_from_pivot, camera)

    def position(name: str) -> Array:
        return np.subtract([values[f"{name}_{axis}_cm"] for axis in "xyz"], (0, 0, top))

    points = [
        KeyPoint(gear, position(gear), diameter=values[f"{gear}_diameter_cm"])
        for gear in GEAR_KINDS
        if f"{gear}_x_cm" in values
    ]
    if "bottom_length_cm" in values:
        ends = {"pot_end": spec["bottom_length_cm"], "stub_end": top}
        points += [KeyPoint(end, np.array([0, 0, -length])) for end, length in ends.items()]
    (whole, *screws), names = recorded_boxes(record), [box["name"] for box in record["boxes"]]
    for box, name in zip(screws, names[1:], strict=True):
        centre = apply(pivot_from_cloud, box.centre)
        slot = int(name[-1]) if box.kind == "cover_screw" else 0
        head = position(f"screw_{slot}") if slot else centre - (0, 0, box.size[2] / 2)
        axis = np.rint((head - centre) / np.linalg.norm(head - centre))
        points.append(KeyPoint(box.kind, head, slot=slot, axis=axis, size=box.size))
    return Finding(
        np.linalg.inv(pivot_from_cloud),
        np.linalg.solve(pose(WORLD_FROM_FIXTURE, seat_cm), world_from_pivot),
        record["attributes"]["type"],
        np.array([values.get(column, np.nan) for column in COLUMNS[SIZES]]),
        top,
        apply(pivot_from_cloud, whole.centre) + np.outer((-0.5, 0.5), whole.size),
        points,
    )
