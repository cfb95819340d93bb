"""The layout of the SynMotor paper's data set."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ...motor.spec import PUBLISHED_TYPE_NAMES
from ..cloud_formats import BLENDER_AXES, colours_of
from ..stored import DataSet
from ..table_cells import PUBLISHED_COLUMNS
from ..tables import attribute_rows, csv_bytes, mask_rows

_UNIT_METRES = 0.2
_CLOUD_NAMES = {"scenes": "scene", "crops": "cuboid"}


def write(data: DataSet, folder: Path, outputs: list[str], flat: bool) -> Iterator[None]:
    motors, seen, names = data.motors(), Counter[int](), []
    splits = data.splits(motors)
    for index, motor in enumerate(motors):
        seen[motor.type] += 1
        kind, number = PUBLISHED_TYPE_NAMES[motor.type], f"{seen[motor.type]:04d}"
        names.append(f"{kind}_{number}")
        # What the paper calls its validation split is its test split.
        side = "Validation" if splits[index] == "test" else "Training"
        start = f"{side}_" if flat else f"{kind}/Motor_{number}/"
        for output in outputs:
            points = data.cloud(index, output)
            xyz, labels = points["xyz"] * (BLENDER_AXES / _UNIT_METRES), points["label"]
            path = folder / f"{start}{names[-1]}_{_CLOUD_NAMES[output]}.npy"
            path.parent.mkdir(parents=True, exist_ok=True)
            np.save(path, np.column_stack([xyz, colours_of(points), labels]))
        yield
    masked = [column.replace("rotation", "euler") for column in PUBLISHED_COLUMNS[2:]]
    tables = {
        "motor_attr.csv": (PUBLISHED_COLUMNS, attribute_rows(motors)),
        "attr_mask.csv": (masked, mask_rows(motors)),
        "splits.csv": (["split"], [[split] for split in splits]),
    }
    for name, (header, rows) in tables.items():
        (folder / name).write_bytes(csv_bytes(["Nr.", *header], names, rows))
