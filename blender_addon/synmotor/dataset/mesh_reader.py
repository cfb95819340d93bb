"""Users' mesh files as labelled surfaces."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..errors import SynMotorError
from ..motor import CLASSES, INSTANCES
from ..motor.materials import MATERIALS
from ..motor.model import kind_of
from ..scene import Surface
from .mesh_objects import objects_in

# Programs add a material's name or a number to a part's.
_PART_NAME = re.compile(rf"({'|'.join(INSTANCES[1:])})(?:[._](?:{'|'.join(MATERIALS)}|\d+))*")


def _part_named(name: str) -> str | None:
    found = _PART_NAME.fullmatch(name)
    return found[1] if found else None


def read_meshes(paths: Sequence[Path | str], unit: str = "m") -> list[Surface]:
    """In metres, with z up. Each object is an instance, counted from 1.

    A motor's parts get their classes, and what is beside them 0. Without a motor, an object's
    class is the number of its file.
    """
    files = [objects_in(Path(path), unit) for path in paths]
    for path, objects in zip(paths, files, strict=True):
        if not objects:
            raise SynMotorError(f"{path} has no triangles")
    # A lone object called "cover" may be any cover.
    parts = {_part_named(surface.name) for objects in files for surface in objects} - {None}
    surfaces, instances = [], dict[tuple[int, str], int]()
    for number, objects in enumerate(files, start=1):
        for surface in objects:
            part = _part_named(surface.name) if len(parts) > 1 else None
            label = CLASSES.index(kind_of(part)) if part else 0 if len(parts) > 1 else number
            name = part or surface.name
            instance = instances.setdefault((number, name), len(instances) + 1)
            surfaces.append(replace(surface, label=label, instance=instance, name=name))
    return surfaces
