"""One of a data set's CSV files."""

import csv
import math
from collections.abc import Sequence
from pathlib import Path

from ..errors import InputError
from ..schema import SPLITS
from .clouds import REMAKE


class Table:
    def __init__(self, path: Path, columns: Sequence[str], key: str = "id") -> None:
        self.path = path
        if not path.is_file():
            raise InputError(f"{path} is missing; {REMAKE}")
        text = path.read_text(encoding="utf-8-sig", errors="replace")
        reader = csv.DictReader(text.splitlines(), restval="")
        for column in key, *columns:
            if column not in (reader.fieldnames or ()):
                raise InputError(f"{path} has no column {column}; {REMAKE}")
        self.rows = {row[key]: row for row in reader}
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

    def split(self, id: str) -> str:
        if self.cell(id, "split") not in SPLITS:
            raise self.refuse(id, "split", " or ".join(SPLITS))
        return self.cell(id, "split")
