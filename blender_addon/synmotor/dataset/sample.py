"""One sample: a pure function of the settings, the seed and its index."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import SynMotorError
from ..motor import MotorSpec, attributes_of, build_motor, sample_spec
from ..randomness import stream
from ..scene import Scene, Surface, stage
from ..sensors import POINT, Records, Sensor, crop, scan
from .boxes import boxes_of
from .cloud_formats import write_ply
from .files import json_bytes, sha256
from .images import RGB, Render, read_image, resized, shot_of, write_images
from .mesh_reader import read_meshes
from .motor_export import ExportOptions, mesh_files
from .settings import Settings
from .tables import sample_id

RECORD = "sample.json"
# Output -> the file that shows that a sample has it
OUTPUTS = {"meshes": "mesh/motor.obj", "scenes": "scene.ply", "crops": "crop.ply", "images": RGB}
CLOUD_OUTPUTS = ("scenes", "crops")
_FIXTURE_METRES = (0.02, 15.0)  # across; a mesh outside this is in another unit


@dataclass(frozen=True)
class GivenMotor:
    """A table's motor, used instead of a drawn one. An angle of None is still drawn."""

    spec: MotorSpec
    rotation_deg: tuple[float | None, ...] = (None, None, None)


@lru_cache(maxsize=1)
def _read_fixture(path: str, unit: str, changed_ns: int) -> list[Surface]:
    surfaces = read_meshes([path], unit)
    size = np.ptp(np.concatenate([surface.vertices for surface in surfaces]), axis=0).max()
    if not _FIXTURE_METRES[0] <= size <= _FIXTURE_METRES[1]:
        raise SynMotorError(
            f"{path} is {size:.4g} m across if its unit is {unit}; set [fixture] unit"
        )
    return surfaces


def own_fixture(settings: Settings) -> list[Surface]:
    path = settings.fixture.mesh
    return _read_fixture(path, settings.fixture.unit, Path(path).stat().st_mtime_ns) if path else []


def staged(
    given: GivenMotor, settings: Settings, seed: int, index: int
) -> tuple[Scene, str, Sensor]:
    """The scene of a sample, and its sensor with its name."""
    motor = build_motor(given.spec)
    scene = stage(motor, seed, index, settings, given.rotation_deg, own_fixture(settings))
    distance = float(np.linalg.norm(scene.world_from_camera[:3, 3] - scene.seat))
    return scene, *settings.sensor.draw(distance, stream("sensor", seed, index))


def usual_bytes(settings: Settings) -> dict[str, float]:
    """Of each output of a sample. Where the hits are hard to foresee, it errs on the low side."""
    sensors = settings.sensor.sensors().values()
    unusual = settings.fixture.mesh or settings.camera.distance_cm[1] > 100
    hits = np.mean([np.prod(s.shape) * (0.1 if s.is_lidar or unusual else 1) for s in sensors])
    near = min(120 / sum(settings.camera.distance_cm), 1) ** 2
    pixels = np.mean([(settings.image.image_width or s.width) ** 2 * 3 / 4 for s in sensors])
    scene = float(0.95 * hits * POINT.itemsize)
    return {
        "meshes": 1.5e6,
        "scenes": scene,
        "crops": 0.13 * near * scene,
        "images": 1.5 * float(pixels),
    }


def _write_cloud(path: Path, points: Records, sensor: Sensor) -> None:
    if not points["label"].any():
        raise SynMotorError(
            "the scan has no point of the motor: it is hidden, out of view, or out of the sensor's "
            f"range of {sensor.min_range_m:g} to {sensor.max_range_m:g} m; see [camera] distance_cm"
        )
    with path.open("wb") as file:
        write_ply(file, points)


def write_sample(
    folder: Path,
    settings: Settings,
    seed: int,
    index: int,
    outputs: Sequence[str],
    given: GivenMotor | None = None,
    render: Render | None = None,
    existing: Path | None = None,
) -> None:
    """Write into the new folder `folder`; images need `render`.

    Clouds take their colours from the image: the new one, or else that in the folder `existing`.
    """
    number, view = divmod(index, settings.camera.views)
    given = given or GivenMotor(sample_spec(seed, number, settings))
    scene, sensor_name, sensor = staged(given, settings, seed, index)
    record: dict[str, Any] = {
        "id": sample_id(index),
        "motor": number,
        "view": view,
        "spec": given.spec.to_dict(),
        "attributes": asdict(attributes_of(given.spec, scene.rotation_deg)),
        "sensor": sensor_name,
        "height": sensor.shape[0],
        "width": sensor.shape[1],
        "K": sensor.camera_matrix,
        "world_from_camera": scene.world_from_camera.tolist(),
        "world_from_motor": scene.world_from_motor.tolist(),
        "boxes": boxes_of(scene),
        "lamps": [asdict(lamp) for lamp in scene.lamps],
    }
    folder.mkdir()
    if "meshes" in outputs:
        (folder / "mesh").mkdir()
        for name, data in mesh_files(scene.motor, ExportOptions()).items():
            (folder / "mesh" / name).write_bytes(data)
    if "images" in outputs:
        assert render
        shot, existing = shot_of(scene, sensor, settings.image, seed, index, number), folder
        record["image"] = write_images(folder, shot, render, stream("film", seed, index))
    if "scenes" in outputs or "crops" in outputs:
        cloud = scan(scene.surfaces(), sensor, scene.world_from_camera, seed, index)
        if existing and (existing / RGB).exists():
            cloud = cloud.coloured(resized(read_image(existing / RGB), sensor))
        record["noise_sigma_m"] = cloud.sigma_m
        if "scenes" in outputs:
            _write_cloud(folder / OUTPUTS["scenes"], cloud.points(), sensor)
        if "crops" in outputs:
            points, box = crop(cloud, scene, stream("crop", seed, index))
            record["crop_box"] = {"low": box.low.tolist(), "high": box.high.tolist()}
            _write_cloud(folder / OUTPUTS["crops"], points, sensor)
    record["files"] = {
        path.relative_to(folder).as_posix(): {"bytes": path.stat().st_size, "sha256": sha256(path)}
        for path in folder.rglob("*")
        if path.is_file()
    }
    (folder / RECORD).write_bytes(record_bytes(record))


def record_bytes(record: dict[str, Any]) -> bytes:
    """In sorted order, so that it does not show in which order the outputs were added."""
    record = record | {"files": dict(sorted(record["files"].items()))}
    return json_bytes(dict(sorted(record.items())))
