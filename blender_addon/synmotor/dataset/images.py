"""A sample's images. The renderer gives only the light; every label comes from the scan's rays."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..motor.model import CLASS_COLOURS, CLASSES
from ..randomness import stream
from ..scene import Scene
from ..scene.look import ImageRanges, Look, draw_look
from ..sensors import Sensor
from ..sensors.film import develop
from ..sensors.rays import Floats
from ..sensors.truth import Truth, colour_camera, truth_of
from .annotations import CATEGORIES, annotate

RGB, DEPTH, NORMALS = "rgb.png", "depth.tiff", "normals.png"
SEGMENTATION, INSTANCE_MASK, BOXES = "segmentation.png", "instances.png", "boxes.jpg"
IMAGE_FILES = (RGB, DEPTH, NORMALS, SEGMENTATION, INSTANCE_MASK, BOXES)
_DEPTH_STEP_M = 2.0**-16  # the bits below this are cleared, which makes the file small
_TIFF_PREDICTOR = {317: 2}  # each pixel is stored as its difference from the one before
_BOX_COLOURS = (
    (0, 220, 120),
    *(CLASS_COLOURS[CLASSES.index(category)] for category in CATEGORIES[1:]),
)


@dataclass(frozen=True, eq=False)
class Shot:
    """What a renderer is asked for."""

    scene: Scene
    camera: Sensor
    look: Look
    quality: str
    seed: int
    truth: Truth


Render = Callable[[Shot], Floats]  # linear light, as [rows, columns, 3]


def shot_of(
    scene: Scene, sensor: Sensor, ranges: ImageRanges, seed: int, index: int, motor: int
) -> Shot:
    camera = colour_camera(sensor, ranges.image_width)
    truth = truth_of(scene.surfaces(), camera, scene.world_from_camera)
    look, pattern = draw_look(ranges, seed, index, motor), stream("render", seed, index)
    return Shot(scene, camera, look, ranges.quality, int(pattern.integers(2**31)), truth)


def read_image(path: Path) -> NDArray[Any]:
    from PIL import Image

    with Image.open(path) as image:
        return np.asarray(image)


def read_normals(path: Path) -> Floats:
    """0 where nothing is hit."""
    stored = read_image(path)
    return np.asarray((stored / np.float32(127.5) - 1) * stored.any(axis=2, keepdims=True))


def resized(pixels: NDArray[np.uint8], sensor: Sensor) -> NDArray[np.uint8]:
    from PIL import Image

    size = sensor.width, sensor.height
    return np.asarray(Image.fromarray(pixels).resize(size, Image.Resampling.BILINEAR))


def _draw_boxes(picture: Any, annotations: list[dict[str, Any]]) -> None:
    from PIL import ImageDraw

    pen, line = ImageDraw.Draw(picture), max(picture.width // 640, 1)
    for annotation in annotations:
        (x, y, width, height), place = annotation["bbox"], annotation["category_id"] - 1
        around = x - line, y - line, x + width - 1 + line, y + height - 1 + line
        pen.rectangle(around, outline=_BOX_COLOURS[place], width=line)
    for row, (category, colour) in enumerate(zip(CATEGORIES, _BOX_COLOURS, strict=True)):
        place, name = (6 * line, (4 + 14 * row) * line), category.replace("_", " ")
        pen.text(place, name, colour, font_size=11 * line, stroke_width=line, stroke_fill=0)


def write_images(
    folder: Path, shot: Shot, render: Render, rng: np.random.Generator
) -> dict[str, Any]:
    """Returns the sample's record of them."""
    from PIL import Image

    picture, truth = Image.fromarray(develop(render(shot), shot.look, rng)), shot.truth
    picture.save(folder / RGB, compress_level=1)
    depth = np.rint(truth.depth / np.float32(_DEPTH_STEP_M)) * np.float32(_DEPTH_STEP_M)
    Image.fromarray(depth).save(
        folder / DEPTH, compression="tiff_adobe_deflate", tiffinfo=_TIFF_PREDICTOR
    )
    normals = np.rint(truth.normals * 127.5 + 127.5).astype(np.uint8)
    normals[truth.surface < 0] = 0
    masks = {NORMALS: normals, SEGMENTATION: truth.labels, INSTANCE_MASK: truth.instances}
    for name, pixels in masks.items():
        Image.fromarray(pixels).save(folder / name, compress_level=2)

    motor = [surface for surface in truth.caster.surfaces if surface.label]
    annotations = annotate(truth.instances, motor, shot.camera, shot.scene.world_from_camera)
    _draw_boxes(picture, annotations)
    picture.save(folder / BOXES, quality=85, subsampling=0)
    return {
        "width": shot.camera.width,
        "height": shot.camera.height,
        "K": shot.camera.camera_matrix,
        "look": {name: value for name, value in vars(shot.look).items() if name != "materials"},
        "annotations": annotations,
    }
