"""DGCNN on any cloud: it knows only the benchmark's crop, as the benchmark's camera sees it."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from ...data.clouds import Cloud
from ...data.motors import Integers
from ...errors import InputError
from ...finding import GEAR_KINDS, WORLD_FROM_FIXTURE, Finding, KeyPoint
from ...geometry import apply, pose
from ...schema import GEARS, ROTATION, SCREWS, SIZES
from ..motors.base import MotorNetwork

_CROP_CM = np.array([(-8.0, -7, -17.5), (9, 7, 14.5)])  # in the fixture's frame
_CAMERA_FROM_FIXTURE = np.array([[-1.0, 0, 0], [0, 0, 1], [0, 1, 0]])  # straight above
_COVER_SCREW_AXIS, _COVER_SCREW_CM = np.array([0, -1.0, 0]), np.array([0.75, 1.65, 0.75])


def second_opinion(network: MotorNetwork, cloud: Cloud, motor: Finding) -> tuple[Finding, Integers]:
    """Of `motor`, only its pose and its box are kept."""
    origin = motor.cloud_from_pivot[:3, 3]
    turn = motor.fixture_from_pivot[:3, :3] @ motor.cloud_from_pivot[:3, :3].T
    points = apply(pose(turn), cloud.centimetres(origin))
    inside = np.flatnonzero(((points > _CROP_CM[0]) & (points < _CROP_CM[1])).all(axis=1))
    seen = _CAMERA_FROM_FIXTURE @ points[inside].T
    guess, labels = (
        network.predict(Cloud((*seen, inside), (0.01,) * 3)),
        np.zeros(len(cloud), np.int64),
    )
    if guess.values is None or guess.labels is None or guess.motor_type is None:
        raise InputError("the checkpoint learnt only some tasks; predict needs one that learnt all")
    labels[inside], values = guess.labels, guess.values
    top = values[SIZES][:2].sum()
    gears, screws = (values[part].reshape(-1, 3) - (0, 0, top) for part in (GEARS, SCREWS))
    kinds, sizes = GEAR_KINDS[: 2 if guess.motor_type < 3 else 1], values[SIZES].copy()
    sizes[2 + len(kinds) :] = np.nan
    found = [KeyPoint(kind, at) for kind, at in zip(kinds, gears, strict=False)] + [
        KeyPoint(
            "cover_screw", at, motor.score, slot=slot, axis=_COVER_SCREW_AXIS, size=_COVER_SCREW_CM
        )
        for slot, at in enumerate(screws[: guess.screw_count], start=1)
    ]
    turned = Rotation.from_euler("xyz", values[ROTATION], degrees=True).as_matrix()
    in_fixture = pose(WORLD_FROM_FIXTURE.T @ turned @ WORLD_FROM_FIXTURE)
    return replace(
        motor,
        fixture_from_pivot=in_fixture,
        motor_type=guess.motor_type,
        sizes=sizes,
        top=top,
        points=found,
    ), labels
