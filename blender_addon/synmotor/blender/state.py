"""What the add-on keeps in a .blend file: each motor's spec, and each scene's settings."""

from typing import Any

import bpy
from bpy import props

from ..dataset import ExportOptions, ScanOptions, Settings, read_settings
from ..dataset.generate import Run
from ..errors import SynMotorError
from ..motor import MotorSpec
from ..params import Params
from ..sensors import SENSORS, Sensor
from ..sensors.catalogue import LABELS
from . import motors
from .properties import is_quiet, path_of, properties_of, read, write


def _group(name: str, annotations: dict[str, Any]) -> Any:
    return type(f"SynMotor{name}", (bpy.types.PropertyGroup,), {"__annotations__": annotations})


def _pointer(group: Any) -> Any:
    return props.PointerProperty(type=group)


def _edited(self: Any, context: Any) -> None:
    if not is_quiet():
        refresh(self)


def refresh(properties: Any) -> None:
    """Follow an edit. Values that make no motor leave the last one standing, and say why."""
    try:
        spec = motors.spec_of(properties)
        if properties.is_motor:
            motors.rebuild(properties.id_data, spec)
        properties.problem = ""
    except SynMotorError as error:
        properties.problem = str(error)


def view_properties(**options: Any) -> dict[str, Any]:
    """How a motor is shown; not part of its spec."""
    options.setdefault("options", set())
    return {
        "exploded": props.FloatProperty(
            name="Exploded View", description="Pull the parts apart; exports stay assembled",
            min=0, max=1, **options,
        ),
        "joined": props.BoolProperty(
            name="One Object", description="Join all parts into one object", **options
        ),
    }  # fmt: skip


MotorProperties = _group(
    "Motor",
    properties_of(MotorSpec, update=_edited)
    | view_properties(update=_edited)
    | {"is_motor": props.BoolProperty(), "problem": props.StringProperty()}
    | {"format_version": props.IntProperty(default=1)},  # that of a motor which states none
)


def _of(params: type[Params], **more: Any) -> Any:
    return _group(params.__name__, properties_of(params) | more)


_SECTIONS = {name: _of(section) for name, section in Settings.sections().items()}
_SettingsProperties = _group("Settings", {k: _pointer(group) for k, group in _SECTIONS.items()})
_RunProperties = _of(
    Run,
    folder=props.StringProperty(
        name="Folder", description="A new or empty folder, or a data set to finish or extend",
        subtype="DIR_PATH",
    ),
    config=props.StringProperty(
        name="Settings", description="Optional: a TOML file to use instead of the panels' ranges",
        subtype="FILE_PATH",
    ),
    table=props.StringProperty(
        name="Table", description="Optional: an attribute CSV to take the motors from",
        subtype="FILE_PATH",
    ),
)  # fmt: skip


def texture_properties(**options: Any) -> dict[str, Any]:
    return {
        "bake": props.BoolProperty(
            name="Bake Textures", description="Keep rust, dirt and wear as images", **options
        ),
        "texture_size": props.IntProperty(
            name="Texture Size (px)", description="Width and height of the baked images",
            default=2048, min=128, max=8192, **options,
        ),
    }  # fmt: skip


_ExportProperties = _of(ExportOptions, **texture_properties())


def _sensor_chosen(self: Any, context: Any) -> None:
    write(self.sensor, Sensor, SENSORS[self.sensor_name].to_dict())


_SensorProperties = _group("Sensor", properties_of(Sensor, SENSORS["benchmark"]))
_ScanProperties = _of(
    ScanOptions,
    sensor=_pointer(_SensorProperties),
    sensor_name=props.EnumProperty(
        name="Sensor", description="Fills in the values under Sensor", update=_sensor_chosen,
        items=[(name, label, "") for name, label in LABELS.items()],
    ),
    file=props.StringProperty(
        name="File", description="Optional: where to save it, as .ply, .pcd, .npy or .numpy",
        subtype="FILE_PATH",
    ),
    animation=props.BoolProperty(
        name="Frame Range", description="Scan each of the scene's frames, not only the current one"
    ),
    show=props.BoolProperty(
        name="Add Cloud", description="Add each scan to the scene as a mesh of points", default=True
    ),
)  # fmt: skip
SceneProperties = _group(
    "Scene",
    {
        "next_motor": _pointer(MotorProperties),
        "settings": _pointer(_SettingsProperties),
        "run": _pointer(_RunProperties),
        "export": _pointer(_ExportProperties),
        "scan": _pointer(_ScanProperties),
        "scene_seed": props.IntProperty(
            name="Scene Seed", description="Chooses the pose, the camera and the lamps", min=0
        ),
    },
)
CLASSES = (
    MotorProperties,
    *_SECTIONS.values(),
    _SettingsProperties,
    _RunProperties,
    _ExportProperties,
    _SensorProperties,
    _ScanProperties,
    SceneProperties,
)


def shown_motor(context: Any) -> Any:
    """The properties in the sidebar: the selected motor's, or else those of the next new one."""
    active = context.view_layer.objects.active
    root = motors.root_of(active) if active and active.select_get() else None
    return root.synmotor if root else context.scene.synmotor.next_motor


def settings_of(context: Any) -> Settings:
    """From the settings file, if one is chosen, and else from the panels."""
    chosen = context.scene.synmotor
    if chosen.run.config:
        return read_settings(path_of(chosen.run.config, "a settings file"))
    return Settings.from_dict(read(chosen.settings, Settings))
