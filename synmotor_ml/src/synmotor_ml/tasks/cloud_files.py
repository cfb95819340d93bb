"""From a cloud's file to the same cloud with labels, and a picture."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from PIL import Image

from ..data.motors import Integers
from ..data.scans import READERS, Axes, read_scan
from ..errors import about
from ..picture import CLASS_COLOURS
from .base import FilePredictor
from .runs import replacing

MOTOR_HEADLINE = "type {type}, {cover_screws} cover screws"


class Labelled(Protocol):
    @property
    def labels(self) -> Integers: ...
    @property
    def summary(self) -> dict[str, Any]: ...
    def picture(self) -> Image.Image: ...


def _write_ply(path: Path, xyz: Axes, labels: Integers) -> None:
    """Every row of the input, in its order and its precision."""
    number, code = ("float", "<f4") if xyz[0].dtype == np.float32 else ("double", "<f8")
    small = "label", "red", "green", "blue"
    points = np.empty(len(xyz[0]), [*((axis, code) for axis in "xyz"), ("rest", "<u4")])
    for axis, values in zip("xyz", xyz, strict=True):
        points[axis] = values
    rest = np.column_stack([np.arange(len(CLASS_COLOURS), dtype=np.uint8), CLASS_COLOURS])
    points["rest"] = rest.view("<u4").take(labels)
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(points)}"]
    header += [f"property {number} {axis}" for axis in "xyz"]
    header += [*(f"property uchar {name}" for name in small), "end_header\n"]
    with path.open("wb") as file:
        file.write("\n".join(header).encode())
        file.write(points.data)


def write_labelled(xyz: Axes, result: Labelled, outputs: Sequence[Path]) -> dict[str, Any]:
    outputs[0].parent.mkdir(parents=True, exist_ok=True)
    with replacing(outputs[0]) as partial:
        _write_ply(partial, xyz, result.labels)
    with replacing(outputs[1]) as partial:
        result.picture().save(partial, compress_level=1)
    return result.summary


@dataclass
class CloudFiles(FilePredictor):
    label: Callable[[Axes], Labelled]
    template: str  # of the headline, with the summary's keys
    reads, writes = tuple(READERS), (".ply", ".png", ".json")

    def __call__(self, source: Path, outputs: Sequence[Path]) -> dict[str, Any]:
        xyz, _ = read_scan(source)
        with about(source):
            result = self.label(xyz)
        return write_labelled(xyz, result, outputs)

    def headline(self, summary: dict[str, Any]) -> str:
        return self.template.format_map(summary)
