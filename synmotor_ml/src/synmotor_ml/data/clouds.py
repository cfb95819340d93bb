"""A data set's clouds, mapped and not read: a sample needs few of the points."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from ..errors import InputError
from .ply import vertices_in

REMAKE = "run `synmotor generate` again to have it made anew"
# The published clouds are in units of 20 cm, in the frame of Blender's cameras.
_PUBLISHED_SCALE = (0.2, -0.2, -0.2)


@dataclass(frozen=True, eq=False)
class Cloud:
    """Indexing picks points. It gives them in metres; a camera has x right, y down, z forward."""

    columns: tuple[NDArray[Any], ...]  # x, y, z and the label
    scale: tuple[float, ...] = (1, 1, 1)
    from_camera: bool = True  # or else in any frame
    photo: Callable[[], tuple[Image.Image, NDArray[np.float64]]] | None = None  # and its camera's K

    def __len__(self) -> int:
        return len(self.columns[0])

    def __getitem__(self, rows: NDArray[np.int64]) -> "Cloud":
        return replace(self, columns=tuple(column[rows] for column in self.columns))

    @property
    def xyz(self) -> NDArray[np.float64]:
        return np.stack(self.columns[:3], dtype=np.float64).T * self.scale

    def centimetres(self, origin_cm: ArrayLike = (0, 0, 0)) -> NDArray[np.float32]:
        """[N, 3], stored axis by axis. The origin is taken off in the file's own precision."""
        result = np.empty((3, len(self)), np.float32)
        for axis, (scale, origin) in enumerate(zip(self.scale, np.asarray(origin_cm), strict=True)):
            column = self.columns[axis] - origin / (100 * scale) if origin else self.columns[axis]
            np.multiply(column, 100 * scale, out=result[axis], casting="unsafe")
        return result.T

    @property
    def centroid(self) -> NDArray[np.float64]:
        return np.multiply([axis.mean(dtype=np.float64) for axis in self.columns[:3]], self.scale)

    @property
    def labels(self) -> NDArray[np.int64]:
        return np.asarray(self.columns[3], np.int64)


@dataclass(frozen=True, eq=False, kw_only=True)
class _Records(Cloud):
    """Whole points are picked six times faster than each of their columns."""

    points: NDArray[Any]

    @classmethod
    def of(cls, points: NDArray[Any]) -> Cloud:
        return cls(tuple(points[name] for name in ("x", "y", "z", "label")), points=points)

    def __getitem__(self, rows: NDArray[np.int64]) -> Cloud:
        return replace(self.of(self.points.take(rows)), photo=self.photo)


def _map_ply(path: Path) -> Cloud:
    vertices = vertices_in(path)
    if not vertices or vertices.is_text or {*"xyz", "label"} - set(vertices.point.names or ()):
        raise InputError(f"{path} is not a labelled cloud, or is cut off; delete it and {REMAKE}")
    if (found := vertices.whole_in(path)) < vertices.length:
        raise InputError(
            f"{path} is cut off: it has {found} of its {vertices.length} points; "
            f"delete it and {REMAKE}"
        )
    return _Records.of(vertices.mapped(path))


def _map_published(path: Path) -> Cloud:
    try:
        table = np.asarray(np.load(path, mmap_mode="r"))
    except (ValueError, EOFError, TokenError):
        raise InputError(f"{path} is cut off or damaged") from None
    if table.shape[1:] != (7,):
        raise InputError(f"{path} is {table.shape}, not N x 7: x y z r g b label")
    return Cloud(tuple(table[:, column] for column in (0, 1, 2, 6)), _PUBLISHED_SCALE)


def map_cloud(path: Path) -> Cloud:
    if not path.is_file():
        raise InputError(f"{path} is missing; {REMAKE}")
    cloud = _map_published(path) if path.suffix == ".npy" else _map_ply(path)
    if len(cloud) == 0:
        raise InputError(f"{path} has no points")
    return cloud
