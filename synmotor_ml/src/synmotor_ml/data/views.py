"""The views of some objects, unpacked for quick reading in any order."""

import hashlib
import tempfile
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from ..voxels import Floats
from .sampling import spread_out
from .view_sets import ViewedObject, class_key

MOST_POINTS = 8192  # of a view; more would hardly change its grid
_STEPS = 2**15 - 1


def thinned(axes: NDArray[Any]) -> NDArray[Any]:
    """[3, points]"""
    if axes.shape[1] <= MOST_POINTS:
        return axes
    return axes.take(spread_out(axes.shape[1], MOST_POINTS, np.random.default_rng(0)), axis=1)


class Views:
    """A row for each view. The points are in a temporary file, so memory does not grow."""

    def __init__(self, objects: Sequence[ViewedObject], classes: Sequence[str]) -> None:
        self.objects, self.classes = objects, classes
        counts, places, owners = [0], [], []
        file = tempfile.TemporaryFile()  # noqa: SIM115 (it has no name, so a kill leaves nothing)
        for number, each in enumerate(tqdm(objects, "reading", unit="object", disable=None)):
            for view, axes in enumerate(map(thinned, each.read())):
                low, high = (axes.min(1), axes.max(1)) if axes.size else np.zeros((2, 3))
                centre, size = (low + high) / 2, float(np.linalg.norm(high - low)) or 1.0
                steps = np.rint((axes - centre[:, None]) * (_STEPS / size))
                file.write(steps.astype(np.int16, order="C").data)
                counts.append(axes.size)
                places.append((*centre, size / _STEPS, each.size_m or size))
                owners.append((number, view))
        file.write(b"\0\0")  # an empty file cannot be mapped
        with file:
            self._stored = np.asarray(np.memmap(file, np.int16, "r"))
        self._starts, table = np.cumsum(counts), np.array(places, np.float32)
        self.centres, self._steps_m, self.sizes = table[:, :3], table[:, 3], table[:, 4]
        self.owners, self.numbers = np.array(owners).T
        keys = {class_key(name): label for label, name in enumerate(classes)}
        self.labels = np.array([keys[class_key(each.label)] for each in objects])[self.owners]

    def __reduce__(self) -> tuple[Any, ...]:
        """A loader's process that is not forked unpacks them again, and so holds no copy."""
        return Views, (self.objects, self.classes)

    def __len__(self) -> int:
        return len(self.labels)

    def axes(self, row: int) -> Floats:
        """[3, points] in metres, from `centres[row]`."""
        steps = self._stored[self._starts[row] : self._starts[row + 1]].reshape(3, -1)
        return np.multiply(steps, self._steps_m[row], dtype=np.float32)

    def turn(self, row: int) -> NDArray[Any] | None:
        """From the sensor's frame to the object's, where that is known."""
        turns = self.objects[self.owners[row]].turns
        return None if turns is None else turns[self.numbers[row]]

    def fingerprint(self) -> str:
        names = "".join(each.name + each.identity for each in self.objects)
        return hashlib.sha256(names.encode(errors="replace")).hexdigest()
