"""A camera's intrinsics, and the points that it saw, from a depth image or a cloud."""

import json
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from ..errors import InputError
from .motors import Array
from .photos import is_turned, open_image
from .scans import READERS, Axes, columns_of, read_scan

DEPTH_IMAGES = (".png", ".tif", ".tiff")
DEPTH_ENDINGS = (*DEPTH_IMAGES, *READERS)
_MATRIX_KEYS = ("K", "k", "cam_K", "intrinsic_matrix")  # ours and ROS 1's, ROS 2's, BOP's, Open3D's


def camera_matrix(intrinsics: ArrayLike) -> Array:
    """From fx, fy, cx and cy, or from the nine numbers of K by rows or by columns."""
    try:
        numbers = np.asarray(intrinsics, float).ravel()
    except (ValueError, TypeError):
        numbers = np.empty(0)
    if len(numbers) == 9 and numbers[8] == 1:
        by_rows = not numbers[6:8].any()
        numbers = numbers[[0, 4, 2, 5] if by_rows else [0, 4, 6, 7]]
    if len(numbers) != 4 or not np.isfinite(numbers).all() or numbers[:2].min() <= 0:
        raise InputError(f"intrinsics must be [fx,fy,cx,cy] in pixels, or K, not {intrinsics!s}")
    fx, fy, cx, cy = numbers
    return np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])


def read_intrinsics(path: Path) -> Array:
    try:
        stored = json.loads(path.read_bytes())
        stored = stored.get("image", stored)  # a sample's image may have another K than its scan
        return camera_matrix(next(stored[key] for key in _MATRIX_KEYS if key in stored))
    except (InputError, ValueError, AttributeError, TypeError, StopIteration):
        raise InputError(f"{path} is not JSON with a camera's matrix as `K`") from None


def _check_principal_point(matrix: Array, size: tuple[int, int]) -> None:
    if (np.abs(matrix[:2, 2] / size - 0.5) > 0.2).any():
        raise InputError(
            f"the intrinsics put the middle at {matrix[0, 2]:g}, {matrix[1, 2]:g}, but the photo "
            f"is {size[0]} x {size[1]}; give those of this size"
        )


def pixels_of(xyz: Array, matrix: Array) -> Array:
    """K has pixel centres at whole numbers, and boxes have corners there."""
    return np.asarray(xyz[:, :2] / xyz[:, 2:] * matrix.diagonal()[:2] + matrix[:2, 2] + 0.5)


def rays_through(pixels: Array, matrix: Array) -> Array:
    """With a z of 1."""
    return np.append((pixels - 0.5 - matrix[:2, 2]) / matrix.diagonal()[:2], 1)


def _points_of(depth: NDArray[Any], matrix: Array, size: tuple[int, int]) -> Axes:
    """x, y and z. `depth` is N x 3, or an image of z in the view of a photo of that `size`."""
    _check_principal_point(matrix, size)
    if depth.ndim != 2 or depth.dtype.kind not in "fiu" or depth.dtype.itemsize == 1:
        raise InputError("a depth image has one channel, of 16 or 32 bits")
    rows, columns = depth.shape
    if columns == 3:
        return columns_of(depth)
    if abs(columns * size[1] / size[0] - rows) > 1:
        raise InputError(
            f"the depth image is {columns} x {rows} and the photo {size[0]} x {size[1]}; "
            "they must show the same view"
        )
    x, y = (
        (((np.arange(count) + 0.5) * side / count - 0.5 - matrix[n, 2]) / matrix[n, n]).astype("f4")
        for n, (count, side) in enumerate(zip((columns, rows), size, strict=True))
    )
    z = np.nan_to_num(depth.astype(np.float32), posinf=0).clip(0)
    return (z * x).ravel(), (z * y[:, None]).ravel(), z.ravel()


def points_in_view(
    photo: Image.Image | NDArray[Any], depth: ArrayLike, intrinsics: ArrayLike | None
) -> tuple[Axes, Array]:
    """x, y and z, and the camera's matrix."""
    if intrinsics is None:
        raise InputError("depth needs the camera's intrinsics=[fx,fy,cx,cy]")
    if isinstance(photo, Image.Image) and is_turned(photo):
        raise InputError(
            "the photo is turned by its EXIF tag, so it is unclear which way its depth lies; "
            "save it without the tag, the same way up as the depth"
        )
    size = photo.size if isinstance(photo, Image.Image) else photo.shape[1::-1]
    matrix = camera_matrix(intrinsics)
    return _points_of(np.asarray(depth), matrix, (size[0], size[1])), matrix


def read_depth(path: Path) -> NDArray[Any]:
    """An image of z, or N x 3 points."""
    if (ending := path.suffix.lower()) in DEPTH_IMAGES:
        return np.asarray(open_image(path))
    if ending not in READERS:
        raise InputError(f"{path} must end in one of {', '.join(DEPTH_ENDINGS)}")
    if ending == ".npy" and (image := _stored_image(path)) is not None:
        return image
    return np.stack(read_scan(path)[0], dtype=np.float64).T


def _stored_image(path: Path) -> NDArray[Any] | None:
    """A cloud has a few columns, and an image many."""
    try:
        stored = np.squeeze(np.load(path, mmap_mode="r"))
    except (ValueError, EOFError, TokenError):
        return None  # the reader of clouds names the cause
    return stored if stored.ndim == 2 and min(stored.shape) > 16 else None
