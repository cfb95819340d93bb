"""Build Scene: the fixture, lamps and camera round a motor, in a new Blender scene."""

from typing import Any

import bpy
from mathutils import Matrix, Vector

from ..dataset import Settings
from ..motor import build_motor
from ..scene import Camera, Scene, stage
from ..scene.lamps import Lamp
from ..scene.staging import SEAT
from . import motors, state
from .compat import node_tree
from .meshes import new_mesh, new_object
from .operator_base import Reporting
from .placing import leave_edit_mode, select
from .properties import write

# Blender's cameras look along -z, with y up.
_OPENCV_FROM_BLENDER = Matrix.Diagonal((1, -1, -1, 1))
_AMBIENT = (0.15, 0.15, 0.15, 1)


def _camera(camera: Camera) -> Any:
    data = bpy.data.cameras.new("camera")
    data.sensor_fit, data.clip_start, data.display_size = "HORIZONTAL", 0.01, 0.1
    data.lens = camera.focal_px / camera.width * data.sensor_width
    obj = bpy.data.objects.new("camera", data)
    obj.matrix_world = Matrix(camera.world_from_camera.tolist()) @ _OPENCV_FROM_BLENDER
    return obj


def _lamp(lamp: Lamp) -> Any:
    data = bpy.data.lights.new("lamp", "AREA")
    data.energy, data.size = lamp.watts, lamp.size
    obj = bpy.data.objects.new("lamp", data)
    obj.location = lamp.position
    obj.rotation_euler = (obj.location - Vector(SEAT)).to_track_quat("Z", "Y").to_euler()
    return obj


def new_scene(staged: Scene) -> tuple[Any, Any]:
    """The Blender scene, in metres, and its motor's root."""
    scene = bpy.data.scenes.new("SynMotor")
    root = motors.add_motor(scene.collection, staged.motor.spec)
    root.matrix_world = Matrix(staged.world_from_motor.tolist())
    fixture = new_object("fixture", new_mesh("fixture", staged.fixture, "textured"))
    camera = _camera(staged.camera)
    for obj in fixture, camera, *map(_lamp, staged.lamps):
        scene.collection.objects.link(obj)
    scene.camera, scene.world = camera, bpy.data.worlds.new("SynMotor")
    nodes = node_tree(scene.world).nodes
    next(node for node in nodes if node.type == "BACKGROUND").inputs[0].default_value = _AMBIENT
    scene.render.resolution_x, scene.render.resolution_y = staged.camera.width, staged.camera.height
    scene.unit_settings.length_unit = "CENTIMETERS"
    return scene, root


class BuildScene(Reporting, bpy.types.Operator):
    bl_idname = "synmotor.build_scene"
    bl_label = "Build Scene"
    bl_description = "Clamp a motor with the sidebar's values in the fixture, in a new scene"
    bl_options = {"UNDO"}

    def run(self, context: Any) -> None:
        settings, seed = state.settings_of(context), context.scene.synmotor.scene_seed
        motor = build_motor(motors.spec_of(state.shown_motor(context)))
        staged = stage(motor, seed, 0, settings)
        leave_edit_mode(context)
        scene, root = new_scene(staged)
        write(scene.synmotor.settings, Settings, settings.to_dict())
        scene.synmotor.scene_seed = seed
        context.window.scene = scene
        select(context, [root])
        for space in motors.views():
            space.region_3d.view_perspective = "CAMERA"


CLASSES = (BuildScene,)
