"""What a data set of ours holds beside a crop: its record, and the scene that it was cut from."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..finding import Finding, recorded_finding
from .clouds import REMAKE, Cloud, map_cloud


def read_record(crop: Path) -> dict[str, Any] | None:
    path = crop.with_name("sample.json")
    if crop.name != "crop.ply" or not path.exists():
        return None
    try:
        return dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError):
        raise InputError(f"{path} is cut off or damaged; delete it and {REMAKE}") from None


@cache
def _seat_cm(manifest: Path, changed_ns: int) -> list[float]:
    return list(json.loads(manifest.read_bytes())["settings"]["fixture"]["seat_cm"])


def read_finding(crop: Path) -> Finding | None:
    if (record := read_record(crop)) is None:
        return None
    manifest = crop.parents[2] / "dataset.json"
    try:
        return recorded_finding(record, _seat_cm(manifest, manifest.stat().st_mtime_ns))
    except (LookupError, ValueError, TypeError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise InputError(f"the record of {crop} is damaged: {cause}") from None


def scene_path(crop: Path) -> Path | None:
    path = crop.with_name("scene.ply")
    return path if crop.name == "crop.ply" and path.exists() else None


def scene_of(crop: Path) -> Cloud | None:
    return map_cloud(path) if (path := scene_path(crop)) else None
