"""A motor as Blender objects.

The gear container, which every motor has, is the root: it holds the spec, and the other parts are
its children. Parts are known by a tag, never by name, so a user's objects are not touched.
"""

from functools import lru_cache
from typing import Any

import bpy
import numpy as np

from ..errors import SynMotorError
from ..motor import Motor, MotorSpec, build_motor
from ..motor.exploded import exploded_offset
from ..motor.materials import AGEING
from ..motor.model import Body
from .meshes import is_ours, materials_of, new_mesh, new_object, remove_unused
from .properties import quietly, read, write
from .shaders import set_ageing

FORMAT_VERSION = 1
_ROOT = "gear_container"
_PART_TAG = "synmotor_part"
PART_ATTRIBUTE = "synmotor_part"
_SHAPE_TAG = "synmotor_shape"


def spec_of(properties: Any) -> MotorSpec:
    """Of a motor, or of an operator, which has no version."""
    if (version := getattr(properties, "format_version", FORMAT_VERSION)) > FORMAT_VERSION:
        raise SynMotorError(f"this motor has format version {version}; upgrade the add-on")
    return MotorSpec(**read(properties, MotorSpec))


def root_of(obj: Any) -> Any:
    """The root of the motor that `obj` is a part of, or None."""
    for candidate in obj, obj.parent if _PART_TAG in obj else None:
        if candidate and candidate.type == "MESH" and candidate.synmotor.is_motor:
            return candidate
    return None


def part_of(obj: Any) -> str | None:
    """The name of the motor's part that `obj` is, if it is one."""
    name: str | None = obj.get(_PART_TAG)
    return name


def _mark_parts(mesh: Any, motor: Motor) -> None:
    """The faces of a joined motor keep their parts' instance ids, so that a scan can label them."""
    ids = [np.full(len(part.faces), part.instance, np.int32) for part in motor.parts.values()]
    mesh.attributes.new(PART_ATTRIBUTE, "INT", "FACE").data.foreach_set(
        "value", np.concatenate(ids)
    )


def parts_of(root: Any) -> list[Any]:
    """The root first. Another motor that was parented to it is not among them."""
    children = (child for child in root.children if child.type == "MESH" and _PART_TAG in child)
    return [root, *(child for child in children if not child.synmotor.is_motor)]


def _shape_of(spec: MotorSpec) -> MotorSpec:
    return MotorSpec.from_dict(vars(spec) | dict.fromkeys(AGEING, 0))


_built = lru_cache(maxsize=2)(build_motor)


def motor_of(spec: MotorSpec) -> Motor:
    """The shape that was just shown is not built again."""
    return Motor(spec, _built(_shape_of(spec)).parts)


def add_motor(collection: Any, spec: MotorSpec, exploded: float = 0, joined: bool = False) -> Any:
    """Returns the root, at the origin and in metres."""
    root = new_object("motor" if joined else _ROOT, bpy.data.meshes.new(_ROOT))
    root[_PART_TAG] = _ROOT
    collection.objects.link(root)
    write(root.synmotor, MotorSpec, spec.to_dict())
    with quietly():
        root.synmotor.is_motor, root.synmotor.format_version = True, FORMAT_VERSION
        root.synmotor.exploded, root.synmotor.joined = exploded, joined
    rebuild(root, spec)
    return root


def rebuild(root: Any, spec: MotorSpec) -> None:
    """In place: each part keeps its object, with the user's transform, modifiers and materials."""
    joined = root.synmotor.joined
    key = repr((tuple(vars(_shape_of(spec)).values()), joined))
    if root.get(_SHAPE_TAG) != key:
        if any(obj.mode != "OBJECT" for obj in parts_of(root)):
            raise SynMotorError("the motor can be changed only in Object Mode")
        motor = motor_of(spec)
        bodies = {name: list(part.bodies) for name, part in motor.parts.items()}
        _set_parts(root, {_ROOT: motor.bodies} if joined else bodies, spec.finish)
        if joined:
            _mark_parts(root.data, motor)
        root[_SHAPE_TAG] = key
    for obj in parts_of(root):
        set_ageing(obj, spec)
        if obj != root:
            obj.delta_location = exploded_offset(obj[_PART_TAG], spec) * root.synmotor.exploded


def _set_parts(root: Any, bodies: dict[str, list[Body]], finish: str) -> None:
    objects = parts_of(root)
    old_meshes = [obj.data for obj in objects]
    meshes = {name: new_mesh(name, of, materials_of(of, finish)) for name, of in bodies.items()}
    for name in meshes.keys() - {obj[_PART_TAG] for obj in objects}:
        _add_part(root, name, meshes[name])
    for obj in objects:
        if mesh := meshes.get(obj[_PART_TAG]):
            for slot, material in enumerate(obj.data.materials[: len(mesh.materials)]):
                if not is_ours(material):
                    mesh.materials[slot] = material
            obj.data = mesh
        else:
            _remove_part(root, obj)
    remove_unused(old_meshes)
    for name, mesh in meshes.items():
        if name not in bpy.data.meshes:  # older Blenders would take the name from its owner
            mesh.name = name


def _add_part(root: Any, name: str, mesh: Any) -> None:
    obj = new_object(name, mesh)
    obj[_PART_TAG], obj.parent = name, root
    for collection in root.users_collection:
        collection.objects.link(obj)
    for space in local_views():
        if root.name in bpy.context.view_layer.objects and root.local_view_get(space):
            bpy.context.view_layer.update()
            obj.local_view_set(space, True)


def _remove_part(root: Any, obj: Any) -> None:
    for child in obj.children:  # what the user hung on it stays where it is
        world = child.matrix_world.copy()
        child.parent = root
        child.matrix_world = world
    bpy.data.objects.remove(obj)


def views() -> list[Any]:
    screen = bpy.context.screen
    return [area.spaces.active for area in screen.areas if area.type == "VIEW_3D"] if screen else []


def local_views() -> list[Any]:
    return [space for space in views() if space.local_view]
