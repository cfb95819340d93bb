"""The objects of a folder to classify: a set of partial views, or a data set's motors."""

import json
import re
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..schema import SPLITS, TYPES
from .clouds import map_cloud
from .layouts import has_only_scans, read_splits
from .motors import Array

MANIFEST, VIEWS_VERSION = "views.json", 1
_REMAKE = "run `synmotor views` again"


@dataclass(frozen=True, eq=False)
class ViewedObject:
    name: str
    label: str
    identity: str  # changes with its content
    read: Callable[[], list[NDArray[Any]]]  # each view's [3, points], in its sensor's frame
    size_m: float | None = None
    turns: Array | None = None  # [views, 3, 3]: from each sensor's frame to the object's


def class_key(name: str) -> str:
    """The same for night_stand, Night Stand and nightstand."""
    return re.sub(r"[\W_]", "", name.casefold()) or name


def _read_views(path: Path, rays: NDArray[Any], views: int) -> list[NDArray[Any]]:
    try:
        with np.load(path) as stored:
            steps, step_m = stored["steps"].reshape(views, rays.shape[1]), stored["step_m"]
    except FileNotFoundError:
        raise InputError(f"{path} is missing; {_REMAKE}") from None
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error):
        raise InputError(f"{path} is cut off or damaged; delete it and {_REMAKE}") from None
    seen = [np.flatnonzero(view > 0) for view in steps]
    return [
        rays.take(pixels, axis=1) * (view.take(pixels) * np.float32(step_m))
        for view, pixels in zip(steps, seen, strict=True)
    ]


def _views(folder: Path, split: str) -> list[ViewedObject]:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if (version := manifest["format_version"]) != VIEWS_VERSION:
            raise InputError(f"{folder} has format version {version}; upgrade synmotor-ml")
        if not manifest["finished"]:
            raise InputError(f"{folder} is not finished; {_REMAKE} to finish it")
        rays = np.ascontiguousarray(np.load(folder / "rays.npy").reshape(-1, 3).T)
        turns = np.array(manifest["world_from_sensor"])[:, :3, :3]
        return [
            ViewedObject(
                each["name"],
                each["label"],
                each["sha256"] + json.dumps([manifest["options"], manifest["sensor"]]),
                partial(_read_views, folder / f"{each['name']}.npz", rays, len(turns)),
                manifest["options"]["size_m"],
                turns,
            )
            for each in manifest["objects"]
            if split in (each["split"], "all")
        ]
    except (ValueError, LookupError, TypeError, EOFError):
        raise InputError(f"{MANIFEST} or rays.npy in {folder} is cut off or damaged") from None


def _read_crop(path: Path) -> list[NDArray[Any]]:
    points = map_cloud(path).centimetres().T / 100
    if not np.isfinite(points).all():
        raise InputError(f"{path} has a point that is not finite")
    return [points]


def _motors(folder: Path, split: str) -> list[ViewedObject]:
    names = [f"type{number}" for number in range(TYPES)]
    return [
        ViewedObject(id, names[of_type], values.tobytes().hex(), partial(_read_crop, path))
        for motors in read_splits(folder, SPLITS if split == "all" else [split]).values()
        for id, of_type, values, path in zip(
            motors.ids, motors.types, motors.values, motors.crop_paths, strict=True
        )
    ]


def is_view_set(folder: Path) -> bool:
    return (folder / MANIFEST).is_file()


def objects_in(folder: Path, split: str) -> list[ViewedObject]:
    """`split` may also be "all"."""
    if not is_view_set(folder):
        if has_only_scans(folder) or any(folder.glob("*/*/*.off")):
            raise InputError(f"{folder} has no {MANIFEST}; make views with `synmotor views`")
        return _motors(folder, split)
    if not (objects := _views(folder, split)):
        raise InputError(f"{folder} has no {split} objects; a class needs three to fill each split")
    return objects
