"""What MotorNet trains on: an overview and a close-up of one scan, each placed at random."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.random import Generator
from torch_geometric.data import Data

from ...data.clouds import Cloud
from ...data.motors import Array, Integers
from ...data.sampling import spread_out
from ...finding import KINDS, Finding
from ...geometry import apply, looking, pose, shift, turn
from ...models.motornet import OVERVIEW_CELL
from ...nn.height_maps import Grid
from .distortion import distorted, without_fixture, without_motor
from .searching import for_overview

OVERVIEW = Grid(OVERVIEW_CELL, rows=80, columns=80, left=-20, top=-20)
MOST_KEY_POINTS = 12
# Shares of the samples
_WRONG_WAY_UP, _MISPLACED, _THINNED = 0.05, 0.06, 0.15
_CHANGES = ((without_fixture, 0.06), (without_motor, 0.05), (distorted, 0.25))
# Spreads of the error in a close-up's pose, in degrees and cm: refined, after the overview, and
# after a poor one
_POSE_ERRORS, _POSE_ERROR_SHARES = ((0.7, 0.1), (3, 0.4), (8, 1)), (0.6, 0.25, 0.15)


@dataclass(frozen=True, eq=False)
class Known:
    """What is known of a scan besides its labels."""

    motor: Finding
    view: Array  # the direction in which it was seen


def _tensors(**arrays: object) -> dict[str, torch.Tensor]:
    return {name: torch.tensor(np.array(a), dtype=torch.float32) for name, a in arrays.items()}


def _points(cloud: Cloud, known: Known, rng: Generator) -> tuple[torch.Tensor, Integers]:
    pos, labels = cloud.centimetres(), cloud.labels
    for change, share in _CHANGES:
        if rng.random() < share and labels.any():
            pos, labels = change(pos, labels, known.view, rng)
    return torch.from_numpy(pos), labels


def _overview(cloud: Cloud, known: Known, roam_cm: float, rng: Generator) -> dict[str, object]:
    """From anywhere between the camera and straight above."""
    (pos, labels), motor = _points(cloud, known, rng), known.motor
    direction = known.view + rng.uniform(-0.3, 1.3) * (motor.down - known.view)
    upright = rng.random() >= _WRONG_WAY_UP
    placed = looking((direction + rng.normal(0, 0.05, 3)) * (1.0 if upright else -1.0))
    placed = turn((0, rng.uniform(0, 360), 0)) @ placed @ shift(-motor.cloud_from_pivot[:3, 3])
    placed = shift(rng.uniform(-roam_cm, roam_cm, 3)) @ placed
    return _tensors(
        far_from_cloud=placed,
        pivot_from_far=np.linalg.inv(placed @ motor.cloud_from_pivot),
        far_on_motor=(labels > 0) & upright,
    ) | {"far_pos": pos}


def _misplaced(rng: Generator) -> Array:
    """So that a close-up shows something else, or the motor askew or at another scale."""
    spun = turn((0, rng.uniform(40, 320), 0))
    aside = spun @ shift((rng.uniform(6, 12), rng.uniform(-4, 4), 0)) @ turn(rng.normal(0, 10, 3))
    scaled = pose(np.eye(3) * rng.choice([0.4, 0.55, 1.8, 2.5]))
    return [spun, aside, turn((0, 0, 180)) @ turn(rng.normal(0, 10, 3)), scaled][rng.integers(4)]


def _key_points(motor: Finding, near_from_pivot: Array) -> dict[str, torch.Tensor]:
    """A row each; the rows left over have the kind -1."""
    table = np.full((MOST_KEY_POINTS, 12), -1.0)
    for row, point in zip(table, motor.points, strict=False):
        x, _, z = apply(near_from_pivot, point.position)
        row[:6] = KINDS.index(point.kind), point.slot - 1, x, z, point.position[1], point.diameter
        if point.size is not None:
            row[6:9], row[9:] = point.size, point.axis
    return _tensors(
        key_kind=table[:, 0], key_slot=table[:, 1], key_vote=table[:, 2:6], key_screw=table[:, 6:]
    )


def training_sample(crop: Cloud, scene: Cloud | None, known: Known, rng: Generator) -> Data:
    """Its `far` parts are the overview's, of the thinned `scene` if one is given."""
    motor, misplaced = known.motor, rng.random() < _MISPLACED
    seen = scene or crop[for_overview(len(crop), rng)]
    far = _overview(seen, known, 20 if scene and rng.random() < 0.5 else 8, rng)
    if rng.random() < _THINNED:
        crop = crop[spread_out(len(crop), max(len(crop) * 0.1 ** rng.random(), 5000), rng)]
    pos, labels = _points(crop, known, rng)
    degrees, cm = rng.choice(_POSE_ERRORS, p=_POSE_ERROR_SHARES)
    near_from_pivot = shift(rng.normal(0, cm, 3)) @ turn(rng.normal(0, degrees, 3))
    if misplaced:
        near_from_pivot = _misplaced(rng)
    pivot_from_near = np.linalg.inv(near_from_pivot)
    return Data(
        pos=pos,
        y=torch.from_numpy(labels),
        motor_type=torch.tensor(motor.motor_type),
        **far,
        **_key_points(motor, near_from_pivot),
        **_tensors(
            near_from_cloud=near_from_pivot @ np.linalg.inv(motor.cloud_from_pivot),
            pivot_from_near=pivot_from_near,
            fixture_from_near=motor.fixture_from_pivot @ pivot_from_near,
            is_motor=labels.any() and not misplaced,
            bounds=motor.bounds,
            sizes=motor.sizes,
        ),
    )
