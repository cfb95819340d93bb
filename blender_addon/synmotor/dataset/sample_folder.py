"""One sample's folder: what it lacks, and adding to it without harm from a kill."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..errors import SynMotorError
from .files import read_json, sha256
from .images import IMAGE_FILES
from .sample import CLOUD_OUTPUTS, OUTPUTS, RECORD, record_bytes
from .tables import sample_id

_REMAKE = "delete it and run again to have it made anew"
# In a record only while files are being replaced: their new listing, which is then right too.
REPLACING = "replacing"


def sample_folder(data_set: Path, index: int) -> Path:
    return data_set / "samples" / sample_id(index)


def read_record(sample: Path) -> dict[str, Any]:
    record = read_json(sample / RECORD, _REMAKE)
    if not {"files", "attributes"} <= record.keys():
        raise SynMotorError(f"{sample / RECORD} is damaged; {_REMAKE}")
    return record


def _output_of(name: str) -> str:
    names = dict.fromkeys(IMAGE_FILES, "images") | {file: o for o, file in OUTPUTS.items()}
    return names.get(name, "meshes")


def _is_there(path: Path, *listed: dict[str, Any] | None) -> bool:
    """A file of another size than is listed is the user's to delete."""
    sizes = [listing["bytes"] for listing in listed if listing]
    if path.exists() and (found := path.stat().st_size) not in sizes:
        raise SynMotorError(
            f"{path} is cut off or was changed ({found} bytes, not {sizes[0]}); {_REMAKE}"
        )
    return path.exists()


def lacking(sample: Path, outputs: Sequence[str]) -> list[str]:
    """What to make so that it has all of `outputs`. New images also colour its clouds."""
    there = {output for output, name in OUTPUTS.items() if (sample / name).exists()}
    if not (sample / RECORD).exists():  # its files must all be listed again
        return sorted({*outputs, *there})
    record = read_record(sample)
    files, coming = record["files"], record.get(REPLACING, {})
    absent = {_output_of(n) for n in files if not _is_there(sample / n, files[n], coming.get(n))}
    lacks = {o for o in outputs if OUTPUTS[o] not in files or o in absent}
    lacks |= {_output_of(name) for name in coming}
    if OUTPUTS["images"] in files and "images" not in there and lacks & set(CLOUD_OUTPUTS):
        lacks.add("images")
    return sorted(lacks | (there & set(CLOUD_OUTPUTS)) if "images" in lacks else lacks)


def commit(sample: Path, staged: Path) -> None:
    """Move in what the sample lacks, and what new images have outdated. Its record goes last."""
    if not sample.exists():
        staged.rename(sample)
        return

    def write_record(record: dict[str, Any]) -> None:
        (staged / RECORD).write_bytes(record_bytes(record))
        (staged / RECORD).replace(sample / RECORD)

    new = read_record(staged)
    old = read_record(sample) if (sample / RECORD).exists() else {"files": {}}
    coming, moves = old.pop(REPLACING, {}), []
    for name, listing in new["files"].items():
        ours = [each for each in (old["files"].get(name), coming.get(name)) if each]
        if any(each != listing for each in ours) and (sample / name).exists():
            if sha256(sample / name) not in (each["sha256"] for each in ours):
                raise SynMotorError(f"{sample / name} was changed; {_REMAKE}")
            moves.append(name)
        elif not _is_there(sample / name, listing):
            moves.append(name)
    if any((sample / name).exists() for name in moves):
        write_record(old | {REPLACING: new["files"]})
    for name in moves:
        (sample / name).parent.mkdir(exist_ok=True)
        (staged / name).replace(sample / name)
    write_record(old | new | {"files": old["files"] | new["files"]})
    shutil.rmtree(staged)
