"""One of a data set's CSV files, as it was written or as a spreadsheet saves it again."""

import csv
import math
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from ..errors import InputError
from ..schema import SPLITS
from .clouds import REMAKE
from .text_clouds import text_of


def _plain(text: str) -> str:
    """A spreadsheet drops an id's leading zeros."""
    return text.strip(" \t\xa0'").casefold().lstrip("0")


class Table:
    """Its rows are kept as text, which takes a tenth of the memory of their cells."""

    def __init__(self, path: Path, columns: Sequence[str], key: str = "id") -> None:
        self.path = path
        if not path.is_file():
            raise InputError(f"{path} is missing; {REMAKE}")
        lines = text_of(path).splitlines(keepends=True)
        named = re.compile(rf"(?i)(^|\W){re.escape(key)}\W.*\b{columns[-1]}\b")
        start = next((n for n, line in enumerate(lines) if named.search(line)), 0)
        try:
            self._delimiter = csv.Sniffer().sniff(lines[start], ",;\t|").delimiter
        except (csv.Error, IndexError):
            raise InputError(f"{path} has no column {key}; {REMAKE}") from None
        places = {_plain(name): n for n, name in enumerate(self._cells(lines[start]))}
        for column in key, *columns:
            if _plain(column) not in places:
                raise InputError(f"{path} has no column {column}; {REMAKE}")
        self._places = {column: places[_plain(column)] for column in (key, *columns)}
        self._lines: dict[str, str] = {}
        self._last = "", [""]
        for line in lines[start + 1 :]:
            id = self._in(self._cells(line), key)
            if id and self._lines.setdefault(_plain(id), line) != line:
                raise InputError(f"{path} has two rows for sample {id}")
        if "split" not in columns and not lines[-1].endswith("\n"):  # a number may have lost digits
            raise InputError(f"{path} is cut off in its last row; {REMAKE}")

    def _cells(self, line: str) -> list[str]:
        try:
            return next(csv.reader([line], delimiter=self._delimiter, skipinitialspace=True))
        except csv.Error as error:
            raise InputError(f"{self.path} is damaged ({error}); {REMAKE}") from None

    def _in(self, cells: list[str], column: str) -> str:
        return cells[place].strip() if (place := self._places[column]) < len(cells) else ""

    def cell(self, id: str, column: str) -> str:
        if self._last[0] != id:
            if _plain(id) not in self._lines:
                raise InputError(f"{self.path} has no row for sample {id}; {REMAKE}")
            self._last = id, self._cells(self._lines[_plain(id)])
        return self._in(self._last[1], column)

    def refuse(self, id: str, column: str, expected: str) -> InputError:
        cell = self.cell(id, column)
        return InputError(f"{self.path}, sample {id}, column {column}: {cell!r} is not {expected}")

    def number(self, id: str, column: str, below: int | None = None) -> float:
        """With `below`, a whole number from 0 up to it."""
        try:
            value = float(self.cell(id, column).replace(",", "."))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise self.refuse(id, column, "a number")
        if below and value not in range(below):
            raise self.refuse(id, column, f"one of 0 to {below - 1}")
        return value

    def split(self, id: str) -> str:
        if (split := self.cell(id, "split").casefold()) not in SPLITS:
            raise self.refuse(id, "split", " or ".join(SPLITS))
        return sys.intern(split)
