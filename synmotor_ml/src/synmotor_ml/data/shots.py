"""A data set's images, with their labels."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from pycocotools import mask as run_lengths
from scipy.spatial import ConvexHull

from ..errors import InputError
from ..schema import CATEGORIES, DRIVES
from .camera import pixels_of
from .clouds import REMAKE, Cloud
from .layouts import read_splits
from .motors import Array, Motors
from .photos import as_shown, open_image
from .records import read_record

KEPT_IMAGES = 2000  # of 0.5 MB each, or 1 MB as paint


def image_splits(folder: Path, names: Sequence[str]) -> dict[str, Motors]:
    if not (folder / "dataset.json").is_file():
        problem = "is not a data set" if folder.exists() else "does not exist"
        raise InputError(f"{folder} {problem}; make one with `synmotor generate --outputs images`")
    splits = read_splits(folder, names)
    require_images(*splits.values())
    return splits


def require_images(*splits: Motors) -> None:
    for crop in (path for motors in splits for path in motors.crop_paths):
        if not crop.with_name("rgb.png").is_file():
            raise InputError(
                f"{crop.parent} has no image; run the set's `synmotor generate` again with "
                "`--outputs images`"
            )


def _hull(mask: NDArray[np.uint8]) -> Array:
    """Round the corners of its pixels."""
    rows = np.flatnonzero(mask.any(axis=1))
    lines = mask[rows]
    ends = lines.argmax(axis=1), mask.shape[1] - lines[:, ::-1].argmax(axis=1)
    corners = np.concatenate([np.c_[x, rows + down] for x in ends for down in (0, 1)])
    return np.asarray(corners[ConvexHull(corners).vertices], float)


class Shot:
    """One sample. Its files are read as they are needed."""

    def __init__(self, crop: Path) -> None:
        self.folder, record = crop.parent, read_record(crop) or {}
        try:
            self.motor_type: int = record["attributes"]["type"]
            self.drive = DRIVES.index(record["spec"]["screw_drive"])
            self.annotations: list[dict[str, Any]] = record["image"]["annotations"]
            self.matrix = np.array(record["image"]["K"], float)
            centres = [box["center"] for box in record["boxes"] if box["class"] == "side_screw"]
            self.side_screws = pixels_of(np.reshape(centres, (-1, 3)), self.matrix)  # seen or not
        except (KeyError, ValueError, TypeError):
            raise InputError(f"the record of {self.folder} is damaged; {REMAKE}") from None

    def _image(self, name: str) -> Image.Image:
        try:
            return open_image(self.folder / name)
        except (InputError, FileNotFoundError):
            raise InputError(f"{self.folder / name} is missing or damaged; {REMAKE}") from None

    def photo(self) -> Image.Image:
        return as_shown(self._image("rgb.png"))

    def labels(self) -> NDArray[np.uint8]:
        return np.asarray(self._image("segmentation.png"))

    def boxes(self, kind: str) -> list[Array]:
        """Left, top, right and bottom."""
        of_kind = (a["bbox"] for a in self.annotations if CATEGORIES[a["category_id"] - 1] == kind)
        return [np.array([x, y, x + width, y + height], float) for x, y, width, height in of_kind]


def photo_beside(crop: Path) -> tuple[Image.Image, Array]:
    """And its camera's K."""
    shot = Shot(crop)
    return shot.photo(), shot.matrix


def with_photo(cloud: Cloud, crop: Path) -> Cloud:
    """It is read only by a network that needs it."""
    return replace(cloud, photo=partial(photo_beside, crop))


@dataclass(eq=False)
class PackedShot:
    """Small enough to keep, and quick to unpack: its PNG takes four times as long as this JPEG."""

    shot: Shot
    jpeg: bytes
    origin: NDArray[np.int64]  # of `labels`, which are cut to the motor's box
    labels: NDArray[np.uint8]

    @classmethod
    def of(cls, crop: Path) -> "PackedShot":
        shot, jpeg = Shot(crop), io.BytesIO()
        shot.photo().save(jpeg, "JPEG", quality=97, subsampling=0)
        labels = Image.fromarray(shot.labels())
        box = labels.getbbox() or (0, 0, 1, 1)
        return cls(shot, jpeg.getvalue(), np.array(box[:2]), np.asarray(labels.crop(box)))

    def photo(self) -> Image.Image:
        return Image.open(io.BytesIO(self.jpeg))

    @cached_property
    def hulls(self) -> list[tuple[int, Array]]:
        """Each annotation's place in CATEGORIES, and its convex hull."""
        return [
            (each["category_id"] - 1, _hull(run_lengths.decode(each["segmentation"])))
            for each in self.shot.annotations
        ]

    @property
    def motor_hull(self) -> Array | None:
        return next((hull for category, hull in self.hulls if category == 0), None)
