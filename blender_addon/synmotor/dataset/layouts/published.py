"""The layout of the SynMotor paper's data set."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ...motor import Attributes
from ...motor.spec import PUBLISHED_TYPE_NAMES
from ..cloud_formats import BLENDER_AXES, colours_of
from ..stored import DataSet
from ..table_cells import PUBLISHED_COLUMNS
from ..tables import Row, write_tables

_UNIT_METRES = 0.2
_CLOUD_NAMES = {"scenes": "scene", "crops": "cuboid"}
_HEADERS: dict[str, Row] = {
    "motor_attr.csv": ("Nr.", *PUBLISHED_COLUMNS),
    "attr_mask.csv": (
        "Nr.",
        *(name.replace("rotation", "euler") for name in PUBLISHED_COLUMNS[2:]),
    ),
    "splits.csv": ("Nr.", "split"),
}


def _named(data: DataSet) -> Iterator[tuple[str, Attributes, str]]:
    seen = Counter[int]()
    for _, motor, split in data.listed():
        seen[motor.type] += 1
        yield f"{PUBLISHED_TYPE_NAMES[motor.type]}_{seen[motor.type]:04d}", motor, split


def write(data: DataSet, folder: Path, outputs: list[str], flat: bool) -> Iterator[None]:
    write_tables(folder, _named(data), _HEADERS)
    for index, (name, _, split) in enumerate(_named(data)):
        # What the paper calls its validation split is its test split.
        side = "Validation" if split == "test" else "Training"
        start = f"{side}_" if flat else name.replace("_", "/Motor_") + "/"
        for output in outputs:
            points = data.cloud(index, output)
            xyz, labels = points["xyz"] * (BLENDER_AXES / _UNIT_METRES), points["label"]
            path = folder / f"{start}{name}_{_CLOUD_NAMES[output]}.npy"
            path.parent.mkdir(parents=True, exist_ok=True)
            np.save(path, np.column_stack([xyz, colours_of(points), labels]))
        yield
