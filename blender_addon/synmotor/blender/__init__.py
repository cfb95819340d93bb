"""The add-on: the only part of the package that needs bpy."""

import atexit

import bpy

from . import data_set, export, motor_operators, panels, presets, scanning, state, studio

_MODULES = (state, motor_operators, presets, export, studio, scanning, data_set, panels)
_CLASSES = [cls for module in _MODULES for cls in module.CLASSES]


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    bpy.types.Object.synmotor = bpy.props.PointerProperty(type=state.MotorProperties)
    bpy.types.Scene.synmotor = bpy.props.PointerProperty(type=state.SceneProperties)
    bpy.types.VIEW3D_MT_mesh_add.append(panels.draw_add_menu)
    if not bpy.app.binary_path:
        # As a Python module, Blender hangs at exit while anything is still registered.
        atexit.register(unregister)


def unregister() -> None:
    atexit.unregister(unregister)
    if not hasattr(bpy.types.Scene, "synmotor"):
        return
    data_set.stop_job()
    bpy.types.VIEW3D_MT_mesh_add.remove(panels.draw_add_menu)
    del bpy.types.Object.synmotor, bpy.types.Scene.synmotor
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
