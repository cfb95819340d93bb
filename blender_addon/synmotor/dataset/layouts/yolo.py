"""The layout of ultralytics: a text file an image, with a box or a polygon on each line."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from manifold3d import CrossSection

from ...motor.layout import Array
from ..annotations import CATEGORIES, SPLITS, Mask, decode
from ..images import RGB
from ..stored import DataSet


def polygon_of(mask: Mask) -> Array:
    """Along the pixels' borders. A line of no width leads to each other piece or hole."""
    rows, columns = np.nonzero(np.diff(mask, prepend=False, append=False))
    top, left, right = rows[::2], columns[::2], columns[1::2]
    runs = np.array([(left, top), (right, top), (right, top + 1), (left, top + 1)], float)
    rings = CrossSection(list(runs.transpose(2, 0, 1).copy())).simplify().to_polygons()
    joined, *others = sorted((np.rint(ring) for ring in rings), key=len, reverse=True)
    for ring in others:
        gaps = np.square(joined[:, None] - ring).sum(axis=2)
        here, there = np.unravel_index(gaps.argmin(), gaps.shape)
        joined = np.concatenate(
            [joined[: here + 1], ring[there:], ring[: there + 1], joined[here:]]
        )
    return np.asarray(joined)


def write(data: DataSet, folder: Path, outputs: list[str], polygons: bool) -> Iterator[None]:
    # Without a `path`, ultralytics looks beside this file, so the folder may be moved.
    lines = [*(f"{split}: images/{split}" for split in SPLITS), f"names: {json.dumps(CATEGORIES)}"]
    (folder / "data.yaml").write_bytes("\n".join([*lines, ""]).encode())
    for split in SPLITS:
        for kind in "images", "labels":
            (folder / kind / split).mkdir(parents=True)
    for index, split in enumerate(data.splits()):
        record, lines = data.record(index), []
        image = record["image"]
        for annotation in image["annotations"]:
            x, y, width, height = annotation["bbox"]
            points = np.array([(x + width / 2, y + height / 2), (width, height)])
            if polygons:
                points = polygon_of(decode(annotation["segmentation"]))
            shares = (f"{share:.6f}" for share in (points / (image["width"], image["height"])).flat)
            lines.append(f"{annotation['category_id'] - 1} {' '.join(shares)}\n")
        (folder / "labels" / split / f"{record['id']}.txt").write_bytes("".join(lines).encode())
        shutil.copyfile(data.file(index, RGB), folder / "images" / split / f"{record['id']}.png")
        yield
