"""Bake a motor's procedural materials to images, in a scene of their own."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from PIL import Image

from ..dataset.mesh_formats import Textures
from ..motor import Motor
from .meshes import materials_of, new_mesh, remove_unused
from .shaders import build_shader, emit, set_ageing

_MARGIN_PX = 3


@contextmanager
def _alone_in_a_scene(context: Any, motor: Motor) -> Iterator[Any]:
    """Yields the joined motor, with materials that may be rewired. Nothing of it is left."""
    scene, before = bpy.data.scenes.new("SynMotor Bake"), context.window.scene
    materials = materials_of(motor.bodies, motor.spec.finish)
    mesh = new_mesh("bake", motor.bodies, materials)
    obj = bpy.data.objects.new("bake", mesh)
    for slot, material in enumerate(dict.fromkeys(materials)):
        mesh.materials[slot] = bpy.data.materials.new("bake")
        build_shader(mesh.materials[slot], material)
    try:
        set_ageing(obj, motor.spec)
        scene.collection.objects.link(obj)
        scene.render.engine, scene.cycles.samples = "CYCLES", 2
        scene.cycles.use_denoising = False
        context.window.scene = scene
        context.view_layer.objects.active = obj
        obj.select_set(True)
        yield obj
    finally:
        context.window.scene = before
        bpy.data.scenes.remove(scene)
        bpy.data.batch_remove([obj, mesh, *mesh.materials])
        remove_unused([])


def _baked(obj: Any, size: int, inputs: list[str]) -> Any:
    """An RGB image of one colour input, or of up to three numbers."""
    image = bpy.data.images.new("bake", size, size, is_data=inputs != ["Base Color"])
    try:
        for material in obj.data.materials:
            emit(material, inputs, image)
        bpy.ops.object.bake(type="EMIT", margin=4 * _MARGIN_PX, margin_type="EXTEND")
        pixels = np.empty(size * size * 4, np.float32)
        image.pixels.foreach_get(pixels)
    finally:
        bpy.data.images.remove(image)
    return Image.fromarray((pixels.reshape(size, size, 4)[::-1, :, :3] * 255).round().astype("u1"))


def bake(context: Any, motor: Motor, size: int) -> Textures:
    with _alone_in_a_scene(context, motor) as obj:
        bpy.ops.object.mode_set(mode="EDIT")
        bpy.ops.mesh.select_all(action="SELECT")
        bpy.ops.uv.smart_project(island_margin=_MARGIN_PX / size)
        bpy.ops.object.mode_set(mode="OBJECT")
        uv = np.empty(len(obj.data.loops) * 2, np.float32)
        obj.data.uv_layers.active.data.foreach_get("uv", uv)
        colour = _baked(obj, size, ["Base Color"])
        roughness, metallic, _ = _baked(obj, size, ["Roughness", "Metallic"]).split()
    ends = np.cumsum([body.faces.size for body in motor.bodies])
    uvs = dict(zip(motor.bodies, np.split(uv.reshape(-1, 2).astype(float), ends[:-1]), strict=True))
    return Textures(uvs, {"colour": colour, "roughness": roughness, "metallic": metallic})
