"""The attribute, mask and split tables."""

from collections import Counter
from collections.abc import Iterable, Sequence

from ..motor import COLUMNS, Attributes


def sample_id(index: int) -> str:
    return f"{index:06d}"


def _table(header: Sequence[str], rows: Iterable[Iterable[object]]) -> bytes:
    lines = [("id", *header), *((sample_id(index), *row) for index, row in enumerate(rows))]
    return "".join(",".join(map(str, line)) + "\n" for line in lines).encode()


def _decimal(value: float) -> str:
    return f"{value:.5f}".rstrip("0").rstrip(".")


def attribute_tables(motors: Sequence[Attributes]) -> dict[str, bytes]:
    values = (
        (motor.type, motor.cover_screws, *(_decimal(motor.values.get(c, 0)) for c in COLUMNS))
        for motor in motors
    )
    masks = ((int(column in motor.values) for column in COLUMNS) for motor in motors)
    return {
        "attributes.csv": _table(("type", "cover_screws", *COLUMNS), values),
        "masks.csv": _table(COLUMNS, masks),
    }


def splits_of(types: Sequence[int]) -> list[str]:
    """Of every ten motors of a type, two are for the test and one for validation.

    A sample's split depends only on the samples before it. Each type starts at another place
    among the ten, so that ten samples fill all three splits.
    """
    pattern = ("train",) * 3 + ("val", "test") + ("train",) * 4 + ("test",)
    starts: dict[int, int] = {}
    seen: Counter[int] = Counter()
    splits = []
    for index, motor_type in enumerate(types):
        splits.append(pattern[(starts.setdefault(motor_type, 2 * index) + seen[motor_type]) % 10])
        seen[motor_type] += 1
    return splits


def data_set_tables(motors: Sequence[Attributes]) -> dict[str, bytes]:
    splits = splits_of([motor.type for motor in motors])
    return attribute_tables(motors) | {"splits.csv": _table(["split"], zip(splits, strict=True))}
