"""Build Scene: the fixture, lamps and camera round a motor, in a new Blender scene."""

from typing import Any

import bpy
from mathutils import Matrix

from ..dataset import Settings
from ..dataset.sample import GivenMotor, staged
from ..scene import Scene
from ..sensors import Sensor
from . import motors, rig, state
from .cycles import effort_of, set_effort, set_light_paths
from .meshes import new_mesh, new_object
from .operator_base import Reporting
from .placing import leave_edit_mode, select
from .properties import write


def new_scene(cell: Scene, sensor: Sensor, quality: str = "standard") -> tuple[Any, Any]:
    """The Blender scene, in metres and ready to render, and its motor's root."""
    scene, pieces = bpy.data.scenes.new("SynMotor"), cell.background()
    root = motors.add_motor(scene.collection, cell.motor.spec)
    root.matrix_world = Matrix(cell.world_from_motor.tolist())
    fixture = new_object("fixture", new_mesh("fixture", pieces, [p.material for p in pieces]))
    scene.collection.objects.link(fixture)
    rig.light(scene, rig.add_rig(scene, len(cell.lamps)), cell)
    rig.aim_camera(scene, cell.world_from_camera, sensor)
    scene.unit_settings.length_unit = "CENTIMETERS"
    if "cycles" in bpy.context.preferences.addons:
        set_light_paths(scene)
        set_effort(scene, effort_of(quality))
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
        scene, root = new_scene(cell, sensor, settings.image.quality)
        write(scene.synmotor.settings, Settings, settings.to_dict())
        scene.synmotor.scene_seed, scene.synmotor.run.config = chosen.scene_seed, chosen.run.config
        scene.synmotor.scan.sensor_name = name
        write(scene.synmotor.scan.sensor, Sensor, sensor.to_dict())
        context.window.scene = scene
        select(context, [root])
        for space in motors.views():
            space.region_3d.view_perspective = "CAMERA"


CLASSES = (BuildScene,)
