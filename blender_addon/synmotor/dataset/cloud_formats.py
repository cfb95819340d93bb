"""A scan as a file that other tools open."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np

from ..errors import SynMotorError
from ..motor.model import CLASS_COLOURS
from ..params import MAX_SEED, Params, param
from ..sensors import COLOURED_POINT, POINT, Records, Scan
from .files import json_bytes, refuse_existing, replacing, text_rows

BLENDER_AXES = np.array([1, -1, -1])  # its cameras look along -z, with y up
_PLY_HEADER = """ply
format binary_little_endian 1.0
comment metres, in the {frame}
element vertex {count}
property float x
property float y
property float z
property uchar label
property ushort instance
{colour}end_header
"""
_PLY_COLOUR = "".join(f"property uchar {channel}\n" for channel in ("red", "green", "blue"))
_SENSOR_FRAME = "camera's frame: x right, y down, z forward"
_PCD_POINT = np.dtype([("xyz", "<f4", 3), ("bgra", "u1", 4), ("label", "<u4"), ("instance", "<u4")])
_PCD_HEADER = """VERSION 0.7
FIELDS x y z rgb label instance
SIZE 4 4 4 4 4 4
TYPE F F F F U U
COUNT 1 1 1 1 1 1
WIDTH {width}
HEIGHT {height}
VIEWPOINT 0 0 0 1 0 0 0
POINTS {count}
DATA binary
"""
_BLENSOR_ROW = b"%.6f " * 11 + b"%d %d %d %d %d\n"
_ROWS_AT_ONCE = 1 << 15


@dataclass(frozen=True, kw_only=True)
class ScanOptions(Params):
    seed: int = param("whole", 0, "Seed", "Chooses the noise", 0, MAX_SEED)
    clean: bool = param("flag", False, "Clean", "The true points, without noise or drop-outs")
    world: bool = param("flag", False, "World Frame", "In the world's frame, not the sensor's")
    organised: bool = param(
        "flag", False, "Organised", "Keep rows and columns, with NaN where there is no point"
    )
    overwrite: bool = param("flag", False, "Overwrite", "Replace files that exist")


def write_ply(file: BinaryIO, points: Records, world: bool = False) -> None:
    frame = "world's frame" if world else _SENSOR_FRAME
    colour = _PLY_COLOUR if points.dtype == COLOURED_POINT else ""
    file.write(_PLY_HEADER.format(count=len(points), frame=frame, colour=colour).encode())
    file.write(points.data)


def read_ply(path: Path) -> Records:
    """A cloud that `write_ply` wrote."""
    with path.open("rb") as file:
        header, found, _ = file.read(len(_PLY_HEADER + _PLY_COLOUR) + 100).partition(
            b"end_header\n"
        )
    size = path.stat().st_size - len(header + found)
    point = COLOURED_POINT if _PLY_COLOUR.encode() in header else POINT
    if (
        not found
        or f"element vertex {size / point.itemsize:.0f}\n".encode() not in header
        or size % point.itemsize
    ):
        raise SynMotorError(f"{path} is cut off, or is not one of SynMotor's clouds")
    return np.fromfile(path, point, offset=len(header + found))


def write_pcd(file: BinaryIO, points: Records, colours: np.ndarray, rows: int = 1) -> None:
    packed = np.zeros(len(points), _PCD_POINT)
    for axis in range(3):  # numpy is slow on rows as short as three
        packed["xyz"][:, axis] = points["xyz"][:, axis]
        packed["bgra"][:, 2 - axis] = colours[:, axis]
    packed["label"], packed["instance"] = points["label"], points["instance"]
    file.write(
        _PCD_HEADER.format(width=len(points) // rows, height=rows, count=len(points)).encode()
    )
    file.write(packed.data)


def colours_of(points: Records) -> np.ndarray:
    """The image's, or else those of the classes."""
    if points.dtype == COLOURED_POINT:
        return np.asarray(points["rgb"])
    return np.array(CLASS_COLOURS, np.uint8).take(points["label"], axis=0)


