"""Scan the open scene, from the sidebar or from a script."""

import math
from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy import props
from mathutils import Vector

from ..dataset import ScanOptions, read_sensor, write_scan
from ..dataset.cloud_formats import check_target
from ..errors import SynMotorError
from ..sensors import Scan, Sensor, scan
from .operator_base import ChoosesFile, Reporting
from .placing import leave_edit_mode, metres_per_unit, visible_collection
from .properties import path_of, read, write
from .surfaces import camera_pose, scene_surfaces

_MOST_POINTS_SHOWN = 100_000_000


def _scans(
    context: Any, sensor: Sensor, seed: int, frames: Sequence[int]
) -> Generator[tuple[int, float, Scan], None, None]:
    """Each frame, its time and its scan. During a sweep, only the sensor moves."""
    scene, instances = context.scene, dict[Any, int]()
    rate, before = (
        scene.render.fps / scene.render.fps_base,
        (scene.frame_current, scene.frame_subframe),
    )

    def go_to(frame: int, subframe: float = 0) -> None:
        # Only if needed: a change of frame drops edits to animated values that have no key yet.
        if (frame, subframe) != (scene.frame_current, scene.frame_subframe):
            scene.frame_set(frame, subframe=subframe)

    try:
        for frame in frames:
            go_to(frame)
            pose, end = camera_pose(context, scene.camera), None
            surfaces = scene_surfaces(context, instances)
            if sensor.is_lidar and _may_move(scene.camera):
                camera, (part, whole) = scene.camera, math.modf(sensor.firing_seconds[-1] * rate)
                go_to(frame + int(whole), part)
                end = camera_pose(context, camera)
            try:
                yield frame, frame / rate, scan(surfaces, sensor, pose, seed, frame % 2**32, end)
            except SynMotorError as error:
                raise SynMotorError(f"frame {frame}: {error}") from None
    finally:
        go_to(*before)


def _may_move(obj: Any) -> bool:
    return obj is not None and bool(obj.animation_data or obj.constraints or _may_move(obj.parent))


def _add_cloud(context: Any, cloud: Scan, clean: bool, name: str) -> None:
    """A mesh without faces, so that no later scan sees it."""
    kept, origin, scale = cloud.kept(clean), cloud.poses[0, :3, 3], metres_per_unit(context.scene)
    mesh = bpy.data.meshes.new(name)
    mesh.vertices.add(int(kept.sum()))
    mesh.vertices.foreach_set("co", (cloud.xyz(clean, True)[kept] - origin).astype("f4").ravel())
    for field in "label", "instance":
        values = cloud.measured[field][kept].astype(np.int32)
        mesh.attributes.new(field, "INT", "POINT").data.foreach_set("value", values)
    mesh.update()
    obj = bpy.data.objects.new(name, mesh)
    obj.location, obj.scale = Vector(origin / scale), (1 / scale,) * 3
    visible_collection(context).objects.link(obj)
    obj.select_set(True)


def scan_scene(
    context: Any,
    sensor: Sensor,
    options: ScanOptions,
    path: Path | None,
    frames: Sequence[int] | None = None,
    show: bool = False,
) -> list[str]:
    """With `frames`, each file's name ends in its frame. Returns a line for each scan."""
    paths: dict[int, Path] = {}
    if path:
        paths = {frame: path.with_stem(f"{path.stem}_{frame:04d}") for frame in frames or ()}
        paths = paths or {context.scene.frame_current: path}
    for each in paths.values():
        check_target(each, options)
    frames, lines = frames or [context.scene.frame_current], []
    if show and len(frames) * math.prod(sensor.shape) > _MOST_POINTS_SHOWN:
        raise SynMotorError(
            f"{len(frames)} scans are too many to add to the scene; save them instead"
        )
    leave_edit_mode(context)
    with closing(_scans(context, sensor, options.seed, frames)) as scans:
        for frame, seconds, cloud in scans:
            if path:
                write_scan(cloud, paths[frame], options, seconds)
            if show:
                _add_cloud(context, cloud, options.clean, f"scan_{frame:04d}")
            lines.append(
                f"{paths.get(frame, f'frame {frame}')}: {cloud.kept(options.clean).sum()} points"
            )
    return lines


class ScanScene(Reporting, bpy.types.Operator):
    bl_idname = "synmotor.scan"
    bl_label = "Scan"
    bl_description = "Scan everything visible, from the scene's camera"
    bl_options = {"UNDO"}

    def run(self, context: Any) -> None:
        scene, chosen = context.scene, context.scene.synmotor.scan
        if not (chosen.file or chosen.show):
            raise SynMotorError("choose a file, or Add Cloud")
        lines = scan_scene(
            context,
            Sensor(**read(chosen.sensor, Sensor)),
            ScanOptions(**read(chosen, ScanOptions)),
            path_of(chosen.file, "a file") if chosen.file else None,
            range(scene.frame_start, scene.frame_end + 1, scene.frame_step)
            if chosen.animation
            else None,
            chosen.show,
        )
        self.report({"INFO"}, lines[0] if len(lines) == 1 else f"{len(lines)} frames scanned")


class LoadSensor(ChoosesFile, bpy.types.Operator):
    bl_idname = "synmotor.load_sensor"
    bl_label = "Load Sensor"
    bl_description = "Take these values from a settings file's [sensor] table"
    bl_options = {"UNDO"}
    __annotations__ = {
        "filepath": props.StringProperty(subtype="FILE_PATH"),
        "filter_glob": props.StringProperty(default="*.toml", options={"HIDDEN"}),
    }

    def run(self, context: Any) -> None:
        sensor = read_sensor(path_of(self.filepath, "a settings file"))
        write(context.scene.synmotor.scan.sensor, Sensor, sensor.to_dict())


CLASSES = (ScanScene, LoadSensor)
