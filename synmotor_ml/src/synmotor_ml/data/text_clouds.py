"""A cloud in a text file: XYZ or CSV, with any separator, decimal commas, titles and a header."""

import csv
import re
from pathlib import Path

import charset_normalizer
import numpy as np

from ..errors import InputError
from .motors import Array

_HEAD_BYTES, _SAMPLE_ROWS = 1 << 16, 20
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|[-+]?nan|[-+]?inf"
_ROW = re.compile(rf"""[\s,;|"']*(?:(?:{_NUMBER})[\s,;|"']+){{2}}(?:{_NUMBER})\b""", re.IGNORECASE)
_COMMENT = re.compile(r"\s*#(?!N/A|[A-Z/0]+[!?])")  # and no spreadsheet's error
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")
_BLANK_BEFORE_QUOTE = re.compile(r'(?<=[,;|]) +(?=")')
_OTHER_SEPARATOR = re.compile(r"""[\d"],?[;|\s]+["\d+-]|","[-+\d]""")


def _rows_only(lines: list[str]) -> list[str]:
    return [line for line in lines if line.strip(" \t,;|\"'") and not _COMMENT.match(line)]


def _cells(line: str, delimiter: str | None) -> list[str]:
    cells = next(csv.reader([line], delimiter=delimiter)) if delimiter else line.split()
    return [cell.strip(' \t"') for cell in cells]


def _numbers_in(line: str, delimiter: str | None) -> set[int]:
    cells = enumerate(_cells(line, delimiter))
    return {n for n, cell in cells if re.fullmatch(_NUMBER, cell.replace(",", "."), re.IGNORECASE)}


def _header(line: str, delimiter: str | None) -> list[str]:
    """Its names, without marks or units; none unless x, y and z are among them."""
    line = re.sub(r"\s*(\(.*?\)|\[.*?\])", "", line.lstrip("#/"))
    cells = _cells(line, delimiter or ("\t" if "\t" in line else None))
    names = [re.sub(r"^\W+|\W+$", "", cell).lower() for cell in cells]
    return names if {"x", "y", "z"} <= set(names) else []


def lines_of(path: Path, keep_ends: bool = False) -> list[str]:
    with path.open("rb") as file:
        guess = charset_normalizer.from_bytes(file.read(_HEAD_BYTES)).best()
    text = path.read_text(guess.encoding if guess else "latin-1", "replace")
    return text.lstrip("\ufeff").splitlines(keep_ends)


def _with_plain_numbers(rows: list[str]) -> list[str]:
    sample = "\n".join(rows[:_SAMPLE_ROWS])
    if _DECIMAL_COMMA.search(sample) and "." not in sample and _OTHER_SEPARATOR.search(rows[0]):
        rows = _DECIMAL_COMMA.sub(".", "\n".join(rows)).split("\n")
    return _BLANK_BEFORE_QUOTE.sub("", "\n".join(rows)).split("\n") if '"' in sample else rows


def read_text_cloud(path: Path) -> tuple[list[str], Array]:
    """The columns' names, if it has a header, and the numbers."""
    lines = lines_of(path)
    # Rows may start with a name, but so does a title with numbers in it.
    starts = (
        n for find in (_ROW.match, _ROW.search) for n, line in enumerate(lines[:1000]) if find(line)
    )
    if (first := next(starts, None)) is None:
        raise InputError(f"{path} has no row with three numbers")
    rows = _with_plain_numbers(_rows_only(lines[first:]))
    sample = rows[:_SAMPLE_ROWS]
    try:
        delimiter = csv.Sniffer().sniff("\n".join(sample), ",;|").delimiter
    except csv.Error:
        delimiter = None  # blanks or tabs
    width = len(_cells(rows[0], delimiter))
    for line in _rows_only(lines[:first]):
        if len(_cells(line, delimiter)) == width and len(_numbers_in(line, delimiter)) > 1:
            raise InputError(f"{path} has a row with something other than numbers: {line[:80]}")
    names = next(filter(None, (_header(line, delimiter) for line in lines[:first][::-1])), [])
    if delimiter == "," and "." not in "".join(sample) and width > max(len(names), 5):
        raise InputError(
            f"{path} seems to have commas both in its numbers and between them; "
            "save it with decimal points, or with semicolons between the columns"
        )
    used = sorted({n for row in sample for n in _numbers_in(row, delimiter)})
    table = np.loadtxt(rows, delimiter=delimiter, quotechar='"', usecols=used, ndmin=2)
    return [names[n] if n < len(names) else str(n) for n in used] if names else [], table
