"""The open scene as a sensor sees it: with modifiers and instances, in metres."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from mathutils import Matrix

from ..errors import SynMotorError
from ..motor import CLASSES, INSTANCES
from ..motor.layout import Array
from ..motor.materials import GREY, Material
from ..motor.model import kind_of
from ..scene import Surface
from ..scene.transforms import apply
from .meshes import plain_material
from .motors import PART_ATTRIBUTE, part_of
from .placing import metres_per_unit

# Blender's cameras look along -z, with y up.
OPENCV_FROM_BLENDER = Matrix.Diagonal((1, -1, -1, 1))


class _Piece(NamedTuple):
    """The faces of one material and, in a joined motor, of one part."""

    vertices: Array
    faces: np.ndarray
    material: Material
    part: str | None


def _values(collection: Any, name: str, kind: type, width: int = 1) -> np.ndarray:
    values: np.ndarray = np.empty(len(collection) * width, kind)
    collection.foreach_get(name, values)
    return values.reshape(-1, width) if width > 1 else values


def _pieces(obj: Any) -> Iterator[_Piece]:
    mesh = obj.data
    mesh.calc_loop_triangles()
    vertices = _values(mesh.vertices, "co", np.float32, 3).astype(float)
    faces = _values(mesh.loop_triangles, "vertices", np.int32, 3)
    polygons = _values(mesh.loop_triangles, "polygon_index", np.int32)
    groups = _values(mesh.polygons, "material_index", np.int32) * len(INSTANCES)
    if PART_ATTRIBUTE in mesh.attributes:
        groups += _values(mesh.attributes[PART_ATTRIBUTE].data, "value", np.int32)
    groups, slots = groups[polygons], obj.material_slots
    for group in np.flatnonzero(np.bincount(groups)):
        (slot, part), own = divmod(group, len(INSTANCES)), faces[groups == group]
        used, corners = (vertices, own) if len(own) == len(faces) else _only_used(vertices, own)
        material = slots[slot].material if slot < len(slots) else None
        look = plain_material(material) if material else GREY
        yield _Piece(used, corners, look, INSTANCES[part] if part else None)


def _only_used(vertices: Array, faces: np.ndarray) -> tuple[Array, np.ndarray]:
    used, corners = np.unique(faces, return_inverse=True)
    return vertices[used], corners.reshape(-1, 3)


def scene_surfaces(context: Any, instances: dict[Any, int]) -> list[Surface]:
    """What is visible and would be rendered. `instances` keeps ids the same from frame to frame.

    A motor's parts have their classes; any other object has its Pass Index.
    """
    scale, surfaces = metres_per_unit(context.scene), []
    pieces: dict[Any, list[_Piece]] = {}
    # Curves, text and metaballs come a second time, as meshes.
    for entry in context.evaluated_depsgraph_get().object_instances:
        obj, owner = entry.object, (entry.parent or entry.object).original
        if (
            obj.type != "MESH"
            or not entry.show_self
            or owner.hide_render
            or not owner.visible_get()
        ):
            continue
        source = obj.data.as_pointer(), obj.original.as_pointer()
        if source not in pieces:
            pieces[source] = list(_pieces(obj))
        placed = np.array(entry.matrix_world)[:3] * scale
        place = (
            owner.name_full,
            obj.original.name_full,
            entry.is_instance and tuple(entry.persistent_id),
        )
        for piece in pieces[source]:
            part = piece.part or part_of(obj.original)
            label = CLASSES.index(kind_of(part)) if part else obj.original.pass_index
            instance = instances.setdefault((place, piece.part), len(instances) + 1)
            name = piece.part or obj.original.name
            vertices = apply(placed, piece.vertices)
            surfaces.append(Surface(vertices, piece.faces, label, instance, piece.material, name))
    return surfaces


def camera_pose(context: Any, camera: Any) -> Array:
    """world_from_sensor, in metres. The object's scale plays no part."""
    if camera is None:
        raise SynMotorError("the scene has no camera; the sensor stands where the camera does")
    matrix = np.array(camera.evaluated_get(context.evaluated_depsgraph_get()).matrix_world)
    down, forward = -matrix[:3, 1], -matrix[:3, 2]
    right = np.cross(down, forward)
    axes = np.column_stack([right, np.cross(forward, right), forward])
    matrix[:3, :3] = axes / np.maximum(np.linalg.norm(axes, axis=0), 1e-30)
    matrix[:3, 3] *= metres_per_unit(context.scene)
    return matrix
