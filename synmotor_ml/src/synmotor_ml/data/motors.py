"""The motors of one split, and their attributes."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Integers = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Motors:
    """Row i of each array is motor `ids[i]`; `values` and `masks` have the 28 COLUMNS."""

    ids: list[str]
    crop_paths: list[Path]
    types: Integers
    screw_counts: Integers
    values: Array
    masks: NDArray[np.bool_]

    def __len__(self) -> int:
        return len(self.ids)

    def fingerprint(self) -> str:
        return hashlib.sha256("".join(self.ids).encode() + self.values.tobytes()).hexdigest()
