"""The attribute, mask and split tables."""

from collections import Counter
from collections.abc import Iterable, Sequence

from ..motor import COLUMNS, Attributes

Rows = Sequence[Sequence[object]]


def sample_id(index: int) -> str:
    return f"{index:06d}"


def csv_bytes(header: Sequence[str], ids: Iterable[str], rows: Rows) -> bytes:
    """No cell needs quoting: all are numbers, or names of ours."""
    lines = [header, *((id, *row) for id, row in zip(ids, rows, strict=True))]
    return "".join(",".join(map(str, line)) + "\n" for line in lines).encode()


def _table(header: Sequence[str], rows: Rows) -> bytes:
    return csv_bytes(["id", *header], map(sample_id, range(len(rows))), rows)


def attribute_rows(motors: Sequence[Attributes]) -> Rows:
    def decimal(value: float) -> str:
        return f"{value:.5f}".rstrip("0").rstrip(".")

    return [
        (m.type, m.cover_screws, *(decimal(m.values.get(c, 0)) for c in COLUMNS)) for m in motors
    ]


def mask_rows(motors: Sequence[Attributes]) -> Rows:
    return [[int(column in motor.values) for column in COLUMNS] for motor in motors]


def attribute_tables(motors: Sequence[Attributes]) -> dict[str, bytes]:
    return {
        "attributes.csv": _table(("type", "cover_screws", *COLUMNS), attribute_rows(motors)),
        "masks.csv": _table(COLUMNS, mask_rows(motors)),
    }


def splits_of(types: Sequence[int], views: int = 1) -> list[str]:
    """Of every ten motors of a type, two are for the test and one for validation.

    `types` has an entry for each view, and a motor's views share its split. That depends only on
    the motors before it. Each type starts at another place among the ten, so that ten motors fill
    all three splits.
    """
    pattern = ("train",) * 3 + ("val", "test") + ("train",) * 4 + ("test",)
    starts: dict[int, int] = {}
    seen: Counter[int] = Counter()
    splits = []
    for number, motor_type in enumerate(types[::views]):
        splits += [
            pattern[(starts.setdefault(motor_type, 2 * number) + seen[motor_type]) % 10]
        ] * views
        seen[motor_type] += 1
    return splits[: len(types)]


def data_set_tables(motors: Sequence[Attributes], views: int) -> dict[str, bytes]:
    splits = splits_of([motor.type for motor in motors], views)
    return attribute_tables(motors) | {"splits.csv": _table(["split"], [[s] for s in splits])}
