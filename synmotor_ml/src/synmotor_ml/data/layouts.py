"""Find a data set's splits in a folder: of our layout, the SynMotor paper's, or labelled scans."""

import json
import re
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..schema import COLUMNS, FORMAT_VERSION, MOST_SCREWS, SPLITS, TYPES
from .motors import Motors
from .scans import scans_in
from .table import Table

_PUBLISHED_COLUMNS = (
    "BL", "sBL", "dia_1", "dia_2",
    *(f"{name}_{axis}" for name in ("gear1", "gear2") for axis in "xyz"),
    *(f"bolt{slot}_{axis}" for slot in range(1, 6) for axis in "xyz"),
    *(f"rotation_{axis}" for axis in "xyz"),
)  # fmt: skip
_PUBLISHED_CROP = re.compile(r"(?:(Training|Validation)_)?(Type[AB]\d_\d+)_cuboid\.npy")


@dataclass(frozen=True)
class _Listing:
    """`samples` maps each id to its split and its crop. The columns are in our order."""

    samples: dict[str, tuple[str, Path]]
    attributes: Table
    columns: Sequence[str]  # type, screw count and the 28
    masks: Table
    mask_columns: Sequence[str]

    def motors(self, ids: list[str]) -> Motors:
        (of_type, of_count, *columns), number = self.columns, self.attributes.number
        kinds = np.array(
            [(number(id, of_type, TYPES), number(id, of_count, MOST_SCREWS + 1)) for id in ids], int
        )
        values = (number(id, column) for id in ids for column in columns)
        masks = (self.masks.number(id, column, 2) for id in ids for column in self.mask_columns)
        return Motors(
            ids,
            [self.samples[id][1] for id in ids],
            kinds[:, 0],
            kinds[:, 1],
            np.fromiter(values, float).reshape(len(ids), -1),
            np.fromiter(masks, bool).reshape(len(ids), -1),
        )


def _sample_count(folder: Path) -> int:
    path = folder / "dataset.json"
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


def _ours(folder: Path) -> _Listing:
    ids = (f"{index:06d}" for index in range(_sample_count(folder)))
    splits, columns = Table(folder / "splits.csv", ["split"]), ("type", "cover_screws", *COLUMNS)
    samples = {id: (splits.split(id), folder / "samples" / id / "crop.ply") for id in ids}
    attributes, masks = (
        Table(folder / "attributes.csv", columns),
        Table(folder / "masks.csv", COLUMNS),
    )
    return _Listing(samples, attributes, columns, masks, COLUMNS)


def _published(folder: Path) -> _Listing:
    """Without a splits.csv, a file's name gives its split, or else its place among its type."""
    found = [*folder.glob("*_cuboid.npy"), *folder.glob("Type*/Motor_*/*_cuboid.npy")]
    crops = {parts[2]: (parts[1], p) for p in found if (parts := _PUBLISHED_CROP.fullmatch(p.name))}
    if not crops:
        problem = "has no dataset.json" if folder.exists() else "does not exist"
        raise InputError(f"{folder} {problem}; make a data set with `synmotor generate`")
    columns = ("Type", "bolt_num", *_PUBLISHED_COLUMNS)
    masked = [column.replace("rotation", "euler") for column in _PUBLISHED_COLUMNS]
    tables = {"motor_attr.csv": columns, "attr_mask.csv": masked}
    for name in tables:
        if not (folder / name).is_file():
            raise InputError(
                f"{folder / name} is missing; put the published tables beside the clouds"
            )
    attributes, masks = (Table(folder / name, of, "Nr.") for name, of in tables.items())
    listed = (
        Table(folder / "splits.csv", ["split"], "Nr.") if (folder / "splits.csv").exists() else None
    )
    samples, seen = {}, Counter[tuple[str, str | None]]()
    for id, (side, path) in sorted(crops.items()):
        seen[group := (id[:6], side)] += 1
        if listed:
            split = listed.split(id)
        elif side == "Validation" or (side is None and seen[group] % 5 == 0):
            split = "test"
        else:
            split = "val" if seen[group] % (8 if side else 10) == 4 else "train"
        samples[id] = split, path
    return _Listing(samples, attributes, columns, masks, masked)


def _recompute_gears(motors: Motors) -> bool:
    """Put right the two columns in which the published table contradicts its own screws."""
    lower, upper, lower_x, upper_x, screw_x = (
        motors.values[:, _PUBLISHED_COLUMNS.index(name)]
        for name in ("dia_1", "dia_2", "gear1_x", "gear2_x", "bolt3_x")
    )
    wrong_side = (motors.types >= 3) & (lower_x > 0) & np.isclose(screw_x, 1.1)
    wrong_gear = (
        (motors.types < 3) & (lower_x > 0) & np.isclose(upper_x, upper / 2 - 0.8, atol=0.002)
    )
    lower_x[wrong_side] *= -1
    upper_x[wrong_gear] = lower[wrong_gear] / 2 - 0.8
    return bool((wrong_side | wrong_gear).any())


def has_only_scans(folder: Path) -> bool:
    """Whether it is a user's folder of clouds, and no data set, whole or damaged."""
    marks = "dataset.json", "views.json", "attributes.csv", "motor_attr.csv", "*_cuboid.npy"
    marked = any(any(folder.glob(mark)) for mark in (*marks, "Type*/Motor_*"))
    return not marked and bool(scans_in(folder))


def _labelled_scans(folder: Path, unit: str) -> dict[str, Motors]:
    """Every fourth is for validation. As a test set, a folder counts whole."""
    paths = scans_in(folder)
    ids, unknown = [path.relative_to(folder).as_posix() for path in paths], np.full(len(paths), -1)
    values = np.zeros((len(paths), len(COLUMNS)))
    every, rows = (
        Motors(ids, paths, unknown, unknown, values, values > 0, unit),
        np.arange(len(paths)),
    )
    train, val = rows[rows % 4 != 3], rows[rows % 4 == 3]
    return {
        "train": every.take(train),
        "val": every.take(val if len(val) else train),
        "test": every,
    }


def read_splits(folder: Path, names: Sequence[str] = SPLITS, unit: str = "m") -> dict[str, Motors]:
    """None of the splits named may be empty. `unit` is that of a user's own scans."""
    if (folder / "views.json").is_file():
        raise InputError(
            f"{folder} is a set of views; it is for model=viewnet, par3dnet or pointnet"
        )
    if has_only_scans(folder):
        splits = _labelled_scans(folder, unit)
        return {name: splits[name] for name in names}
    ours = (folder / "dataset.json").is_file()
    listing, splits = _ours(folder) if ours else _published(folder), {}
    for name in names:
        ids = [id for id, (split, _) in listing.samples.items() if split == name]
        if not ids:
            raise InputError(f"{folder} has no {name} samples; generate at least 10 motors")
        splits[name] = listing.motors(ids)
    if not ours and True in [_recompute_gears(motors) for motors in splits.values()]:
        note = "gear1_x and gear2_x are recomputed: the table's disagree with its own screws"
        print(f"note: {note}", file=sys.stderr)
    return splits
