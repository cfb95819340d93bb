"""Build Scene: the fixture, lamps and camera round a motor, in a new Blender scene."""

from typing import Any

import bpy
from mathutils import Matrix, Vector

from ..dataset import Settings
from ..dataset.sample import GivenMotor, staged
from ..motor.layout import Array
from ..scene import Scene
from ..scene.lamps import Lamp
from ..sensors import Sensor
from . import motors, state
from .compat import node_tree
from .meshes import new_mesh, new_object
from .operator_base import Reporting
from .placing import leave_edit_mode, select
from .properties import write
from .surfaces import OPENCV_FROM_BLENDER

_AMBIENT = (0.15, 0.15, 0.15, 1)


def _camera(world_from_camera: Array, sensor: Sensor) -> Any:
    """For a lidar it only marks the place."""
    data, (fx, fy, cx, cy) = bpy.data.cameras.new("camera"), sensor.pinhole
    data.sensor_fit, data.clip_start, data.display_size = "HORIZONTAL", 0.01, 0.1
    data.lens = fx / sensor.width * data.sensor_width
    data.shift_x = ((sensor.width - 1) / 2 - cx) / sensor.width
    data.shift_y = (cy - (sensor.height - 1) / 2) / sensor.width * fx / fy
    obj = bpy.data.objects.new("camera", data)
    obj.matrix_world = Matrix(world_from_camera.tolist()) @ OPENCV_FROM_BLENDER
    return obj


def _lamp(lamp: Lamp, seat: Array) -> Any:
    data = bpy.data.lights.new("lamp", "AREA")
    data.energy, data.size = lamp.watts, lamp.size
    obj = bpy.data.objects.new("lamp", data)
    obj.location = lamp.position
    obj.rotation_euler = (obj.location - Vector(seat)).to_track_quat("Z", "Y").to_euler()
    return obj


def new_scene(cell: Scene, sensor: Sensor) -> tuple[Any, Any]:
    """The Blender scene, in metres, and its motor's root."""
    scene, pieces = bpy.data.scenes.new("SynMotor"), cell.background()
    root = motors.add_motor(scene.collection, cell.motor.spec)
    root.matrix_world = Matrix(cell.world_from_motor.tolist())
    fixture = new_object("fixture", new_mesh("fixture", pieces, [p.material for p in pieces]))
    camera = _camera(cell.world_from_camera, sensor)
    for obj in fixture, camera, *(_lamp(lamp, cell.seat) for lamp in cell.lamps):
        scene.collection.objects.link(obj)
    scene.camera, scene.world = camera, bpy.data.worlds.new("SynMotor")
    nodes = node_tree(scene.world).nodes
    next(node for node in nodes if node.type == "BACKGROUND").inputs[0].default_value = _AMBIENT
    render, (fx, fy, _, _) = scene.render, sensor.pinhole
    render.resolution_x, render.resolution_y = sensor.width, sensor.height
    render.pixel_aspect_x, render.pixel_aspect_y = max(fy / fx, 1), max(fx / fy, 1)
    scene.unit_settings.length_unit = "CENTIMETERS"
    return scene, root


class BuildScene(Reporting, bpy.types.Operator):
    bl_idname = "synmotor.build_scene"
    bl_label = "Build Scene"
    bl_description = "Clamp a motor with the sidebar's values in the fixture, in a new scene"
    bl_options = {"UNDO"}

    def run(self, context: Any) -> None:
        chosen, settings = context.scene.synmotor, state.settings_of(context)
        given = GivenMotor(motors.spec_of(state.shown_motor(context)))
        cell, name, sensor = staged(given, settings, chosen.scene_seed, 0)
        leave_edit_mode(context)
        scene, root = new_scene(cell, sensor)
        write(scene.synmotor.settings, Settings, settings.to_dict())
        scene.synmotor.scene_seed, scene.synmotor.run.config = chosen.scene_seed, chosen.run.config
        scene.synmotor.scan.sensor_name = name
        write(scene.synmotor.scan.sensor, Sensor, sensor.to_dict())
        context.window.scene = scene
        select(context, [root])
        for space in motors.views():
            space.region_3d.view_perspective = "CAMERA"


CLASSES = (BuildScene,)
