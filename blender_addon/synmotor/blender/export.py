"""The Export button."""

from itertools import count
from typing import Any

import bpy
from bpy import props

from ..dataset import ExportOptions, export_motor
from ..dataset.mesh_formats import TEXTURED_FORMATS
from ..errors import SynMotorError
from . import state
from .baking import bake
from .drawing import draw_all
from .motors import motor_of, root_of, spec_of
from .operator_base import ChoosesFile, fill_unset
from .placing import leave_edit_mode
from .properties import path_of, properties_of, read

_OPTIONS = properties_of(ExportOptions, options={"SKIP_SAVE"})
_OPTIONS |= state.texture_properties(options={"SKIP_SAVE"})


def draw_options(layout: Any, owner: Any) -> None:
    draw_all(layout, owner, ExportOptions)
    if owner.format in TEXTURED_FORMATS:
        layout.prop(owner, "bake")
        if owner.bake:
            layout.prop(owner, "texture_size")


def _chosen_motors(context: Any) -> list[Any]:
    """The selected ones; with none selected, the scene's only one."""
    selected = list(dict.fromkeys(filter(None, map(root_of, context.view_layer.objects.selected))))
    there = [obj for obj in context.scene.objects if obj.synmotor.is_motor]
    if not selected and len(there) != 1:
        raise SynMotorError("select the motors to export")
    return selected or there


class Export(ChoosesFile, bpy.types.Operator):
    bl_idname = "synmotor.export"
    bl_label = "Export"
    bl_description = "Write each selected motor's meshes, attributes and masks to a new folder"
    __annotations__ = _OPTIONS | {"directory": props.StringProperty(subtype="DIR_PATH")}

    def invoke(self, context: Any, event: Any) -> set[str]:
        fill_unset(self, context.scene.synmotor.export, list(_OPTIONS))
        return super().invoke(context, event)

    def draw(self, context: Any) -> None:
        draw_options(self.layout, self)

    def run(self, context: Any) -> None:
        fill_unset(self, context.scene.synmotor.export, list(_OPTIONS))
        options, parent = (
            ExportOptions(**read(self, ExportOptions)),
            path_of(self.directory, "a folder"),
        )
        specs = [spec_of(root.synmotor) for root in _chosen_motors(context)]
        folders = (parent / f"motor_{number:04d}" for number in count(1))
        for motor in map(motor_of, specs):
            textures = None
            if self.bake and options.format in TEXTURED_FORMATS:
                leave_edit_mode(context)
                textures = bake(context, motor, self.texture_size)
            folder = next(folder for folder in folders if not folder.exists())
            export_motor(motor, folder, options, textures)
            self.report({"INFO"}, f"Exported to {folder}")


CLASSES = (Export,)
