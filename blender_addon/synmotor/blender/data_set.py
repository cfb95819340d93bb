"""Generate Data Set: worker processes do the work, and a thread here only waits for them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from threading import Event, Thread
from typing import Any

import bpy

from ..dataset import Cancelled, Settings, generate, read_settings, read_table
from ..dataset.generate import Run
from ..dataset.settings import PRESET
from ..errors import SynMotorError, describe
from . import state
from .operator_base import Reporting
from .properties import blender_property, path_of, read, write

_REDRAW_SECONDS = 0.25


@dataclass
class Job:
    """Its thread never touches bpy; the panel reads these fields."""

    done: int = 0
    total: int = 0
    message: str = ""
    failed: bool = False
    cancel: Event = field(default_factory=Event)
    thread: Thread | None = None

    @property
    def running(self) -> bool:
        return self.thread is not None and self.thread.is_alive()

    def _progress(self, done: int, total: int) -> None:
        self.done, self.total = done, total

    def _work(self, make: Callable[..., int], finished: str) -> None:
        # Stays if an error of another kind ends the thread.
        self.message, self.failed = "the run failed; the system console says why", True
        try:
            make(progress=self._progress, cancel=self.cancel)
            self.message, self.failed = finished, False
        except Cancelled as cancelled:
            self.message, self.failed = f"{cancelled}; generate again to go on", False
        except (SynMotorError, OSError) as error:
            self.message = describe(error)

    def start(self, make: Callable[..., int], count: int, finished: str) -> None:
        self.done, self.total = 0, count
        self.cancel.clear()
        self.thread = Thread(target=self._work, args=(make, finished), daemon=True)
        self.thread.start()
        if not bpy.app.timers.is_registered(_redraw):
            bpy.app.timers.register(_redraw, persistent=True)


job = Job()


def _redraw() -> float | None:
    running = job.running
    for window in bpy.context.window_manager.windows:
        for area in (area for area in window.screen.areas if area.type == "VIEW_3D"):
            for region in (region for region in area.regions if region.type == "UI"):
                region.tag_redraw()
    return _REDRAW_SECONDS if running else None


def stop_job() -> None:
    job.cancel.set()
    if job.thread:
        job.thread.join()
    if bpy.app.timers.is_registered(_redraw):
        bpy.app.timers.unregister(_redraw)


class GenerateDataSet(Reporting, bpy.types.Operator):
    bl_idname = "synmotor.generate_data_set"
    bl_label = "Generate Data Set"
    bl_description = "Make, finish or extend the data set, in the background"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return not job.running

    def run(self, context: Any) -> None:
        chosen = context.scene.synmotor.run
        folder, run = path_of(chosen.folder, "a folder"), Run(**read(chosen, Run)).to_dict()
        table = read_table(path_of(chosen.table, "a table")) if chosen.table else None
        settings = state.settings_of(context)
        if table:
            run["count"] = min(run["count"], len(table.rows) * settings.camera.views)
        make = partial(generate, folder, settings=settings, table=table, **run)
        finished = "; ".join([f"{run['count']} samples are ready", *(table.notes if table else ())])
        if bpy.app.background:  # no window to keep alive, and the script may end at once
            make()
            self.report({"INFO"}, finished)
        else:
            job.start(make, run["count"], finished)


class CancelDataSet(Reporting, bpy.types.Operator):
    bl_idname = "synmotor.cancel_data_set"
    bl_label = "Cancel"
    bl_description = "Stop; the finished samples are kept, and generating again goes on from them"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return job.running

    def run(self, context: Any) -> None:
        job.cancel.set()


class UseSettingsPreset(Reporting, bpy.types.Operator):
    bl_idname = "synmotor.use_settings_preset"
    bl_label = "Ranges from Preset"
    bl_description = "Set the ranges of the Scene and Data Set panels"
    bl_options = {"UNDO"}
    __annotations__ = {"preset": blender_property(PRESET)}

    def run(self, context: Any) -> None:
        settings = read_settings(preset=self.preset)
        write(context.scene.synmotor.settings, Settings, settings.to_dict())


CLASSES = (GenerateDataSet, CancelDataSet, UseSettingsPreset)
