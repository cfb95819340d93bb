"""Compare a sample's labels with its geometry, by following its points' rays again."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ..motor import CLASSES, GEOMETRY_VERSION, INSTANCES, MotorSpec, build_motor
from ..motor.model import kind_of
from ..scene import Surface
from ..scene.staging import motor_surfaces
from ..scene.transforms import apply, inverse
from ..sensors import POINT, Records
from ..sensors.pinhole import pixel_rays
from ..sensors.rays import RayCaster, dot
from .annotations import box_of, decode, mask_of
from .images import DEPTH, INSTANCE_MASK, SEGMENTATION, read_image
from .sample import CLOUD_OUTPUTS, OUTPUTS, RECORD
from .sample_folder import sample_folder
from .stored import DataSet

_POINTS_A_PART = 400
_BACKGROUND_POINTS = 10_000
_FEWEST = 40  # of a part's points, to judge by
# Noise moves a point at a part's rim onto its neighbour, and side screws are nearly all rim.
_LEAST_ON_ITS_PART, _LEAST_ON_ALL_PARTS, _MOST_BACKGROUND_ON_MOTOR = 0.6, 0.85, 0.01
_IMAGE_TOLERANCE_M = 1e-4
_LABEL_OF = np.array([CLASSES.index(kind_of(name)) for name in INSTANCES])


def _read_obj(path: Path) -> Surface:
    """One of our own files, whose checksum is right."""
    lines = path.read_bytes().split(b"\n")
    vertices, faces = (
        np.loadtxt([line[2:] for line in lines if line.startswith(key)], kind)
        for key, kind in ((b"v ", float), (b"f ", np.int32))
    )
    return Surface(vertices, faces - 1, instance=INSTANCES.index(path.stem))


def _motor_of(data: DataSet, folder: Path, record: dict[str, Any]) -> list[Surface]:
    """From its mesh files, or else built anew."""
    stored = [folder / name for name in record["files"] if Path(name).stem in INSTANCES]
    if stored or data.manifest.get("geometry_version") != GEOMETRY_VERSION:
        return [_read_obj(path) for path in stored]
    return motor_surfaces(build_motor(MotorSpec.from_dict(record["spec"])), np.eye(4))


def _cloud_problems(points: Records, caster: RayCaster, tolerance_m: float) -> Iterator[str]:
    labels, instances = (np.ascontiguousarray(points[name]) for name in ("label", "instance"))
    if instances.max(initial=0) >= len(INSTANCES) or (_LABEL_OF.take(instances) != labels).any():
        yield "some points' classes and instances disagree"
        return
    instance_of = np.array([*(surface.instance for surface in caster.surfaces), 0])
    agreed = []
    for instance in np.flatnonzero(np.bincount(instances)):
        own = np.flatnonzero(instances == instance)
        xyz = points["xyz"][
            own[:: -(-len(own) // (_POINTS_A_PART if instance else _BACKGROUND_POINTS))]
        ]
        if not np.isfinite(xyz).all():
            yield "some points are not finite"
            return
        hits = caster.cast(xyz)
        beyond = (1 - hits.distance) * np.sqrt(dot(xyz, xyz))  # how far behind the motor's skin
        if instance == 0:
            if (share := np.mean(beyond > -0.002)) > _MOST_BACKGROUND_ON_MOTOR + 5 / len(xyz):
                yield f"{share:.0%} of the background's points lie on or behind the motor"
            continue
        on_part = (instance_of[hits.surface] == instance) & (np.abs(beyond) < tolerance_m)
        agreed.append(on_part)
        if len(xyz) >= _FEWEST and on_part.mean() < _LEAST_ON_ITS_PART:
            name = INSTANCES[instance]
            yield f"only {on_part.mean():.0%} of the points labelled {name} lie on it"
    if (
        agreed
        and len(every := np.concatenate(agreed)) >= _FEWEST
        and every.mean() < _LEAST_ON_ALL_PARTS
    ):
        yield f"only {every.mean():.0%} of the motor's points lie on their parts"


def _image_problems(folder: Path, image: dict[str, Any], caster: RayCaster) -> Iterator[str]:
    depth, labels, instances = (
        read_image(folder / n) for n in (DEPTH, SEGMENTATION, INSTANCE_MASK)
    )
    (fx, _, cx), (_, fy, cy), _ = image["K"]
    points = np.empty(depth.size, POINT)
    points["xyz"] = pixel_rays((fx, fy, cx, cy), *depth.shape[::-1])[0] * depth.reshape(-1, 1)
    points["label"], points["instance"] = labels.ravel(), instances.ravel()
    for problem in _cloud_problems(points[depth.ravel() > 0], caster, _IMAGE_TOLERANCE_M):
        yield f"{folder / DEPTH} and its masks: {problem}"
    for annotation in image["annotations"]:
        mask = mask_of(instances, annotation["instance"])
        if (decode(annotation["segmentation"]) != mask).any() or annotation["bbox"] != box_of(mask):
            yield f"{folder / RECORD}: an annotation does not fit {INSTANCE_MASK}"


def label_problems(data: DataSet, index: int, record: dict[str, Any]) -> Iterator[str]:
    folder = sample_folder(data.path, index)
    motor = _motor_of(data, folder, record)
    if not motor:
        return
    motor_from_camera = inverse(np.array(record["world_from_motor"])) @ record["world_from_camera"]
    for box in record["boxes"]:
        vertices = np.concatenate(
            [s.vertices for s in motor if box["instance"] in (None, s.instance)]
        )
        low, high = vertices.min(axis=0), vertices.max(axis=0)
        centre = apply(motor_from_camera, np.array(box["center"]))
        if not np.allclose([centre, box["size"]], [(low + high) / 2, high - low], 0, 1e-5):
            yield f"{folder / RECORD}: the box of {box['name']} does not fit its mesh"

    sensor = data.settings.sensor.sensors()[record["sensor"]]
    noise = record.get("noise_sigma_m", 0) + sensor.bias_m + sensor.jitter_along_m
    tolerance_m = 4 * noise + 0.01 * np.linalg.norm(motor_from_camera[:3, 3])
    caster = RayCaster.of(motor, motor_from_camera)
    for output in CLOUD_OUTPUTS:
        if OUTPUTS[output] in record["files"]:
            for problem in _cloud_problems(data.cloud(index, output), caster, float(tolerance_m)):
                yield f"{data.cloud_path(index, output)}: {problem}"
    if "image" in record:
        yield from _image_problems(folder, record["image"], caster)
