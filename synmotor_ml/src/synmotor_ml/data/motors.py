"""The tables of a data set: which motors there are, their attributes and their splits."""

import csv
import hashlib
import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..schema import COLUMNS, FORMAT_VERSION, MOST_SCREWS, SPLITS, TYPES
from .ply import REMAKE

Array = NDArray[np.float64]
Integers = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Motors:
    """Row i of each array is motor `ids[i]`; `values` and `masks` have the 28 COLUMNS."""

    folder: Path
    ids: list[str]
    types: Integers
    screw_counts: Integers
    values: Array
    masks: NDArray[np.bool_]

    def __len__(self) -> int:
        return len(self.ids)

    def crop_path(self, row: int) -> Path:
        return self.folder / "samples" / self.ids[row] / "crop.ply"

    def fingerprint(self) -> str:
        return hashlib.sha256("".join(self.ids).encode() + self.values.tobytes()).hexdigest()


class _Table:
    def __init__(self, path: Path, columns: Sequence[str]) -> None:
        self.path, self.columns = path, columns
        if not path.is_file():
            raise InputError(f"{path} is missing; {REMAKE}")
        text = path.read_text(encoding="utf-8-sig", errors="replace")
        reader = csv.DictReader(text.splitlines(), restval="")
        for column in "id", *columns:
            if column not in (reader.fieldnames or ()):
                raise InputError(f"{path} has no column {column}; {REMAKE}")
        self.rows = {row["id"]: row for row in reader}
        if not text.endswith("\n"):  # its last number may have lost digits
            raise InputError(f"{path} is cut off in its last row; {REMAKE}")

    def cell(self, id: str, column: str) -> str:
        if id not in self.rows:
            raise InputError(f"{self.path} has no row for sample {id}; {REMAKE}")
        return self.rows[id][column]

    def refuse(self, id: str, column: str, expected: str) -> InputError:
        cell = self.cell(id, column)
        return InputError(f"{self.path}, sample {id}, column {column}: {cell!r} is not {expected}")

    def number(self, id: str, column: str, below: int | None = None) -> float:
        """With `below`, a whole number from 0 up to it."""
        try:
            value = float(self.cell(id, column))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise self.refuse(id, column, "a number")
        if below and value not in range(below):
            raise self.refuse(id, column, f"one of 0 to {below - 1}")
        return value


def _sample_count(folder: Path) -> int:
    path = folder / "dataset.json"
    if not path.is_file():
        found = "has no dataset.json" if folder.exists() else "does not exist"
        raise InputError(f"{folder} {found}; make a data set with `synmotor generate`")
    try:
        manifest = json.loads(path.read_bytes())
        version, count = manifest["format_version"], int(manifest["count"])
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} is cut off or damaged") from None
    if version != FORMAT_VERSION:
        raise InputError(
            f"{folder} has format version {version}, and this synmotor-ml reads {FORMAT_VERSION}"
        )
    if count == 0:
        raise InputError(f"{folder} is not finished; run `synmotor generate` again to finish it")
    return count


def read_splits(folder: Path, names: Sequence[str] = SPLITS) -> dict[str, Motors]:
    """None of the splits named may be empty."""
    ids = [f"{index:06d}" for index in range(_sample_count(folder))]
    splits = _Table(folder / "splits.csv", ["split"])
    attributes = _Table(folder / "attributes.csv", ["type", "cover_screws", *COLUMNS])
    masks = _Table(folder / "masks.csv", COLUMNS)
    for id in ids:
        if splits.cell(id, "split") not in SPLITS:
            raise splits.refuse(id, "split", " or ".join(SPLITS))

    def read(name: str) -> Motors:
        rows = [id for id in ids if splits.cell(id, "split") == name]
        if not rows:
            raise InputError(f"{folder} has no {name} samples; generate at least 10 in all")
        return Motors(
            folder,
            rows,
            np.array([attributes.number(id, "type", TYPES) for id in rows], int),
            np.array([attributes.number(id, "cover_screws", MOST_SCREWS + 1) for id in rows], int),
            np.array([[attributes.number(id, column) for column in COLUMNS] for id in rows]),
            np.array([[masks.number(id, column, 2) for column in COLUMNS] for id in rows], bool),
        )

    return {name: read(name) for name in names}
