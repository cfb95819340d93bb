"""An output folder: whose it is, who is writing to it, and whether it has room."""

import contextlib
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import filelock

from ..errors import SynMotorError
from .files import read_json, sha256

_STAGING, _GATE = ".synmotor-partial", ".synmotor-lock"


class Shard(NamedTuple):
    """It makes the items whose place leaves the remainder `number`."""

    number: int = 0
    of: int = 1

    @classmethod
    def named(cls, text: str) -> "Shard":
        """Shard N of N is shard 0, so that an array of jobs may count from 0 or from 1."""
        found = re.fullmatch(r"\s*(\d+)\s*/\s*0*([1-9]\d*)\s*", text or "0/1")
        if not found or int(found[1]) > int(found[2]):
            raise SynMotorError(f"shard must be I/N with I from 0 to N, such as 3/8, not {text!r}")
        return cls(int(found[1]) % int(found[2]), int(found[2]))

    def places(self, count: int) -> range:
        return range(self.number, count, self.of)


WHOLE = Shard()


def manifest_in(folder: Path, name: str, format: str, kind: str) -> dict[str, Any] | None:
    """None for a new or empty folder. Raises for one that holds anything but that `format`."""
    if folder.exists() and not folder.is_dir():
        raise SynMotorError(f"{folder} is a file, not a folder")
    # Listed first: another shard may be about to write the manifest.
    entries, path = {entry.name for entry in folder.glob("*")}, folder / name
    found = read_json(path, "restore it, or choose another folder") if path.is_file() else {}
    if found.get("format") == format:
        return found
    if others := sorted(entries - {_STAGING, _GATE}):
        raise SynMotorError(
            f"{folder} is not a SynMotor {kind} and holds other files, such as {others[0]}; "
            "choose a new or empty folder"
        )
    return None


def refuse_differences(folder: Path, differences: Sequence[str]) -> None:
    if differences:
        raise SynMotorError(
            f"{folder} was made with {'; '.join(differences)}. "
            "Use the same again, or choose another folder"
        )


def refuse_too_little_disk(folder: Path, needed_bytes: float) -> None:
    nearest = next(each for each in (folder, *folder.absolute().parents) if each.exists())
    if needed_bytes > (free := shutil.disk_usage(nearest).free):
        raise SynMotorError(
            f"{folder} needs about {needed_bytes / 1e6:,.0f} MB more, and its disk has "
            f"{free / 1e6:,.0f} MB free; make room, or ask for less"
        )


@dataclass(frozen=True)
class Claim:
    """Files are written under `staging` and then renamed, so each is whole or absent."""

    folder: Path
    staging: Path
    gate: filelock.BaseFileLock  # to hold while changing the files that all shards share

    def move_in(self, name: str) -> None:
        """From the staging folder. A file that has these bytes already is not touched."""
        target, staged = self.folder / name, self.staging / name
        if not (target.is_file() and sha256(staged) == sha256(target)):
            target.parent.mkdir(exist_ok=True)
            staged.replace(target)

    def put(self, name: str, data: bytes) -> None:
        (self.staging / name).write_bytes(data)
        self.move_in(name)


def _is_held(lock: Path) -> bool:
    try:
        with filelock.FileLock(lock, blocking=False):
            return False
    except filelock.Timeout:
        return True


@contextmanager
def claimed(folder: Path, shard: Shard = WHOLE) -> Iterator[Claim]:
    """Meanwhile only the other shards of the same division can write to it."""
    folder.mkdir(parents=True, exist_ok=True)
    gate, runs = filelock.FileLock(folder / _GATE), folder.absolute() / _STAGING
    staging = runs / f"{shard.number}-of-{shard.of}"
    with gate:
        for other in runs.glob("*"):
            if not (other.is_dir() and _is_held(other / _GATE)):  # what a killed run left
                shutil.rmtree(other, ignore_errors=True)
            elif other == staging or not other.name.endswith(f"-of-{shard.of}"):
                raise SynMotorError(f"another run is writing to {folder}")
        staging.mkdir(parents=True, exist_ok=True)
        (alive := filelock.FileLock(staging / _GATE)).acquire()
    try:
        yield Claim(folder, staging, gate)
    finally:
        with gate:
            alive.release()
            shutil.rmtree(staging, ignore_errors=True)
            with contextlib.suppress(OSError):  # other shards are still at work
                runs.rmdir()
