"""Render the README's pictures of motors and of the scene into a folder."""

import math
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
from mathutils import Euler, Vector
from PIL import Image

import synmotor
from synmotor.blender.compat import node_tree
from synmotor.blender.motors import add_motor
from synmotor.blender.studio import new_scene
from synmotor.dataset import generate
from synmotor.dataset.report import picture_views
from synmotor.dataset.stored import open_data_set
from synmotor.motor import build_motor, sample_spec
from synmotor.scene import stage
from synmotor.sensors import SENSORS

SEED = 3


def render(scene: Any, path: Path) -> None:
    scene.render.engine, scene.cycles.samples, scene.cycles.max_bounces = "CYCLES", 16, 4
    scene.render.image_settings.file_format, scene.render.filepath = "JPEG", str(path)
    scene.view_settings.look = "AgX - Medium High Contrast"
    bpy.ops.render.render(write_still=True, scene=scene.name)


def studio(width: float, centre_z: float, pixels: tuple[int, int]) -> Any:
    scene = bpy.data.scenes.new("gallery")
    scene.render.resolution_x, scene.render.resolution_y = pixels
    scene.world = bpy.data.worlds.new("gallery")
    nodes = node_tree(scene.world)
    # Bright behind the motors, but dim as a light, so that metal has something dark to reflect.
    seen, level = (nodes.nodes.new(f"ShaderNode{kind}") for kind in ("LightPath", "MapRange"))
    level.inputs["To Min"].default_value, level.inputs["To Max"].default_value = 0.3, 1.6
    nodes.links.new(seen.outputs["Is Camera Ray"], level.inputs[0])
    nodes.links.new(level.outputs[0], nodes.nodes["Background"].inputs[0])
    scene.camera = camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
    camera.data.type, camera.data.ortho_scale = "ORTHO", width
    camera.rotation_euler = Euler((math.radians(80), 0, 0))
    camera.location = Vector((0, 0, centre_z)) + camera.rotation_euler.to_matrix().col[2] * 2
    scene.collection.objects.link(camera)
    for turn, strength in ((1.0, 0, -0.8), 4), ((1.5, 0, 1.1), 2):
        sun = bpy.data.objects.new("sun", bpy.data.lights.new("sun", "SUN"))
        sun.data.energy, sun.data.angle, sun.rotation_euler = strength, 0.7, turn
        scene.collection.objects.link(sun)
    return scene


def stand(root: Any, x: float, z: float, degrees: float) -> None:
    root.location, root.rotation_euler = (x, 0, z), (0, 0, math.radians(degrees))


def sample_sheet(path: Path) -> None:
    with tempfile.TemporaryDirectory() as out:
        generate(out, 1, SEED, outputs=["images"])
        boxes, *others = picture_views(open_data_set(out), 0)
    sheet = Image.new("RGB", (boxes.width * 4 // 3, boxes.height))
    sheet.paste(boxes)
    for row, picture in enumerate(others):
        sheet.paste(picture.reduce(3), (boxes.width, row * boxes.height // 3))
    sheet.save(path, quality=88)


def main(folder: Path) -> None:
    synmotor.register()
    whole, apart = studio(0.6, 0.19, (1500, 1050)), studio(0.98, 0.005, (1900, 860))
    for index in range(5):
        spec = replace(sample_spec(SEED, index), pot_rust=0, screw_rust=0, dirt=0, wear=0.1)
        stand(add_motor(whole.collection, spec), index * 0.115 - 0.24, 0.2, 22)
        stand(add_motor(apart.collection, spec, exploded=1), index * 0.195 - 0.445, 0.02, 55)
        used = replace(
            sample_spec(SEED + 1, index),
            cover_off=index in (0, 3), gears_out=index == 2, pot_off=index == 3,
            pot_rust=0.15 * index, screw_rust=0.4, dirt=0.1 * index, wear=0.6,
            screw_1_state="missing", screw_2_state="backed_out",
        )  # fmt: skip
        stand(add_motor(whole.collection, used), index * 0.115 - 0.24, 0, -20)
    render(whole, folder / "motors.jpg")
    render(apart, folder / "exploded.jpg")
    cell = stage(build_motor(sample_spec(0, 1)), 0, 1)
    render(new_scene(cell, SENSORS["benchmark"])[0], folder / "scene.jpg")
    sample_sheet(folder / "images.jpg")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
