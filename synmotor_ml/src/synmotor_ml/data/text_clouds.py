"""A cloud in a text file: XYZ or CSV, with any separator, decimal commas, titles and a header."""

import csv
import re
from pathlib import Path

import charset_normalizer
import numpy as np

from ..errors import InputError
from .motors import Array

_HEAD_BYTES, _SAMPLE_ROWS = 1 << 16, 20
_PLAIN = (
    "save plain numbers, without units or separators for thousands, and nan where there is none"
)
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|[-+]?nan|[-+]?inf"
_ROW = re.compile(rf"""[\s,;|"']*(?:(?:{_NUMBER})[\s,;|"']+){{2}}(?:{_NUMBER})\b""", re.IGNORECASE)
_NUMBER_STARTS = frozenset("-0123456789")  # a quick way past the other tests
_COMMENT = re.compile(r"\s*#(?!N/A|[A-Z/0]+[!?])")  # and no spreadsheet's error
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")
# A number with separators for thousands, a unit, or its sign in another place
_DRESSED_NUMBER = re.compile(r"[-+(]?\d[\d.,'\s]*[^\d\s]{0,3}")
_BLANK_BEFORE_QUOTE = re.compile(r'(?<=[,;|]) +(?=")')
_OTHER_SEPARATOR = re.compile(r"""[\d"],?[;|\s]+["\d+-]|","[-+\d]""")


def _rows_only(lines: list[str]) -> list[str]:
    return [
        line
        for line in lines
        if line[:1] in _NUMBER_STARTS or (line.strip(" \t,;|\"'") and not _COMMENT.match(line))
    ]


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


def text_of(path: Path) -> str:
    """Only its titles can have other letters than ASCII's, so any code page will do."""
    with path.open("rb") as file:
        guess = charset_normalizer.from_bytes(
            file.read(_HEAD_BYTES), cp_isolation=["utf_8", "utf_16", "utf_16_le"]
        ).best()
    text = path.read_text(guess.encoding if guess else "latin-1", "replace")
    return text.lstrip("\ufeff").replace("\N{MINUS SIGN}", "-")


def _with_plain_numbers(rows: list[str]) -> list[str]:
    sample = "\n".join(rows[:_SAMPLE_ROWS])
    if _DECIMAL_COMMA.search(sample) and "." not in sample and _OTHER_SEPARATOR.search(rows[0]):
        text, no_other = "\n".join(rows), "," not in _DECIMAL_COMMA.sub("", sample)
        rows = (text.replace(",", ".") if no_other else _DECIMAL_COMMA.sub(".", text)).split("\n")
    return _BLANK_BEFORE_QUOTE.sub("", "\n".join(rows)).split("\n") if '"' in sample else rows


def read_text_cloud(path: Path, text: str) -> tuple[list[str], Array]:
    """The columns' names, if it has a header, and the numbers."""
    lines = text.splitlines()
    # Rows may start with a name, but so does a title with numbers in it.
    starts = (
        n for find in (_ROW.match, _ROW.search) for n, line in enumerate(lines[:1000]) if find(line)
    )
    if (first := next(starts, None)) is None:
        raise InputError(f"{path} has no row with three numbers")
    rows = _with_plain_numbers(_rows_only(lines[first:]))
    sample = rows[:_SAMPLE_ROWS]
    try:
        (sniffer := csv.Sniffer()).preferred = [*";|,"]  # beside those, commas are in the numbers
        delimiter = sniffer.sniff("\n".join(sample), ",;|").delimiter
    except csv.Error:
        delimiter = None  # blanks or tabs
    width = len(_cells(rows[0], delimiter))
    headers = [_header(line, delimiter) for line in lines[:first]]
    names = next(filter(None, headers[::-1]), [])
    for place, line in enumerate(lines[:first]):
        # No row may pass for a title: the results are listed by the input's rows.
        fewest = 1 if names and not any(headers[place:]) else 2
        like_a_row = _rows_only([line]) and len(_cells(line, delimiter)) == width
        if like_a_row and len(_numbers_in(line, delimiter)) >= fewest:
            raise InputError(f"{path} has a row with something other than numbers: {line[:80]}")
    if delimiter == "," and "." not in "".join(sample) and width > max(len(names), 5):
        raise InputError(
            f"{path} seems to have commas both in its numbers and between them; "
            "save it with decimal points, or with semicolons between the columns"
        )
    used = sorted({n for row in sample for n in _numbers_in(row, delimiter)})
    if len(used) < 3:
        raise InputError(f"{path} has no three numbers in the row {rows[0][:80]}; {_PLAIN}")
    for place, cell in enumerate(_cells(rows[0], delimiter)):
        # Passing over such a column would make the next one a coordinate.
        needed = (
            names[place : place + 1] in (["x"], ["y"], ["z"])
            if names
            else sum(n < place for n in used) < 3
        )
        if needed and place not in used and _DRESSED_NUMBER.fullmatch(cell):
            raise InputError(f"{path} has {cell!r} for a number; {_PLAIN}")
    try:
        table = np.loadtxt(
            rows, comments=None, delimiter=delimiter, quotechar='"', usecols=used, ndmin=2
        )
    except ValueError as error:
        raise InputError(f"{path}: {str(error).rstrip('.')}; {_PLAIN}") from None
    return [names[n] if n < len(names) else str(n) for n in used] if names else [], table
