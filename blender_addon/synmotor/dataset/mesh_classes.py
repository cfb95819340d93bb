"""The meshes in a folder of class folders, and the split that each belongs to."""

import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ..errors import SynMotorError, describe
from .files import sha256
from .mesh_objects import MESH_SUFFIXES

_SPLIT_FOLDERS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation"), "val"),
    **dict.fromkeys(("test", "testing"), "test"),
}
# The splits of every ten objects of a class, by the folder that they lie in. Three fill all three.
_PATTERNS = {
    None: ("train", "test", "val", *["train"] * 3, "test", *["train"] * 3),
    "train": ("train", "val", *["train"] * 8),
    "val": ("val",),
    "test": ("test",),
}


@dataclass(frozen=True)
class ClassedMesh:
    name: str  # its path in the folder, with forward slashes
    label: str
    split: str
    sha256: str


def _mesh_names(folder: Path) -> list[str]:
    if not folder.is_dir():
        raise SynMotorError(f"{folder} is not a folder")
    names, walked = [], set()
    for root, folders, files in os.walk(folder, followlinks=True):
        first_visit = (real := Path(root).resolve()) not in walked  # links may run in a circle
        walked.add(real)
        folders[:] = sorted(name for name in folders if first_visit and name[0] != ".")
        names += [
            (Path(root) / name).relative_to(folder).as_posix()
            for name in files
            if first_visit and name[0] != "." and name.lower().endswith(MESH_SUFFIXES)
        ]
    return sorted(names)


def _class_and_folder(name: str) -> tuple[str | None, str | None]:
    """Of CLASS/train/..., train/CLASS/... or CLASS/..."""
    folders = PurePosixPath(name).parent.parts
    splits = (_SPLIT_FOLDERS[each.lower()] for each in folders if each.lower() in _SPLIT_FOLDERS)
    classes = (each for each in folders if each.lower() not in _SPLIT_FOLDERS)
    return next(classes, None), next(splits, None)


def classed_meshes(
    folder: Path, earlier: Mapping[str, str]
) -> tuple[list[ClassedMesh], dict[str, str]]:
    """Also returns why each of the others is left out. `earlier` has splits that must stay.

    A copy of a file, and the same name in another format, are the same object.
    """
    places = {name: _class_and_folder(name) for name in _mesh_names(folder)}
    if not any(label for label, _ in places.values()):
        raise SynMotorError(
            f"{folder} has no class folder with a mesh in it, such as chair/a.off; "
            f"known: {', '.join(MESH_SUFFIXES)}"
        )
    has_val = any(given == "val" for _, given in places.values())
    meshes, left_out, first = [], {}, dict[str, ClassedMesh]()
    seen: Counter[tuple[str, str | None]] = Counter()
    for name in sorted(places, key=lambda name: (name not in earlier, places[name][1] != "test")):
        label, given = places[name]
        if label is None:
            left_out[name] = f"{folder / name} is in no class folder"
            continue
        try:
            keys = sha256(folder / name), str(PurePosixPath(name).with_suffix(""))
        except OSError as error:
            left_out[name] = describe(error)
            continue
        pattern = ("train",) if given == "train" and has_val else _PATTERNS[given]
        split = earlier.get(name) or pattern[seen[label, given] % len(pattern)]
        twins = [first[key] for key in keys if key in first]
        if clash := [t for t in twins if t.split not in pattern or t.split != twins[0].split]:
            left_out[name] = f"{folder / name} is the same as {clash[0].name}, of another split"
            continue
        seen[label, given] += not twins
        meshes.append(ClassedMesh(name, label, twins[0].split if twins else split, keys[0]))
        first |= {key: meshes[-1] for key in keys if key not in first}
    return sorted(meshes, key=lambda mesh: mesh.name), left_out
