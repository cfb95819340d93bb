"""Everything that differs between Blender 3.4 and 5."""

import math
from typing import Any

import bpy

from ..motor.model import SHARP_ANGLE_DEG

_SHARP_ANGLE = math.radians(SHARP_ANGLE_DEG)


def shade_smooth(mesh: Any) -> None:
    """Smooth, except across sharp edges."""
    if bpy.app.version >= (4, 1):
        mesh.shade_smooth()
        mesh.set_sharp_from_angle(angle=_SHARP_ANGLE)
    else:
        mesh.polygons.foreach_set("use_smooth", [True] * len(mesh.polygons))
        mesh.use_auto_smooth, mesh.auto_smooth_angle = True, _SHARP_ANGLE


def set_triangle_sizes(mesh: Any) -> None:
    if bpy.app.version < (3, 6):
        mesh.polygons.foreach_set("loop_total", [3] * len(mesh.polygons))


def node_tree(owner: Any) -> Any:
    """The shader nodes of a new material or world."""
    if bpy.app.version < (5, 0):
        owner.use_nodes = True
    return owner.node_tree


def has_denoiser() -> bool:
    """Debian's Blender has none."""
    import _cycles

    return bool(_cycles.with_openimagedenoise)


def set_denoising(cycles: Any, thorough: bool) -> None:
    cycles.use_denoising = has_denoiser()
    cycles.denoising_prefilter = "ACCURATE" if thorough else "FAST"
    if bpy.app.version >= (4, 2):
        cycles.denoising_quality = "HIGH" if thorough else "FAST"
        cycles.denoising_use_gpu = cycles.device == "GPU"
        cycles.use_light_tree = False  # with three lamps, it costs more than it saves


def draw_progress(layout: Any, done: int, total: int) -> None:
    text = f"{done} of {total} samples"
    if bpy.app.version >= (4, 0):
        layout.progress(text=text, factor=done / total)
    else:
        layout.label(text=text, icon="TIME")
