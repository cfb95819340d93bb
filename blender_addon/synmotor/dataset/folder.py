"""A data set's folder: whose it is, and the files that describe all of it."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import partial
from itertools import tee
from pathlib import Path
from typing import Any

from .. import __version__
from ..errors import SynMotorError
from ..motor import CLASSES, GEOMETRY_VERSION, INSTANCES, Attributes
from .annotations import SPLITS, coco_text
from .claims import Claim, Shard, claimed, manifest_in, refuse_differences
from .files import json_bytes
from .images import RGB
from .sample import GivenMotor
from .sample_folder import read_record, sample_folder
from .settings import Settings
from .tables import HEADERS, listed, write_tables

FORMAT = "synmotor"
FORMAT_VERSION = 1
MANIFEST = "dataset.json"


def _digest(motors: Sequence[GivenMotor]) -> str:
    return hashlib.sha256(json_bytes([asdict(motor) for motor in motors])).hexdigest()


def write_listings(data_set: Path, count: int, views: int, folder: Path) -> list[str]:
    """Into `folder`: the tables, and COCO's files if there are images. Returns their names."""
    pictured: dict[str, list[int]] = {split: [] for split in SPLITS}

    def record(index: int) -> dict[str, Any]:
        return read_record(sample_folder(data_set, index))

    def rows() -> Iterator[tuple[str, Attributes, str]]:
        records, again = tee(map(record, range(count)))
        motors = (Attributes(**each["attributes"]) for each in again)
        for index, (each, row) in enumerate(zip(records, listed(motors, views), strict=True)):
            pictured[row[-1]] += [index] * bool(each.get("image"))
            yield row

    write_tables(folder, rows())
    coco = {f"annotations/{split}.json": split for split in SPLITS if any(pictured.values())}
    for name, split in coco.items():
        (folder / name).parent.mkdir(exist_ok=True)
        with (folder / name).open("w", encoding="ascii") as file:
            file.writelines(coco_text(split, partial(map, record, pictured[split])))
    return [*HEADERS, *coco]


def finish(claim: Claim, manifest: dict[str, Any], count: int) -> None:
    """The set then lists its first `count` samples."""
    views = manifest["settings"]["camera"]["views"]
    for name in write_listings(claim.folder, count, views, claim.staging):
        claim.move_in(name)
    finished = {key: value for key, value in manifest.items() if key != "planned"}
    claim.put(MANIFEST, json_bytes(finished | {"count": count}))


class Folder:
    def __init__(
        self,
        path: Path,
        settings: Settings,
        seed: int,
        table: Sequence[GivenMotor] | None,
        with_images: bool,
    ) -> None:
        self._with_images = with_images
        self.path, self.settings, self.seed, self.table = path, settings, seed, table
        self._portable = settings.portable()

    @contextmanager
    def claimed(self, count: int, shard: Shard) -> Iterator[tuple[Claim, int]]:
        """Hold the folder for a run of `count`; also yields how many samples its tables list."""
        self._manifest_found()  # before the lock, so that a refused folder is not touched
        with claimed(self.path, shard) as claim:
            with claim.gate:
                found = self._manifest_found() or {"count": 0, "table": None}
                rows = -(-count // self.settings.camera.views)
                self._table_rows = max(rows, (found["table"] or {"rows": 0})["rows"])
                planned = {"planned": count} if count > found["count"] else {}  # for `join`
                claim.put(MANIFEST, json_bytes(self.manifest(found["count"]) | planned))
                (self.path / "samples").mkdir(exist_ok=True)
            yield claim, found["count"]

    def _manifest_found(self) -> dict[str, Any] | None:
        """Raises unless the folder is new, empty, or this same data set."""
        found = manifest_in(self.path, MANIFEST, FORMAT, "data set")
        try:
            refuse_differences(self.path, self._differences(found) if found else [])
        except KeyError as error:
            raise SynMotorError(f"{self.path / MANIFEST} is damaged: it has no {error}") from None
        return found

    def _differences(self, found: dict[str, Any]) -> list[str]:
        """The image settings count once there are images; a run without any takes them over."""
        versions = {"format_version": FORMAT_VERSION, "geometry_version": GEOMETRY_VERSION}
        pairs = [(name, found[name], ours) for name, ours in versions.items()]
        if all(theirs == ours for _, theirs, ours in pairs):
            pairs = [("seed", found["seed"], self.seed)]
            theirs = Settings.from_dict(found["settings"])
            if not any(self.path.glob(f"samples/*/{RGB}")):
                theirs = replace(theirs, image=self.settings.image)
            elif not self._with_images:
                self.settings = replace(self.settings, image=theirs.image)
                self._portable = replace(self._portable, image=theirs.image)
            pairs += theirs.differences(self._portable)
        differences = [f"{name} {a}, not {b}" for name, a, b in pairs if a != b]
        if differences:  # a table's motors depend on these too
            return differences
        table = found["table"]
        if (table is None) != (self.table is None):
            return ["motors from a table" if table else "drawn motors, not a table's"]
        if table and self.table and _digest(self.table[: table["rows"]]) != table["sha256"]:
            return [f"another table: the first {table['rows']} rows differ"]
        return []

    def manifest(self, count: int) -> dict[str, Any]:
        rows = self.table[: self._table_rows] if self.table else None
        return {
            "format": FORMAT,
            "format_version": FORMAT_VERSION,
            "generator_version": __version__,
            "geometry_version": GEOMETRY_VERSION,
            "seed": self.seed,
            "count": count,
            "classes": CLASSES,
            "instances": INSTANCES,
            "settings": self._portable.to_dict(),
            "table": rows and {"rows": len(rows), "sha256": _digest(rows)},
        }
