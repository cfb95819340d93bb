"""Put new motors where the user sees them: at the cursor, at true size, selected and in view."""

from collections.abc import Iterable
from typing import Any

import bpy
from mathutils import Euler, Vector

from ..motor import MotorSpec
from . import motors

_SPACING_METRES = 0.14
_HEIGHT_METRES = 0.19
_FACING_THE_COVER = Euler((1.3, 0, 0.45)).to_quaternion()


def metres_per_unit(scene: Any) -> float:
    units = scene.unit_settings
    # Single precision again: 0.001 is stored as 0.00100000005.
    return 1.0 if units.system == "NONE" else float(f"{units.scale_length:.7g}")


def leave_edit_mode(context: Any) -> None:
    """This keeps the edits made so far."""
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")


def visible_collection(context: Any) -> Any:
    layer = context.view_layer.active_layer_collection
    collection = layer.collection
    usable = layer.is_visible and not (collection.library or collection.override_library)
    return collection if usable and not collection.hide_select else context.scene.collection


def place_motors(context: Any, specs: Iterable[MotorSpec], **view: Any) -> list[Any]:
    """In a row along x, passing over the places where a motor stands already."""
    leave_edit_mode(context)
    per_metre = 1 / metres_per_unit(context.scene)
    step, place = Vector((_SPACING_METRES * per_metre, 0, 0)), context.scene.cursor.location.copy()
    context.view_layer.update()
    taken = [obj.matrix_world.translation for obj in context.scene.objects if obj.synmotor.is_motor]
    roots = []
    for spec in specs:
        while any((place - other).length < 0.9 * step.length for other in taken):
            place += step
        root = motors.add_motor(visible_collection(context), spec, **view)
        root.location, root.scale = place, (per_metre,) * 3
        roots.append(root)
        place += step
    select(context, roots)
    first, last, height = roots[0].location, roots[-1].location, _HEIGHT_METRES * per_metre
    _look_at((first + last) / 2 + Vector((0, 0, height / 2)), height + (last - first).length / 2)
    return roots


def select(context: Any, roots: list[Any]) -> None:
    context.view_layer.update()
    for obj in context.view_layer.objects.selected[:]:
        obj.select_set(False)
    for obj in (obj for root in roots for obj in motors.parts_of(root)):
        for space in motors.local_views():
            obj.local_view_set(space, True)
        obj.select_set(True)
    context.view_layer.objects.active = roots[-1]


def _look_at(centre: Any, size: float) -> None:
    for space in motors.views():
        view = space.region_3d
        if view.view_perspective != "CAMERA":
            view.view_location, view.view_distance = centre, 1.8 * size
            view.view_rotation = _FACING_THE_COVER
            space.clip_start = min(space.clip_start, size / 10)
            space.clip_end = max(space.clip_end, size * 20)
