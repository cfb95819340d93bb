"""A data set's folder: whose it is, what it lacks, and adding to it without harm from a kill."""

import hashlib
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import filelock

from .. import __version__
from ..errors import SynMotorError
from ..motor import CLASSES, GEOMETRY_VERSION, INSTANCES, Attributes
from .files import json_bytes, read_json
from .sample import OUTPUTS, RECORD, GivenMotor, record_bytes
from .settings import Settings
from .tables import data_set_tables, sample_id

FORMAT = "synmotor"
FORMAT_VERSION = 1
MANIFEST = "dataset.json"
_STAGING = ".synmotor-partial"
_LOCK = ".synmotor-lock"
_REMAKE = "delete it and run again to have it made anew"


def _digest(motors: Sequence[GivenMotor]) -> str:
    return hashlib.sha256(json_bytes([asdict(motor) for motor in motors])).hexdigest()


def sample_folder(data_set: Path, index: int) -> Path:
    return data_set / "samples" / sample_id(index)


def read_record(data_set: Path, index: int) -> dict[str, Any]:
    path = sample_folder(data_set, index) / RECORD
    record = read_json(path, _REMAKE)
    if not {"files", "attributes"} <= record.keys():
        raise SynMotorError(f"{path} is damaged; {_REMAKE}")
    return record


class Folder:
    """Files are written under `staging` and then renamed, so each is whole or absent."""

    def __init__(
        self, path: Path, settings: Settings, seed: int, table: Sequence[GivenMotor] | None
    ) -> None:
        self.path, self.settings, self.seed, self.table = path, settings, seed, table
        self.staging, self._portable = path / _STAGING, settings.portable()

    @contextmanager
    def claimed(self, count: int) -> Iterator[int]:
        """Hold the folder for a run of `count`; yields how many samples its tables list now."""
        self._manifest_found()  # before the lock, so that a refused folder is not touched
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            with filelock.FileLock(self.path / _LOCK, blocking=False):
                found = self._manifest_found() or {"count": 0, "table": None}
                shutil.rmtree(self.staging, ignore_errors=True)
                self.staging.mkdir(exist_ok=True)
                rows = -(-count // self.settings.camera.views)
                self._table_rows = max(rows, (found["table"] or {"rows": 0})["rows"])
                self._write_manifest(found["count"])
                (self.path / "samples").mkdir(exist_ok=True)
                try:
                    yield found["count"]
                finally:
                    shutil.rmtree(self.staging, ignore_errors=True)
        except filelock.Timeout:
            raise SynMotorError(f"another run is writing to {self.path}") from None

    def _manifest_found(self) -> dict[str, Any] | None:
        """Raises unless the folder is new, empty, or this same data set."""
        path = self.path / MANIFEST
        if self.path.exists() and not self.path.is_dir():
            raise SynMotorError(f"{self.path} is a file, not a folder")
        found = read_json(path, "restore it, or choose another folder") if path.is_file() else {}
        if found.get("format") != FORMAT:
            others = sorted({entry.name for entry in self.path.glob("*")} - {_STAGING, _LOCK})
            if others:
                raise SynMotorError(
                    f"{self.path} is not a SynMotor data set and holds other files, such as "
                    f"{others[0]}; choose a new or empty folder"
                )
            return None
        try:
            differences = self._differences(found)
        except KeyError as error:
            raise SynMotorError(f"{path} is damaged: it has no {error}") from None
        if differences:
            raise SynMotorError(
                f"{self.path} was made with {'; '.join(differences)}. "
                "Use the same again, or choose another folder"
            )
        return found

    def _differences(self, found: dict[str, Any]) -> list[str]:
        versions = {"format_version": FORMAT_VERSION, "geometry_version": GEOMETRY_VERSION}
        pairs = [(name, found[name], ours) for name, ours in versions.items()]
        if all(theirs == ours for _, theirs, ours in pairs):
            pairs = [("seed", found["seed"], self.seed)]
            pairs += Settings.from_dict(found["settings"]).differences(self._portable)
        differences = [f"{name} {a}, not {b}" for name, a, b in pairs if a != b]
        if differences:  # a table's motors depend on these too
            return differences
        table = found["table"]
        if (table is None) != (self.table is None):
            return ["motors from a table" if table else "drawn motors, not a table's"]
        if table and self.table and _digest(self.table[: table["rows"]]) != table["sha256"]:
            return [f"another table: the first {table['rows']} rows differ"]
        return []

    def _write(self, name: str, data: bytes) -> None:
        target, staged = self.path / name, self.staging / name
        if not target.is_file() or target.read_bytes() != data:
            staged.write_bytes(data)
            staged.replace(target)

    def _write_manifest(self, count: int) -> None:
        rows = self.table[: self._table_rows] if self.table else None
        manifest = {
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
        self._write(MANIFEST, json_bytes(manifest))

    def _sample(self, index: int) -> Path:
        return sample_folder(self.path, index)

    def _record(self, index: int) -> dict[str, Any] | None:
        return read_record(self.path, index) if self.has_record(index) else None

    def _absent(self, index: int, files: dict[str, Any]) -> list[str]:
        """Which of these files the sample lacks. One of another size is the user's to delete."""
        absent = []
        for name, listed in files.items():
            path, size = self._sample(index) / name, listed["bytes"]
            if not path.exists():
                absent.append(name)
            elif (found := path.stat().st_size) != size:
                raise SynMotorError(
                    f"{path} is cut off or was changed ({found} bytes, not {size}); {_REMAKE}"
                )
        return absent

    def lacking(self, index: int, outputs: Sequence[str]) -> list[str]:
        """Those of `outputs` that the sample does not have in full."""
        record = self._record(index)
        if record is None:  # its files must all be listed again
            there = [o for o, name in OUTPUTS.items() if (self._sample(index) / name).exists()]
            return sorted({*outputs, *there})
        absent = {name.split("/")[0] for name in self._absent(index, record["files"])}
        return [
            output
            for output in outputs
            if OUTPUTS[output] not in record["files"] or OUTPUTS[output].split("/")[0] in absent
        ]

    def has_record(self, index: int) -> bool:
        return (self._sample(index) / RECORD).exists()

    def commit(self, index: int, staged: Path) -> None:
        """Move in what the sample lacks. Its record goes last."""
        target = self._sample(index)
        if not target.exists():
            staged.rename(target)
            return
        new, old = read_json(staged / RECORD, _REMAKE), self._record(index) or {"files": {}}
        for name in self._absent(index, new["files"]):
            (target / name).parent.mkdir(exist_ok=True)
            (staged / name).rename(target / name)
        record = old | new | {"files": old["files"] | new["files"]}
        (staged / RECORD).write_bytes(record_bytes(record))
        (staged / RECORD).replace(target / RECORD)
        shutil.rmtree(staged)

    def finish(self, count: int) -> None:
        motors = [Attributes(**read_record(self.path, i)["attributes"]) for i in range(count)]
        for name, data in data_set_tables(motors, self.settings.camera.views).items():
            self._write(name, data)
        self._write_manifest(count)
