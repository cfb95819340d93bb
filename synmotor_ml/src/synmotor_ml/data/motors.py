"""The motors of one split, and their attributes."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Integers = NDArray[np.int64]
_ARRAYS = ("types", "screw_counts", "values", "masks")


@dataclass(frozen=True, eq=False)
class Motors:
    """Row i of each array is motor `ids[i]`; `values` and `masks` have the 28 COLUMNS."""

    ids: list[str]
    crop_paths: list[Path]
    types: Integers
    screw_counts: Integers
    values: Array
    masks: NDArray[np.bool_]
    unit: str | None = None  # of a user's scans, which have labels and nothing else

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, rows: Integers) -> "Motors":
        ids, paths = [self.ids[row] for row in rows], [self.crop_paths[row] for row in rows]
        return Motors(ids, paths, **{n: vars(self)[n][rows] for n in _ARRAYS}, unit=self.unit)

    def __add__(self, other: "Motors") -> "Motors":
        joined = {name: np.concatenate([vars(self)[name], vars(other)[name]]) for name in _ARRAYS}
        return Motors(self.ids + other.ids, self.crop_paths + other.crop_paths, **joined)

    def fingerprint(self) -> str:
        return hashlib.sha256("".join(self.ids).encode() + self.values.tobytes()).hexdigest()
