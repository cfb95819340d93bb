"""Rectangles of an image, turned and scaled. Pixel (0, 0) covers 0 to 1, as in COCO."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from .data.motors import Array

OUTSIDE = (114, 114, 114)  # the colour past an image's border


@dataclass(frozen=True, eq=False)
class Window:
    """`step` is the image's pixels to one of the window's; `size` is its width and height."""

    centre: Array
    step: float
    size: tuple[int, int]
    degrees: float = 0
    mirrored: bool = False

    @classmethod
    def whole(cls, photo: Image.Image, side: int) -> "Window":
        return cls(np.divide(photo.size, 2), max(photo.size) / side, (side, side))

    @cached_property
    def matrix(self) -> Array:
        """3 x 3, from the window to the image."""
        cos, sin = (self.step * f(math.radians(self.degrees)) for f in (math.cos, math.sin))
        linear = np.array([[cos, -sin], [sin, cos]]) * (-1 if self.mirrored else 1, 1)
        return np.vstack([np.c_[linear, self.centre - linear @ self.size / 2], (0, 0, 1)])

    def to_image(self, points: ArrayLike) -> Array:
        return np.asarray(np.asarray(points) @ self.matrix[:2, :2].T + self.matrix[:2, 2])

    def from_image(self, points: Array) -> Array:
        return np.asarray((points - self.matrix[:2, 2]) @ self.matrix[:2, :2] / self.step**2)

    def bounds(self, image_size: tuple[int, int], margin: float = 0) -> tuple[int, int, int, int]:
        """Left, top, right and bottom of the image's pixels that it covers."""
        corners = self.to_image(np.array([(0, 0), (0, 1), (1, 0), (1, 1)]) * self.size)
        ends = np.floor(corners.min(0) - margin), np.ceil(corners.max(0) + margin)
        left, top, right, bottom = np.clip(ends, 0, image_size).astype(int).ravel().tolist()
        return left, top, right, bottom

    def of(
        self,
        image: Image.Image,
        origin: NDArray[Any] | tuple[int, int] = (0, 0),
        outside: float | tuple[int, ...] = OUTSIDE,
    ) -> Image.Image:
        """What it shows of an image whose corner lies at `origin`."""
        matrix = self.matrix[:2].copy()
        matrix[:, 2] -= origin
        if (factor := round(self.step)) > 1:  # interpolation alone would skip pixels
            moved = Window(self.centre - origin, self.step, self.size, self.degrees)
            left, top, right, bottom = box = moved.bounds(image.size, factor)
            if left == right or top == bottom:
                return Image.new(image.mode, self.size, outside)
            image = image.reduce(factor, box)
            matrix[:, 2] -= left, top
            matrix /= factor
        return image.transform(
            self.size, Image.Transform.AFFINE, matrix.ravel().tolist(),
            Image.Resampling.BILINEAR, fillcolor=outside,
        )  # fmt: skip


def box_round(points: ArrayLike) -> Array:
    """Left, top, right and bottom."""
    return np.concatenate([np.min(points, axis=0), np.max(points, axis=0)]).astype(float)


def middle(box: Array) -> Array:
    return np.asarray((box[..., :2] + box[..., 2:]) / 2)


def extent(box: Array) -> Array:
    return np.asarray(box[..., 2:] - box[..., :2])
