"""Users' clouds, as scanners and other programs save them."""

import warnings
from collections.abc import Callable, Container
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import InputError
from ..schema import UNITS_PER_METRE
from .clouds import Cloud
from .ply import vertices_in
from .text_clouds import read_text_cloud, text_of

MAX_POINTS, MAX_BYTES = 50_000_000, 4 << 30
_MOST_HEADER_LINES = 100
Columns = dict[str, NDArray[Any]]
Axes = tuple[NDArray[Any], ...]  # x, y and z
_LABEL_NAMES = ("label", "scalar_label", "class", "classification", "scalar_classification")


def _named(table: NDArray[Any]) -> Columns:
    return {name: table[name].ravel() for name in table.dtype.names or ()}  # each a copy


def _refuse_too_many(path: Path, count: int) -> None:
    if count > MAX_POINTS:
        raise InputError(f"{path} has {count:,} points; the limit is {MAX_POINTS:,}")


def _text_rows(file: BinaryIO, count: int) -> NDArray[Any]:
    """trimesh is five times slower, pypcd4 refuses trailing blanks, and both decimal commas."""
    filled = (line.replace(b",", b".") for line in file if not line.isspace())
    with warnings.catch_warnings(action="ignore"):  # of a file without rows
        return np.loadtxt(islice(filled, count), ndmin=2)


def _ply(path: Path) -> Columns:
    if not (vertices := vertices_in(path)):
        return _any_ply(path)
    _refuse_too_many(path, count := vertices.length)
    if vertices.is_text:
        with path.open("rb") as file:
            file.seek(vertices.start)
            table = _text_rows(file, count)
        if len(table) == count:
            return dict(zip(vertices.point.names or (), table.T, strict=True)) if count else {}
    elif vertices.whole_in(path) == count:
        return _named(vertices.mapped(path))
    raise ValueError("it has fewer points than its header says")


def _any_ply(path: Path) -> Columns:
    from trimesh.exchange.ply import load_ply

    with path.open("rb") as file:
        elements = load_ply(file, fix_texture=False, skip_materials=True)["metadata"]["_ply_raw"]
    vertices = elements["vertex"].get("data", {})
    columns = _named(vertices) if isinstance(vertices, np.ndarray) else vertices
    if any(len(column) != elements["vertex"]["length"] for column in columns.values()):
        raise ValueError("it has fewer points than its header says")
    return {name: np.ravel(column) for name, column in columns.items()}


def _pcd(path: Path) -> Columns:
    from pypcd4 import Encoding, MetaData, PointCloud

    with path.open("rb") as file:
        lines = []
        for line in islice(file, _MOST_HEADER_LINES):
            lines.append(line.decode("latin-1").strip())
            if line.startswith(b"DATA"):
                break
        header = MetaData.parse_header(lines)
        _refuse_too_many(path, header.points)
        if header.data == Encoding.ASCII and header.points:
            table = _text_rows(file, header.points + 1)  # one more would be an error
            columns = dict(zip(header.build_dtype().names or (), table.T, strict=True))
        else:
            columns = _named(PointCloud.from_path(path).pc_data)
    if any(len(column) != header.points for column in columns.values()):
        raise ValueError(f"it has not the {header.points:,} points that its header says")
    return columns


def _npy(path: Path) -> Columns:
    table = np.asarray(np.load(path, mmap_mode="r"))
    if table.dtype.names:
        return _named(table)
    if table.ndim < 2 or table.shape[-1] < 3 or (table.shape[0] == 3 and table.shape[-1] > 16):
        raise InputError(f"{path} is {table.shape}, not N x 3 or more: x, y, z and so on")
    return unnamed_columns(table.reshape(-1, table.shape[-1]))


def unnamed_columns(table: NDArray[Any]) -> Columns:
    """x y z first. A label is the fourth of four or five columns, or the last of seven."""
    label = {4: 3, 5: 3, 7: 6}.get(table.shape[1])
    return dict(zip("xyz", table.T, strict=False)) | ({"label": table[:, label]} if label else {})


def _text(path: Path) -> Columns:
    _refuse_too_many(path, (text := text_of(path)).count("\n") - 1)
    names, table = read_text_cloud(path, text)
    return dict(zip(names, table.T, strict=True)) if names else unnamed_columns(table)


READERS: dict[str, Callable[[Path], Columns]] = {
    ".ply": _ply,
    ".pcd": _pcd,
    ".npy": _npy,
    **dict.fromkeys((".xyz", ".csv", ".txt", ".asc", ".pts"), _text),
}


def scans_in(folder: Path, endings: Container[str] = READERS) -> list[Path]:
    """At any depth, without hidden files."""
    paths = (
        path for path in folder.rglob("*") if path.suffix.lower() in endings and path.is_file()
    )
    return sorted(
        p for p in paths if not any(n.startswith(".") for n in p.relative_to(folder).parts)
    )


def read_scan(path: Path) -> tuple[Axes, NDArray[Any] | None]:
    """x, y and z of every row, in the file's unit, and the labels if it has some."""
    if path.suffix.lower() not in READERS:
        raise InputError(f"{path} must end in one of {', '.join(READERS)}")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than {MAX_BYTES >> 30} GB, the limit")
    try:
        columns = {name.lower(): of for name, of in READERS[path.suffix.lower()](path).items()}
    except (InputError, OSError):
        raise
    except Exception as error:  # the libraries raise whatever a damaged file happens to cause
        cause = str(error).splitlines()[0] if str(error) else type(error).__name__
        raise InputError(f"{path} is cut off, damaged or of another format ({cause})") from None
    if not all(axis in columns and columns[axis].dtype.kind in "fiu" for axis in "xyz"):
        raise InputError(f"{path} has no points with x, y and z")
    _refuse_too_many(path, len(columns["x"]))
    labels = next((columns[name] for name in _LABEL_NAMES if name in columns), None)
    return tuple(columns[axis] for axis in "xyz"), labels


def per_metre(unit: str) -> int:
    if unit not in UNITS_PER_METRE:
        raise InputError(f"unit must be one of {', '.join(UNITS_PER_METRE)}, not {unit}")
    return UNITS_PER_METRE[unit]


def columns_of(points: ArrayLike) -> Axes:
    points = np.asarray(points)
    if points.ndim != 2 or points.shape[1] != 3:
        raise InputError(f"the points are {points.shape}, not N x 3")
    return tuple(points.T)


def measured_rows(xyz: Axes) -> NDArray[np.int64]:
    """Sensors write NaN, or (0, 0, 0), where they got nothing."""
    x, y, z = xyz
    with np.errstate(invalid="ignore", over="ignore"):
        return np.flatnonzero(np.isfinite(x + y + z) & ((x != 0) | (y != 0) | (z != 0)))


@lru_cache(maxsize=32)
def _labelled_scan(path: Path, unit: str, changed_ns: int) -> Cloud:
    xyz, labels = read_scan(path)
    if labels is None or (labels != np.rint(labels)).any():
        raise InputError(f"{path} has no column `label` with each point's class")
    if len(rows := measured_rows(xyz)) == 0:
        raise InputError(f"{path} has no points")
    # Centred, since training is in single precision.
    centred = (axis[rows] - np.median(axis[rows]) for axis in xyz)
    return Cloud((*centred, labels[rows]), (1 / UNITS_PER_METRE[unit],) * 3, from_camera=False)


def labelled_scan(path: Path, unit: str) -> Cloud:
    return _labelled_scan(path, unit, path.stat().st_mtime_ns)
