"""The one Blender scene that a worker renders every sample in. It owns its whole Blender."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ..dataset.images import Shot
from ..motor.materials import Material
from ..motor.model import Mesh, Motor
from ..sensors.rays import Floats
from . import rig
from .meshes import materials_of, new_mesh, new_object, remove_unused
from .shaders import set_ageing


def _add(scene: Any, name: str, pieces: Sequence[Mesh], materials: Iterable[Material]) -> Any:
    obj = new_object(name, new_mesh(name, pieces, list(materials)))
    obj["category_id"] = 0  # the class, as BlenderProc reads it
    scene.collection.objects.link(obj)
    return obj


def motor_objects(
    scene: Any, motor: Motor, vary: Callable[[Material], Material] = lambda material: material
) -> list[Any]:
    """One a part, with its instance id as its pass index."""
    objects = []
    for name, part in motor.parts.items():
        obj = _add(
            scene, name, part.bodies, map(vary, materials_of(part.bodies, motor.spec.finish))
        )
        obj.pass_index, obj["category_id"] = part.instance, part.label
        set_ageing(obj, motor.spec)
        objects.append(obj)
    return objects


class Stage:
    """The lamps, the camera, the materials and a user's fixture stay; the rest is made anew."""

    def __init__(self, scene: Any) -> None:
        self.scene = scene
        bpy.data.batch_remove(list(bpy.data.objects))
        self._lamps: list[Any] = []
        self._passing: list[Any] = []
        self._has_own_fixture = False

    def show(self, shot: Shot) -> None:
        scene, cell, vary = self.scene, shot.scene, shot.look.material
        self._lamps = self._lamps or rig.add_rig(scene, len(cell.lamps))
        rig.aim_camera(scene, cell.world_from_camera, shot.camera)
        rig.light(scene, self._lamps, cell, shot.look.lamp_colours)
        if cell.own_fixture and not self._has_own_fixture:
            _add(scene, "own fixture", cell.own_fixture, (s.material for s in cell.own_fixture))
            self._has_own_fixture = True

        old_meshes = [obj.data for obj in self._passing]
        bpy.data.batch_remove(self._passing)
        self._passing = motor_objects(scene, cell.motor, vary)
        for obj in self._passing:
            obj.matrix_world = Matrix(cell.world_from_motor.tolist())
        if cell.fixture:
            materials = map(vary, materials_of(cell.fixture, "textured"))
            self._passing.append(_add(scene, "fixture", cell.fixture, materials))
            set_ageing(self._passing[-1], cell.motor.spec)  # for the place of its stains
        remove_unused(old_meshes)


def read_light(path: Path) -> Floats:
    """An OpenEXR file's linear colours, as [rows, columns, 3]."""
    image = bpy.data.images.load(str(path))
    pixels = np.empty((image.size[1], image.size[0], 4), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    bpy.data.images.remove(image)
    return pixels[::-1, :, :3]
