"""One sample: a pure function of the settings, the seed and its index."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ..motor import MotorSpec, attributes_of, build_motor, sample_spec
from ..randomness import stream
from ..scene import stage
from ..sensors import Records, crop, scan
from .boxes import boxes_of
from .files import json_bytes
from .motor_export import ExportOptions, mesh_files
from .settings import Settings
from .tables import sample_id

RECORD = "sample.json"
# Output -> the file that shows that a sample has it
OUTPUTS = {"meshes": "mesh/motor.obj", "scenes": "scene.ply", "crops": "crop.ply"}
_PLY_HEADER = """ply
format binary_little_endian 1.0
comment metres, in the camera's frame: x right, y down, z forward
element vertex {count}
property float x
property float y
property float z
property uchar label
property ushort instance
end_header
"""


@dataclass(frozen=True)
class GivenMotor:
    """A table's motor, used instead of a drawn one. An angle of None is still drawn."""

    spec: MotorSpec
    rotation_deg: tuple[float | None, ...] = (None, None, None)


def _write_cloud(path: Path, points: Records) -> None:
    with path.open("wb") as file:
        file.write(_PLY_HEADER.format(count=len(points)).encode())
        file.write(points.data)


def write_sample(
    folder: Path,
    settings: Settings,
    seed: int,
    index: int,
    outputs: Sequence[str],
    given: GivenMotor | None = None,
) -> None:
    """Write into the new folder `folder`. No output changes what another holds."""
    given = given or GivenMotor(sample_spec(seed, index, settings))
    motor = build_motor(given.spec)
    scene = stage(motor, seed, index, settings, given.rotation_deg)
    record: dict[str, Any] = {
        "id": sample_id(index),
        "spec": motor.spec.to_dict(),
        "attributes": asdict(attributes_of(motor.spec, scene.rotation_deg)),
        "width": scene.camera.width,
        "height": scene.camera.height,
        "K": scene.camera.intrinsics.tolist(),
        "world_from_camera": scene.camera.world_from_camera.tolist(),
        "world_from_motor": scene.world_from_motor.tolist(),
        "boxes": boxes_of(scene),
        "lamps": [asdict(lamp) for lamp in scene.lamps],
    }
    folder.mkdir()
    if "meshes" in outputs:
        (folder / "mesh").mkdir()
        for name, data in mesh_files(motor, ExportOptions()).items():
            (folder / "mesh" / name).write_bytes(data)
    if "scenes" in outputs or "crops" in outputs:
        cloud = scan(scene, settings.noise, stream("noise", seed, index))
        record["noise_sigma_cm"] = cloud.sigma_cm
        if "scenes" in outputs:
            _write_cloud(folder / OUTPUTS["scenes"], cloud.points)
        if "crops" in outputs:
            points, box = crop(cloud.points, scene, stream("crop", seed, index))
            record["crop_box"] = {"low": box.low.tolist(), "high": box.high.tolist()}
            _write_cloud(folder / OUTPUTS["crops"], points)
    files = (path for path in folder.rglob("*") if path.is_file())
    record["files"] = {path.relative_to(folder).as_posix(): path.stat().st_size for path in files}
    (folder / RECORD).write_bytes(record_bytes(record))


def record_bytes(record: dict[str, Any]) -> bytes:
    """In sorted order, so that it does not show in which order the outputs were added."""
    record = record | {"files": dict(sorted(record["files"].items()))}
    return json_bytes(dict(sorted(record.items())))
