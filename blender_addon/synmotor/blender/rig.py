"""Blender's camera, lamps and sky, from a scene's plain data."""

from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Vector

from ..motor.layout import Array
from ..motor.materials import Colour
from ..scene import Scene
from ..sensors import Sensor
from .compat import node_tree
from .surfaces import OPENCV_FROM_BLENDER

NEAREST_M, FARTHEST_M = 0.01, 1000.0  # that the camera sees
_AMBIENT = 0.15
_WHITE: Colour = (1, 1, 1)


def aim_camera(scene: Any, world_from_camera: Array, sensor: Sensor) -> None:
    """For a lidar the camera only marks the place."""
    data, render, (fx, fy, cx, cy) = scene.camera.data, scene.render, sensor.pinhole
    data.sensor_fit, data.display_size = "HORIZONTAL", 0.1
    data.clip_start, data.clip_end = NEAREST_M, FARTHEST_M
    data.lens = fx / sensor.width * data.sensor_width
    data.shift_x = ((sensor.width - 1) / 2 - cx) / sensor.width
    data.shift_y = (cy - (sensor.height - 1) / 2) / sensor.width * fx / fy
    scene.camera.matrix_world = Matrix(world_from_camera.tolist()) @ OPENCV_FROM_BLENDER
    render.resolution_x, render.resolution_y = sensor.width, sensor.height
    render.pixel_aspect_x, render.pixel_aspect_y = max(fy / fx, 1), max(fx / fy, 1)


def add_rig(scene: Any, lamps: int) -> list[Any]:
    """Gives the scene a camera and a sky; returns its new lamps."""
    scene.camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
    scene.world = bpy.data.worlds.new("SynMotor")
    made = [bpy.data.objects.new("lamp", bpy.data.lights.new("lamp", "AREA")) for _ in range(lamps)]
    for obj in scene.camera, *made:
        scene.collection.objects.link(obj)
    return made


def light(scene: Any, lamps: list[Any], cell: Scene, colours: list[Colour] | None = None) -> None:
    colours = colours or [_WHITE] * len(lamps)
    for obj, lamp, colour in zip(lamps, cell.lamps, colours, strict=True):
        obj.data.energy, obj.data.size, obj.data.color = lamp.watts, lamp.size, colour
        obj.location, obj.visible_camera = lamp.position, False
        obj.rotation_euler = (obj.location - Vector(cell.seat)).to_track_quat("Z", "Y").to_euler()
    sky = next(node for node in node_tree(scene.world).nodes if node.type == "BACKGROUND")
    sky.inputs[0].default_value = (*(_AMBIENT * np.mean(colours, axis=0)), 1)
