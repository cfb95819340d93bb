"""What an image shows of the motor and its screws, and a data set's COCO files."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..motor.layout import Array
from ..motor.model import kind_of
from ..scene import Surface
from ..sensors import Sensor
from ..sensors.pinhole import rays_through
from ..sensors.rays import RayCaster

CATEGORIES = ("motor", "side_screw", "cover_screw")  # their ids count from 1
SPLITS = ("train", "val", "test")
_IDS_AN_IMAGE = 100
Mask = NDArray[np.bool_]


def encode(mask: Mask) -> dict[str, Any]:
    """COCO's compressed run lengths."""
    from pycocotools import mask as rle

    runs = rle.encode(np.asfortranarray(mask).view(np.uint8))
    return {"size": list(mask.shape), "counts": runs["counts"].decode()}


def decode(runs: dict[str, Any]) -> Mask:
    from pycocotools import mask as rle

    return np.asarray(rle.decode(runs), bool)


def box_of(mask: Mask, left: int = 0, top: int = 0) -> list[int]:
    """x, y, width and height, from the corner of a pixel."""
    columns, rows = (np.flatnonzero(mask.any(axis=axis)).tolist() for axis in (0, 1))
    return [left + columns[0], top + rows[0], columns[-1] + 1 - columns[0], rows[-1] + 1 - rows[0]]


def mask_of(instances: NDArray[np.uint8], instance: int | None) -> Mask:
    """Without an `instance`, the whole motor's."""
    return np.asarray(instances > 0 if instance is None else instances == instance)


def outline_alone(
    surfaces: Sequence[Surface], camera: Sensor, world_from_camera: Array
) -> tuple[Mask, int, int]:
    """Their mask if nothing hid them, up to an image's size past each border; its left and top."""
    caster, (fx, fy, cx, cy) = RayCaster.of(surfaces, world_from_camera), camera.pinhole
    x, y, z = caster.vertices.T
    z = np.maximum(z, 1e-6)
    columns, rows = (
        np.arange(max(np.floor(places.min()), -size), min(np.ceil(places.max()) + 1, 2 * size))
        for places, size in ((fx * x / z + cx, camera.width), (fy * y / z + cy, camera.height))
    )
    hit = caster.cast(rays_through(camera.pinhole, columns, rows[:, None])).surface >= 0
    return hit.reshape(len(rows), len(columns)), int(columns[0]), int(rows[0])


def annotate(
    instances: NDArray[np.uint8], motor: Sequence[Surface], camera: Sensor, world_from_camera: Array
) -> list[dict[str, Any]]:
    """The motor, then its screws. What is wholly hidden has no annotation."""
    things: list[tuple[str, int | None, Sequence[Surface]]] = [("motor", None, motor)]
    things += [(kind_of(s.name), s.instance, [s]) for s in motor if kind_of(s.name) in CATEGORIES]
    annotations, by_columns = [], np.asfortranarray(instances)
    for category, instance, surfaces in things:
        mask = mask_of(by_columns, instance)
        if area := int(np.count_nonzero(mask)):
            whole = np.count_nonzero(outline_alone(surfaces, camera, world_from_camera)[0])
            annotations.append(
                {
                    "category_id": CATEGORIES.index(category) + 1,
                    "instance": instance,
                    "bbox": box_of(mask),
                    "area": area,
                    "visible_share": round(area / max(int(whole), area), 5),
                    "segmentation": encode(mask),
                }
            )
    return annotations


def _coco_entries(record: dict[str, Any]) -> dict[str, list[dict[str, Any]]]:
    image, index, drive = record["image"], int(record["id"]), record["spec"]["screw_drive"]
    size = {"width": image["width"], "height": image["height"]}
    # No id is 0: pycocotools takes that for "unmatched".
    numbered = enumerate(image["annotations"], start=index * _IDS_AN_IMAGE + 1)
    return {
        "images": [{"id": index, "file_name": f"samples/{record['id']}/rgb.png", **size}],
        "annotations": [
            {"id": id, "image_id": index, "iscrowd": 0, **found}
            | ({"drive": drive} if found["instance"] else {})
            for id, found in numbered
        ],
    }


def coco_text(split: str, records: Callable[[], Iterable[dict[str, Any]]]) -> Iterator[str]:
    """A split's file, piece by piece. `records` gives those of its samples that have an image."""
    categories = [{"id": id, "name": name} for id, name in enumerate(CATEGORIES, start=1)]
    head = {"info": {"description": f"SynMotor, {split}"}, "licenses": [], "categories": categories}
    yield json.dumps(head).removesuffix("}")
    for key in "images", "annotations":
        yield f', "{key}": ['
        entries = (entry for record in records() for entry in _coco_entries(record)[key])
        yield from (", " * bool(place) + json.dumps(entry) for place, entry in enumerate(entries))
        yield "]"
    yield "}"