def as_array(points: Records) -> np.ndarray:
    """[N, 5]: x, y, z, label and instance."""
    return np.column_stack([points["xyz"], points["label"], points["instance"]]).astype(np.float32)


def _points(scan: Scan, options: ScanOptions) -> Records:
    return scan.points(options.clean, options.world, options.organised)


def _ply(file: BinaryIO, scan: Scan, options: ScanOptions, seconds: float) -> None:
    write_ply(file, _points(scan, options), options.world)


def _pcd(file: BinaryIO, scan: Scan, options: ScanOptions, seconds: float) -> None:
    colours = scan.colours() if options.organised else scan.colours()[scan.kept(options.clean)]
    write_pcd(
        file, _points(scan, options), colours, scan.sensor.shape[0] if options.organised else 1
    )


def _npy(file: BinaryIO, scan: Scan, options: ScanOptions, seconds: float) -> None:
    array = as_array(_points(scan, options))
    np.save(file, array.reshape(*scan.sensor.shape, -1) if options.organised else array)


def _blensor(file: BinaryIO, scan: Scan, options: ScanOptions, seconds: float) -> None:
    """Its 16 columns, in its frame: that of Blender's cameras."""
    axes = np.ones(3) if options.world else BLENDER_AXES
    true, noisy = (scan.xyz(clean, options.world) for clean in (True, False))
    colours, kept = scan.colours(), np.flatnonzero(scan.kept(options.clean) | options.organised)
    for index in np.split(kept, range(_ROWS_AT_ONCE, len(kept), _ROWS_AT_ONCE)):
        x, y, z = scan.rays[index].T
        columns = [
            seconds + scan.sensor.firing_seconds[index % scan.sensor.shape[1]],
            np.arctan2(x, z),
            np.arctan2(-y, np.hypot(x, z)),
            scan.distance[index] * np.linalg.norm(scan.rays[index], axis=1),
            np.linalg.norm(scan.measured["xyz"][index], axis=1),
            true[index] * axes,
            noisy[index] * axes,
            scan.measured["instance"][index],
            colours[index],
            index,
        ]
        file.write(text_rows(_BLENSOR_ROW, np.column_stack(columns)))


CLOUD_FORMATS: dict[str, Callable[[BinaryIO, Scan, ScanOptions, float], None]] = {
    ".ply": _ply,
    ".pcd": _pcd,
    ".npy": _npy,
    ".numpy": _blensor,
}


def _legend_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.json")


def check_target(path: Path, options: ScanOptions) -> None:
    """Raises unless a scan may be written there."""
    if path.suffix.lower() not in CLOUD_FORMATS:
        raise SynMotorError(f"{path} must end in one of {', '.join(CLOUD_FORMATS)}")
    if not options.overwrite:
        refuse_existing([path, _legend_of(path)], "choose another name, or overwrite it")


def write_scan(
    scan: Scan, path: Path | str, options: ScanOptions | None = None, seconds: float = 0
) -> int:
    """Write the cloud, and beside it its legend; returns how many points it has."""
    path, options = Path(path), options or ScanOptions()
    check_target(path, options)
    count = int(np.count_nonzero(scan.kept(options.clean)))
    if count == 0:
        raise SynMotorError(
            "the scan is empty: all in view is in shadow, or too dark, shiny or thin"
        )
    with replacing(path) as partial, partial.open("wb") as file:
        CLOUD_FORMATS[path.suffix.lower()](file, scan, options, seconds)
    legend = {
        "frame": "world" if options.world else "sensor",
        "world_from_sensor": scan.poses[0].tolist(),
        "world_from_sensor_at_end": scan.poses[-1].tolist(),
        "K": scan.sensor.camera_matrix,
        "sensor": scan.sensor.to_dict(),
        "instances": {s.instance: {"name": s.name, "label": s.label} for s in scan.surfaces},
    }
    _legend_of(path).write_bytes(json_bytes(legend))
    return count
