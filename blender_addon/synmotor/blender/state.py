"""What the add-on keeps in a .blend file: each motor's spec, and each scene's settings."""

from pathlib import Path
from typing import Any

import bpy
from bpy import props

from ..dataset import ExportOptions, Settings
from ..dataset.generate import Run
from ..errors import SynMotorError
from ..motor import MotorSpec
from ..params import Params
from . import motors
from .properties import is_quiet, properties_of, read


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
    | {"is_motor": props.BoolProperty(), "problem": props.StringProperty()},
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
SceneProperties = _group(
    "Scene",
    {
        "next_motor": _pointer(MotorProperties),
        "settings": _pointer(_SettingsProperties),
        "run": _pointer(_RunProperties),
        "export": _pointer(_ExportProperties),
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
    SceneProperties,
)


def shown_motor(context: Any) -> Any:
    """The properties in the sidebar: the selected motor's, or else those of the next new one."""
    active = context.view_layer.objects.active
    root = motors.root_of(active) if active and active.select_get() else None
    return root.synmotor if root else context.scene.synmotor.next_motor


def settings_of(context: Any) -> Settings:
    return Settings.from_dict(read(context.scene.synmotor.settings, Settings))


def path_of(text: str, what: str) -> Path:
    """A path as Blender writes it, in which // stands for the .blend file's folder."""
    if not text:
        raise SynMotorError(f"choose {what} first")
    if text.startswith("//") and not bpy.data.filepath:
        raise SynMotorError(f"{text} is relative to the .blend file, which is not saved yet")
    return Path(bpy.path.abspath(text)).expanduser()
