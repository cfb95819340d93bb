"""The numbers in an attribute CSV, however a spreadsheet saved it."""

import csv
import difflib
import io
import math
import re
from dataclasses import dataclass
from pathlib import Path

from ..errors import SynMotorError
from ..motor import COLUMNS
from ..motor.spec import PUBLISHED_TYPE_NAMES
from .files import read_text

MAX_ROWS = 100_000
_HEADER_SEARCH_LINES = 50
PUBLISHED_COLUMNS = (
    ["Type", "bolt_num", "BL", "sBL", "dia_1", "dia_2"]
    + [f"{name}_{axis}" for name in ("gear1", "gear2") for axis in "xyz"]
    + [f"bolt{slot}_{axis}" for slot in range(1, 6) for axis in "xyz"]
    + [f"rotation_{axis}" for axis in "xyz"]
)
_OURS = ("type", "cover_screws", *COLUMNS)


def _key(heading: str) -> str:
    return re.sub(r"[^a-z0-9]", "", heading.lower())


_COLUMN_OF = {
    _key(heading): column
    for headings in (_OURS, PUBLISHED_COLUMNS)
    for heading, column in zip(headings, _OURS, strict=True)
}


@dataclass(frozen=True)
class Row:
    """`number` is the row as a spreadsheet counts it. Blank cells are left out of `values`."""

    number: int
    values: dict[str, float]


@dataclass(frozen=True)
class Cells:
    headings: dict[str, str]  # our column -> the file's name for it
    ignored: list[str]
    rows: list[Row]

    @property
    def published(self) -> bool:
        return _key(self.headings.get("lower_gear_x_cm", "")) == "gear1x"


def _find_header(path: Path, lines: list[str]) -> tuple[int, str]:
    """Its line, and the separator."""
    for number, line in enumerate(lines[:_HEADER_SEARCH_LINES]):
        if "type" in map(_key, re.split(r"[,;\t|]", line)):
            bare = line.strip("\r\n").replace('"', "")
            one_column = not re.search(r"[,;\t|]", bare)
            return number, "," if one_column else csv.Sniffer().sniff(bare, ",;\t|").delimiter
    raise SynMotorError(f"{path} is not an attribute table: it has no column called type")


def _number(column: str, cell: str) -> float:
    if column == "type" and _key(cell) in (names := list(map(_key, PUBLISHED_TYPE_NAMES))):
        return names.index(_key(cell))
    # No attribute reaches a thousand, so a comma in one can only be a decimal comma.
    value = float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-").replace("_", " "))
    if not math.isfinite(value):
        raise ValueError
    return value


def _columns(path: Path, header: list[str]) -> tuple[dict[str, int], list[str]]:
    places: dict[str, int] = {}
    ignored = []
    for place, heading in enumerate(header):
        column = _COLUMN_OF.get(_key(heading))
        if column in places:
            raise SynMotorError(f"{path} has the column {heading} twice")
        if column:
            places[column] = place
        elif _key(heading) not in ("", "id", "nr"):
            ignored.append(heading)
    for heading in ignored:
        # Passing over a misspelt column would quietly give random sizes instead.
        absent = {_key(column): column for column in _OURS if column not in places}
        if close := difflib.get_close_matches(_key(heading), absent, 1, 0.85):
            raise SynMotorError(f"{path}: unknown column {heading!r}; is it {absent[close[0]]}?")
    return places, ignored


def read_cells(path: Path) -> Cells:
    lines = io.StringIO(read_text(path), newline="").readlines()
    try:
        start, separator = _find_header(path, lines)
        reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True)
        header, *records = ([cell.strip() for cell in record] for record in reader)
    except csv.Error as error:
        raise SynMotorError(f"{path} cannot be read as CSV: {error}") from None
    places, ignored = _columns(path, header)
    rows: list[Row] = []
    for number, record in enumerate(records, start=start + 2):
        if not any(record) or record == header or record[0].startswith("#"):
            continue
        if len(record) <= max(places.values()) or any(record[len(header) :]):
            raise SynMotorError(
                f"{path}, row {number}: {len(record)} cells, but the header has {len(header)}"
            )
        if len(rows) == MAX_ROWS:
            raise SynMotorError(f"{path} has more than {MAX_ROWS:,} motors, the limit")
        values = {}
        for column, place in places.items():
            try:
                if record[place] or column == "type":
                    values[column] = _number(column, record[place])
            except ValueError:
                raise SynMotorError(
                    f"{path}, row {number}, column {header[place]}: "
                    f"{record[place]!r} is not a number"
                ) from None
        rows.append(Row(number, values))
    if not rows:
        raise SynMotorError(f"{path} has a header but no motors")
    return Cells({column: header[place] for column, place in places.items()}, ignored, rows)
