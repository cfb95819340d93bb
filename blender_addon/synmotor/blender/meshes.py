"""Blender meshes and materials from bodies. Only data that we tagged is reused or removed."""

import zlib
from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np

from ..motor.materials import GREY, MATERIALS, Material, material_of
from ..motor.model import Body, Mesh, joined_arrays
from .compat import set_triangle_sizes, shade_smooth
from .shaders import build_shader

_MATERIAL_TAG = "synmotor_material"


def blender_material(material: Material) -> Any:
    name = material.name if material.pattern else f"{material.name} (plain)"
    usual = MATERIALS.get(material.name, GREY)
    if (material.colour, material.roughness) != (usual.colour, usual.roughness):
        name += f" {zlib.crc32(repr(material).encode()):08x}"
    for existing in bpy.data.materials:
        if existing.get(_MATERIAL_TAG) == name and existing.library is None:
            return existing
    made = bpy.data.materials.new(f"SynMotor {name}")
    made[_MATERIAL_TAG] = name
    build_shader(made, material)
    return made


def is_ours(material: Any) -> bool:
    return material is None or _MATERIAL_TAG in material


def materials_of(bodies: Sequence[Body], finish: str) -> list[Material]:
    return [material_of(body.material, finish) for body in bodies]


def new_mesh(name: str, pieces: Sequence[Mesh], materials: Sequence[Material]) -> Any:
    """`materials` has one for each piece; the slots are in the order of their first use."""
    vertices, faces = joined_arrays(pieces)
    mesh = bpy.data.meshes.new(name)
    mesh.vertices.add(len(vertices))
    mesh.vertices.foreach_set("co", vertices.astype(np.float32).ravel())
    mesh.loops.add(faces.size)
    mesh.loops.foreach_set("vertex_index", faces.ravel())
    mesh.polygons.add(len(faces))
    mesh.polygons.foreach_set("loop_start", np.arange(0, faces.size, 3, dtype=np.int32))
    set_triangle_sizes(mesh)
    used = list(dict.fromkeys(materials))
    slots = np.array([used.index(material) for material in materials], dtype=np.int32)
    mesh.polygons.foreach_set("material_index", slots.repeat([len(each.faces) for each in pieces]))
    for material in used:
        mesh.materials.append(blender_material(material))
    mesh.update(calc_edges=True)
    shade_smooth(mesh)
    return mesh


def new_object(name: str, mesh: Any) -> Any:
    obj = bpy.data.objects.new(name, mesh)
    # Without it, a flat face takes on the curve of its rounded edge and looks like a cushion.
    obj.modifiers.new("Flat Faces", "WEIGHTED_NORMAL").keep_sharp = True
    return obj


def remove_unused(meshes: Sequence[Any]) -> None:
    """Remove those of `meshes` that nothing uses, and then our materials that nothing uses."""
    bpy.data.batch_remove({mesh for mesh in meshes if mesh.users == 0})
    bpy.data.batch_remove([m for m in bpy.data.materials if m.users == 0 and _MATERIAL_TAG in m])


def plain_material(material: Any) -> Material:
    """One even look for any Blender material: its shader's own values, without textures."""
    nodes = material.node_tree.nodes if material.node_tree else ()
    shader = next((node for node in nodes if node.type == "BSDF_PRINCIPLED"), None)
    look = material.diffuse_color, material.metallic, material.roughness
    if shader:
        look = tuple(
            shader.inputs[n].default_value for n in ("Base Color", "Metallic", "Roughness")
        )
    red, green, blue, _ = look[0]
    return Material(material.name, (red, green, blue), look[1], look[2])
