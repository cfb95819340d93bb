"""BlenderProc: as a second renderer, and as a host for our motors."""

import importlib
import importlib.util
import os
import pkgutil
import sys
from pathlib import Path
from typing import Any

import bpy

from ..dataset.images import Shot
from ..motor import MotorSpec, build_motor
from ..sensors.rays import Floats
from .cycles import effort_of, set_light_paths
from .stage import Stage, motor_objects, read_light


def start(scratch: Path | str) -> Any:
    """BlenderProc on the bpy module, as after `bproc.init()`, which empties Blender's scene.

    The package's own `__init__` is not run: it calls pip, and takes site-packages off the path.
    """
    os.environ |= {"OPENCV_IO_ENABLE_OPENEXR": "1", "GIT_PYTHON_REFRESH": "quiet"}
    spec = importlib.util.find_spec("blenderproc")
    assert spec, "BlenderProc is not installed"
    bproc: Any = importlib.util.module_from_spec(spec)
    sys.modules["blenderproc"] = bproc
    for module in pkgutil.iter_modules(importlib.import_module("blenderproc.api").__path__):
        setattr(bproc, module.name, importlib.import_module(f"blenderproc.api.{module.name}"))
    utilities = "blenderproc.python.utility"
    importlib.import_module(f"{utilities}.Utility").Utility.temp_dir = str(scratch)
    # `init` itself also sets a language, and the bpy module has none.
    initializer = importlib.import_module(f"{utilities}.Initializer")
    bproc.clean_up = initializer.clean_up
    bproc.clean_up(clean_up_camera=True)
    bpy.context.scene.render.engine = "CYCLES"
    bproc.renderer.set_render_devices()
    initializer._Initializer.set_default_parameters()
    return bproc


def add_motor(spec: MotorSpec) -> list[Any]:
    """One BlenderProc mesh object a part, in the motor frame, with its class as `category_id`."""
    from blenderproc.api.types import MeshObject

    return [MeshObject(obj) for obj in motor_objects(bpy.context.scene, build_motor(spec))]


class BlenderProc:
    """Its own denoiser and render loop, on the scene that Cycles gets."""

    def __init__(self, scratch: Path, gpu: bool = True) -> None:
        self.bproc, self._scratch = start(scratch), scratch
        self.bproc.renderer.set_render_devices(use_only_cpu=not gpu)
        self._stage = Stage(bpy.context.scene)

    def show(self, shot: Shot) -> None:
        self.bproc.utility.reset_keyframes()
        self._stage.show(shot)
        scene = self._stage.scene
        scene.world["category_id"], scene.cycles.seed = 0, shot.seed
        self.bproc.camera.add_camera_pose(scene.camera.matrix_world.copy())

    def render(self) -> dict[str, Any]:
        """`light`, and what BlenderProc gives for any other outputs that were enabled on it."""
        self.bproc.renderer.set_output_format("OPEN_EXR", 16)
        outputs = self.bproc.renderer.render(str(self._scratch), "light_", output_key=None)
        return {**outputs, "light": read_light(self._scratch / "light_0000.exr")}

    def __call__(self, shot: Shot) -> Floats:
        self.show(shot)
        set_light_paths(self._stage.scene)
        self.bproc.renderer.set_max_amount_of_samples(effort_of(shot.quality).motor)
        light: Floats = self.render()["light"]
        return light
