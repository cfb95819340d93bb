"""Render with Cycles, spending the samples where the fine detail is: round the motor."""

from pathlib import Path
from typing import Any, NamedTuple

import bpy
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..dataset.annotations import box_of
from ..dataset.images import Shot
from ..sensors.rays import Floats
from ..sensors.touch_up import antialiased, smoothed
from .compat import has_denoiser, set_denoising
from .stage import Stage, read_light

_GPU_KINDS = ("OPTIX", "CUDA", "HIP", "ONEAPI", "METAL")
_FILTER_PX, _CENTRES_ONLY_PX = 1.5, 0.01
# Of the image's width. The two renders fade into each other over a margin of random width, so that
# no seam gives the motor's box away.
_MARGIN = (0.004, 0.02)


class Effort(NamedTuple):
    """Samples a pixel. Without `surroundings`, the whole image gets the motor's."""

    motor: int
    surroundings: int = 0
    thorough: bool = False  # the denoiser's best and slowest


_EFFORTS = {"draft": Effort(1, 1), "standard": Effort(12, 1), "high": Effort(64, thorough=True)}
_WITHOUT_DENOISER = {"draft": Effort(16, 4), "standard": Effort(96, 16), "high": Effort(512, 64)}


def effort_of(quality: str) -> Effort:
    return (_EFFORTS if has_denoiser() else _WITHOUT_DENOISER)[quality]


def set_light_paths(scene: Any) -> None:
    scene.render.engine, cycles = "CYCLES", scene.cycles
    cycles.max_bounces, cycles.diffuse_bounces, cycles.glossy_bounces = 3, 2, 2
    cycles.caustics_reflective = cycles.caustics_refractive = False
    scene.world.cycles.sampling_method = "NONE"  # it is one colour, and bounces find it anyway


def set_effort(scene: Any, effort: Effort) -> None:
    scene.cycles.samples, scene.cycles.use_adaptive_sampling = effort.motor, False
    set_denoising(scene.cycles, effort.thorough)


def use_gpus(scene: Any) -> None:
    """Those of the first kind that this computer has, if any."""
    preferences = bpy.context.preferences.addons["cycles"].preferences
    built = {kind for kind, *_ in preferences.get_device_types(bpy.context)}
    for kind in (kind for kind in _GPU_KINDS if kind in built):
        devices = preferences.get_devices_for_type(kind)
        if any(device.type == kind for device in devices):
            preferences.compute_device_type, scene.cycles.device = kind, "GPU"
            for device in devices:
                device.use = device.type == kind
            return


def _round_the_motor(shot: Shot) -> tuple[tuple[slice, ...], Floats]:
    """Rows and columns, and the weight of the finer render in each of those pixels."""
    x, y, width, height = box_of(shot.truth.labels > 0)
    margins = np.random.default_rng(shot.seed).uniform(*_MARGIN, (2, 2)) * shot.camera.width + 1
    spans, fades = [], []
    for start, length, size, (before, after) in zip(
        (y, x), (height, width), shot.camera.shape, margins.astype(int), strict=True
    ):
        end = start + length
        spans.append(span := slice(max(start - before, 0), min(end + after, size)))
        corners = start - before - 1, start, end - 1, end + after
        fades.append(np.interp(np.arange(span.start, span.stop), corners, (0, 1, 1, 0)))
    weight = np.outer(*fades)
    if not has_denoiser():  # the finer render's grain would show as a box
        motor = np.pad(shot.truth.labels[tuple(spans)] > 0, 1)
        weight = sliding_window_view(motor, (3, 3)).any(axis=(2, 3))
    return tuple(spans), weight.astype(np.float32)[..., None]


class Cycles:
    """`scratch` is a folder for its own files."""

    def __init__(self, scratch: Path, gpu: bool = True) -> None:
        self._scene, self._file = bpy.context.scene, scratch / "light.exr"
        self._stage, render = Stage(self._scene), self._scene.render
        render.use_persistent_data, render.use_compositing = True, False
        render.image_settings.file_format, render.image_settings.exr_codec = "OPEN_EXR", "NONE"
        render.use_border = render.use_crop_to_border = True
        if gpu:
            use_gpus(self._scene)

    def _render(self, window: tuple[slice, ...], effort: Effort, filter_px: float) -> Floats:
        render, (rows, columns) = self._scene.render, window
        width, height = render.resolution_x, render.resolution_y
        # Blender rounds these down to pixels, and counts rows from the bottom.
        render.border_min_x = (columns.start + 0.25) / width
        render.border_max_x = (columns.stop + 0.25) / width
        render.border_min_y = (height - rows.stop + 0.25) / height
        render.border_max_y = (height - rows.start + 0.25) / height
        set_effort(self._scene, effort)
        self._scene.cycles.filter_width = filter_px
        if filter_px == _CENTRES_ONLY_PX:  # the denoiser's guides then have no noise
            self._scene.cycles.denoising_prefilter = "NONE"
        bpy.ops.render.render()
        bpy.data.images["Render Result"].save_render(str(self._file))
        return read_light(self._file)

    def __call__(self, shot: Shot, effort: Effort | None = None) -> Floats:
        effort = effort or effort_of(shot.quality)
        self._stage.show(shot)
        set_light_paths(self._scene)
        self._scene.cycles.seed = shot.seed
        whole = tuple(slice(0, size) for size in shot.camera.shape)
        if not effort.surroundings:
            return self._render(whole, effort, _FILTER_PX)
        light = self._render(whole, Effort(effort.surroundings), _CENTRES_ONLY_PX)
        light = antialiased(light if has_denoiser() else smoothed(light, shot.truth), shot.truth)
        if effort.motor > effort.surroundings and shot.truth.labels.any():
            window, weight = _round_the_motor(shot)
            light[window] += (self._render(window, effort, _FILTER_PX) - light[window]) * weight
        return light
