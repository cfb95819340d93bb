"""Labelled points as a picture."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw
from scipy import ndimage

from .data.motors import Array, Integers
from .geometry import apply
from .schema import CLASSES

CLASS_COLOURS = np.array([
    (196, 200, 207), (46, 139, 87), (154, 208, 78), (242, 197, 0), (240, 138, 36), (192, 38, 211),
    (225, 29, 46), (91, 70, 54), (14, 116, 144), (37, 99, 235), (147, 197, 253),
], np.uint8)  # fmt: skip
# A picture's frame has x right, y away from the eye and z up.
AS_THE_CAMERA_SAW = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])
_INK, _LINE_PX = (31, 36, 48), 22
_MARGIN_CM = 3.0
_VIEW_CM, _MARKED = 20.0, 10  # a view is drawn at this size, in this class's colour


def window_round(points: ArrayLike, picture_from_cloud: Array) -> Array:
    """[low and high, x and z], in cm."""
    placed = apply(picture_from_cloud, points)[:, ::2]
    return np.asarray(
        np.percentile(placed, (0.05, 99.95), axis=0) + np.c_[[-_MARGIN_CM, _MARGIN_CM]]
    )


def draw_points(
    points: ArrayLike,
    labels: Integers,
    picture_from_cloud: Array,
    window: Array,
    height: int = 600,
    marks: Sequence[tuple[str, Array]] = (),
) -> Image.Image:
    """In the classes' colours, shaded by slope. `marks` are named points, which get a ring."""
    (left, bottom), (right, top) = window
    x, depth, z = apply(picture_from_cloud, points).T
    inside = np.flatnonzero((x >= left) & (x < right) & (z > bottom) & (z <= top))
    # No finer than the points are dense, or the surfaces would have holes.
    cell = max(
        np.sqrt((right - left) * (top - bottom) / max(len(inside), 1)), (top - bottom) / height
    )
    shape = int((top - bottom) / cell) + 1, int((right - left) / cell) + 1
    pixel = ((top - z[inside]) / cell).astype(int) * shape[1] + ((x[inside] - left) / cell).astype(
        int
    )
    depths, classes = np.full(shape, np.inf), np.zeros(shape, np.uint8)
    np.minimum.at(depths.ravel(), pixel, depth[inside])
    front = depth[inside] == depths.ravel()[pixel]
    classes.ravel()[pixel[front]] = labels[inside[front]]
    gap, nearest = ndimage.distance_transform_edt(np.isinf(depths), return_indices=True)
    depths = ndimage.gaussian_filter(np.nan_to_num(depths[tuple(nearest)], posinf=0), 0.07 / cell)
    down, across = np.gradient(depths, cell)
    light = 0.45 + 0.5 / np.sqrt(1 + down**2 + across**2) - 0.12 * np.tanh(down + across)
    pixels = CLASS_COLOURS[classes[tuple(nearest)]] * light[..., None]
    pixels[gap > 1.5] = 255
    scale = height / (shape[0] * cell)
    picture = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
    picture = picture.resize((round(shape[1] * cell * scale), height), Image.Resampling.BILINEAR)
    pen = ImageDraw.Draw(picture)
    for name, point in marks:
        x, _, z = apply(picture_from_cloud, point)
        centre, radius = np.array([x - left, top - z]) * scale, 0.6 * scale
        pen.ellipse([*(centre - radius), *(centre + radius)], outline=_INK, width=2)
        place = centre[0] + radius + 3, centre[1]
        pen.text(place, name, _INK, anchor="lm", font_size=14, stroke_width=2, stroke_fill="white")
    return picture


def draw_view(
    points: ArrayLike, marked: ArrayLike | None, height: int, in_perspective: bool = False
) -> Image.Image:
    """A cloud of any size in a camera's frame, as a square. What is not `marked` is grey."""
    cloud = np.array(points, float)
    labels = _MARKED * np.broadcast_to(True if marked is None else marked, len(cloud))
    if in_perspective:
        ahead = cloud[:, 2] > 0.3 * np.linalg.norm(cloud, axis=1)
        cloud, labels = cloud[ahead], labels[ahead]
        cloud = np.column_stack([cloud[:, :2] / cloud[:, 2:], np.log(cloud[:, 2])])
    if len(cloud) == 0:
        return Image.new("RGB", (height, height), "white")
    low, high = cloud.min(axis=0), cloud.max(axis=0)
    cloud = (cloud - (low + high) / 2) * _VIEW_CM / ((high - low)[:2].max() or 1)
    window = 0.53 * _VIEW_CM * np.array([[-1.0, -1], [1, 1]])
    return draw_points(cloud, labels, AS_THE_CAMERA_SAW, window, height)


def sheet(rows: Sequence[Sequence[tuple[str, Image.Image]]], classes: Sequence[int]) -> Image.Image:
    """Titled pictures in a grid, over a legend of these classes."""
    width, height = np.max([picture.size for row in rows for _, picture in row], axis=0).tolist()
    width, height, columns = max(width + 8, 330), height + _LINE_PX + 6, len(rows[0])
    in_a_line = width * columns // 160
    size = width * columns, height * len(rows) + _LINE_PX * -(-len(classes) // in_a_line) + 4
    page = Image.new("RGB", size, "white")
    pen = ImageDraw.Draw(page)
    for down, across in np.ndindex(len(rows), columns):
        (title, picture), x, y = rows[down][across], across * width + 4, down * height
        pen.text((x, y + 3), title, _INK, font_size=15)
        page.paste(picture, (x, y + _LINE_PX))
    for place, label in enumerate(classes):
        x, y = 4 + place % in_a_line * 160, height * len(rows) + place // in_a_line * _LINE_PX
        pen.rectangle((x, y + 2, x + 14, y + 16), tuple(CLASS_COLOURS[label].tolist()))
        pen.text((x + 20, y), CLASSES[label].replace("_", " "), _INK, font_size=15)
    return page
