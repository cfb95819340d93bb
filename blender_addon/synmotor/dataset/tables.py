"""The attribute, mask and split tables. They are written row by row: there may be a million."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import tee
from pathlib import Path

from ..motor import COLUMNS, Attributes

Row = Sequence[object]
HEADERS: dict[str, Row] = {
    "attributes.csv": ("id", "type", "cover_screws", *COLUMNS),
    "masks.csv": ("id", *COLUMNS),
    "splits.csv": ("id", "split"),
}
_SPLIT_PATTERN = ("train",) * 3 + ("val", "test") + ("train",) * 4 + ("test",)


def sample_id(index: int) -> str:
    return f"{index:06d}"


def _line(row: Row) -> bytes:
    """No cell needs quoting: all are numbers, or names of ours."""
    return (",".join(map(str, row)) + "\n").encode()


def _rows(id: str, motor: Attributes, split: str) -> tuple[Row, ...]:
    """One for each table."""
    values = (f"{motor.values.get(column, 0):.5f}".rstrip("0").rstrip(".") for column in COLUMNS)
    mask = (int(column in motor.values) for column in COLUMNS)
    return (id, motor.type, motor.cover_screws, *values), (id, *mask), (id, split)


def attribute_tables(motors: Iterable[Attributes]) -> dict[str, bytes]:
    """For motors that are no data set, and so have no splits."""
    rows = (_rows(sample_id(index), motor, "") for index, motor in enumerate(motors))
    tables = zip(HEADERS, zip(HEADERS.values(), *rows, strict=True), strict=True)
    return {name: b"".join(map(_line, table)) for name, table in tables if name != "splits.csv"}


def write_tables(
    folder: Path, samples: Iterable[tuple[str, Attributes, str]], headers: dict[str, Row] = HEADERS
) -> None:
    """From each sample's id, motor and split."""
    with ExitStack() as stack:
        files = [stack.enter_context((folder / name).open("wb")) for name in headers]
        for file, header in zip(files, headers.values(), strict=True):
            file.write(_line(header))
        for sample in samples:
            for file, row in zip(files, _rows(*sample), strict=True):
                file.write(_line(row))


def splits_of(types: Iterable[int], views: int = 1) -> Iterator[str]:
    """Of every ten motors of a type, two are for the test and one for validation.

    `types` has an entry for each view, and a motor's views share its split. That depends only on
    the motors before it. Each type starts at another place among the ten, so that ten motors fill
    all three splits.
    """
    starts: dict[int, int] = {}
    seen: Counter[int] = Counter()
    for index, motor_type in enumerate(types):
        if index % views == 0:
            place = starts.setdefault(motor_type, 2 * index // views) + seen[motor_type]
            seen[motor_type] += 1
        yield _SPLIT_PATTERN[place % 10]


def listed(motors: Iterable[Attributes], views: int) -> Iterator[tuple[str, Attributes, str]]:
    """With their ids and splits."""
    motors, again = tee(motors)
    splits = splits_of((motor.type for motor in again), views)
    for index, (motor, split) in enumerate(zip(motors, splits, strict=True)):
        yield sample_id(index), motor, split
