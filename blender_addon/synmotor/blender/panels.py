"""The sidebar's tab, and the entry in the Add menu."""

from collections.abc import Callable
from typing import Any

import bpy

from ..dataset import ScanOptions, Settings
from ..dataset.generate import Run
from ..sensors import Sensor
from .compat import draw_progress
from .data_set import job
from .drawing import draw_all, draw_message, draw_spec
from .export import draw_options
from .state import shown_motor

Draw = Callable[[Any, Any], None]  # takes a layout and the context


def draw_add_menu(menu: Any, context: Any) -> None:
    menu.layout.operator("synmotor.generate_motor", text="Motor", icon="SETTINGS")


def _main(layout: Any, context: Any) -> None:
    shown = shown_motor(context)
    big = layout.row()
    big.scale_y = 1.5
    big.operator("synmotor.generate_motor", icon="ADD")
    row = layout.row(align=True)
    row.menu("SYNMOTOR_MT_presets", icon="PRESET")
    row.operator("synmotor.motors_from_table", text="From Table", icon="FILE")
    layout.label(text=f"Editing {shown.id_data.name}" if shown.is_motor else "The next motor")
    row = layout.row(align=True)
    row.prop(shown, "seed")
    row.operator("synmotor.randomize", icon="FILE_REFRESH")
    if shown.problem:
        draw_message(layout, context, shown.problem, alert=True)


def _of_spec(group: str) -> Draw:
    return lambda layout, context: draw_spec(layout, shown_motor(context), group)


def _appearance(layout: Any, context: Any) -> None:
    shown = shown_motor(context)
    draw_spec(layout, shown, "appearance")
    layout.prop(shown, "joined")
    row = layout.row()
    row.active = not shown.joined
    row.prop(shown, "exploded", slider=True)


def _scene(layout: Any, context: Any) -> None:
    layout.prop(context.scene.synmotor, "scene_seed")
    layout.operator("synmotor.build_scene", icon="SCENE_DATA")


def _scan(layout: Any, context: Any) -> None:
    chosen = context.scene.synmotor.scan
    layout.prop(chosen, "sensor_name")
    layout.prop(context.scene, "camera")
    layout.prop(chosen, "file")
    draw_all(layout, chosen, ScanOptions)
    column = layout.column(align=True)
    column.prop(chosen, "animation")
    column.prop(chosen, "show")
    layout.operator("synmotor.scan", icon="OUTLINER_DATA_POINTCLOUD")


def _sensor(layout: Any, context: Any) -> None:
    sensor = context.scene.synmotor.scan.sensor
    draw_all(layout, sensor, Sensor, sensor.model)
    layout.operator("synmotor.load_sensor", icon="FILEBROWSER")


def _export(layout: Any, context: Any) -> None:
    draw_options(layout, context.scene.synmotor.export)
    layout.operator("synmotor.export", icon="EXPORT")


def _data_set(layout: Any, context: Any) -> None:
    run = context.scene.synmotor.run
    layout.prop(run, "folder")
    layout.prop(run, "table")
    layout.prop(run, "config")
    draw_all(layout, run, Run)
    if job.running:
        draw_progress(layout, job.done, job.total)
        layout.operator("synmotor.cancel_data_set", icon="CANCEL")
    else:
        layout.operator("synmotor.generate_data_set", icon="PLAY")
        if job.message:
            draw_message(layout, context, job.message, job.failed)
    layout.operator_menu_enum("synmotor.use_settings_preset", "preset", icon="PRESET")


def _of_settings(section: str) -> Draw:
    def draw(layout: Any, context: Any) -> None:
        layout.active = not context.scene.synmotor.run.config
        owner = getattr(context.scene.synmotor.settings, section)
        draw_all(layout, owner, Settings.sections()[section])

    return draw


def _panel(label: str, draw: Draw, parent: str = "", closed: bool = True) -> Any:
    def identifier(title: str) -> str:
        return "SYNMOTOR_PT_" + title.lower().replace(" ", "_")

    members = {
        "bl_label": label,
        "bl_space_type": "VIEW_3D",
        "bl_region_type": "UI",
        "bl_category": "SynMotor",
        "bl_parent_id": parent and identifier(parent),
        "bl_options": {"DEFAULT_CLOSED"} if closed else set(),
        "draw": lambda self, context: draw(self.layout, context),
    }
    return type(identifier(label), (bpy.types.Panel,), members)


CLASSES = (
    _panel("SynMotor", _main, closed=False),
    _panel("Motor", _of_spec("motor"), "SynMotor", closed=False),
    _panel("Screws", _of_spec("screws"), "SynMotor"),
    _panel("Appearance", _appearance, "SynMotor"),
    _panel("Dismantle", _of_spec("dismantle"), "SynMotor"),
    _panel("Scene", _scene, "SynMotor"),
    _panel("Pose", _of_settings("pose"), "Scene"),
    _panel("Camera", _of_settings("camera"), "Scene"),
    _panel("Fixture", _of_settings("fixture"), "Scene"),
    _panel("Scan", _scan, "SynMotor"),
    _panel("Sensor", _sensor, "Scan"),
    _panel("Export", _export, "SynMotor", closed=False),
    _panel("Data Set", _data_set, "SynMotor"),
    _panel("Images", _of_settings("image"), "Data Set"),
    _panel("Motor Ranges", _of_settings("motor"), "Data Set"),
    _panel("Dismantling", _of_settings("dismantle"), "Data Set"),
    _panel("Sensors", _of_settings("sensor"), "Data Set"),
)
