"""Named motors: some built in, and the user's own as JSON files in Blender's configuration."""

from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import bpy
from bpy import props

from ..dataset.files import json_bytes, read_json
from ..errors import SynMotorError
from ..motor import MotorSpec
from ..motor.spec import TYPES
from . import state
from .motor_operators import show_spec
from .motors import spec_of
from .operator_base import Reporting

PRESET_VERSION = 1
_WORN = {"pot_rust": 0.35, "screw_rust": 0.3, "dirt": 0.4, "wear": 0.5}
BUILT_IN: dict[str, dict[str, Any]] = {
    **{label: {"type": motor_type} for motor_type, label in TYPES.items()},
    "From the scrapyard": {"type": 1, "cover_screws": 4, "screw_drive": "cross", **_WORN},
    "Half unscrewed": {
        "type": 2, "cover_screws": 5, "screw_1_state": "missing", "screw_2_state": "missing",
        "screw_3_state": "backed_out",
    },
    "Opened": {"type": 0, "cover_screws": 4, "cover_off": True},
}  # fmt: skip


def _folder() -> Path:
    return Path(bpy.utils.user_resource("CONFIG", path="synmotor/presets"))


def _path(name: str) -> Path:
    return _folder() / f"{quote(name, safe=' ,')}.json"


def _saved_names() -> list[str]:
    return sorted(unquote(path.stem) for path in _folder().glob("*.json"))


def _load(name: str) -> MotorSpec:
    if name in BUILT_IN:
        return MotorSpec(**BUILT_IN[name])
    stored = read_json(_path(name), "delete it")
    if stored.get("synmotor_preset") != PRESET_VERSION or not isinstance(stored.get("spec"), dict):
        raise SynMotorError(f"{_path(name)} is not a preset that this version can read")
    return MotorSpec.from_dict(stored["spec"])


class ApplyPreset(Reporting, bpy.types.Operator):
    bl_idname = "synmotor.apply_preset"
    bl_label = "Apply Preset"
    bl_description = "Give the sidebar, and the selected motor, this preset's values"
    bl_options = {"UNDO"}
    __annotations__ = {"name": props.StringProperty(name="Name")}

    def run(self, context: Any) -> None:
        show_spec(context, _load(self.name))


class SavePreset(Reporting, bpy.types.Operator):
    bl_idname = "synmotor.save_preset"
    bl_label = "Save Preset"
    bl_description = "Keep the sidebar's values under a name, for every file"
    __annotations__ = {
        "name": props.StringProperty(name="Name", default="My motor", maxlen=60),
        "replace": props.BoolProperty(
            name="Replace", description="Replace a saved preset of this name", options={"SKIP_SAVE"}
        ),
    }

    def invoke(self, context: Any, event: Any) -> Any:
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Any) -> None:
        name, spec = self.name.strip(), spec_of(state.shown_motor(context))
        if not name or name in BUILT_IN:
            raise SynMotorError("give the preset a name of its own")
        if _path(name).exists() and not self.replace:
            raise SynMotorError(f"there is a preset called {name}; choose another name, or Replace")
        _folder().mkdir(parents=True, exist_ok=True)
        _path(name).write_bytes(
            json_bytes({"synmotor_preset": PRESET_VERSION, "spec": spec.to_dict()})
        )


class RemovePreset(Reporting, bpy.types.Operator):
    bl_idname = "synmotor.remove_preset"
    bl_label = "Remove Preset"
    bl_description = "Delete this saved preset"
    __annotations__ = {"name": props.StringProperty(name="Name")}

    def invoke(self, context: Any, event: Any) -> Any:
        return context.window_manager.invoke_confirm(self, event)

    def run(self, context: Any) -> None:
        _path(self.name).unlink()


class PresetMenu(bpy.types.Menu):
    bl_idname = "SYNMOTOR_MT_presets"
    bl_label = "Presets"

    def draw(self, context: Any) -> None:
        layout, saved = self.layout, _saved_names()
        layout.operator_context = "INVOKE_DEFAULT"
        for name in *BUILT_IN, *saved:
            layout.operator(ApplyPreset.bl_idname, text=name).name = name
        layout.separator()
        layout.operator(SavePreset.bl_idname, text="Save Preset...", icon="ADD")
        for name in saved:
            layout.operator(
                RemovePreset.bl_idname, text=f"Remove {name}", icon="REMOVE"
            ).name = name


CLASSES = (ApplyPreset, SavePreset, RemovePreset, PresetMenu)
