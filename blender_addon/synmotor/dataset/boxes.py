"""Oriented 3D boxes in the camera's frame, with their edges along the motor's axes."""

from typing import Any

from ..motor.layout import Array
from ..scene import Scene
from ..scene.transforms import apply, inverse


def boxes_of(scene: Scene) -> list[dict[str, Any]]:
    """The whole motor, then each of its screws, hidden or not."""
    camera_from_motor = inverse(scene.world_from_camera) @ scene.world_from_motor

    def box(name: str, kind: str, instance: int | None, bounds: Array) -> dict[str, Any]:
        return {
            "name": name,
            "class": kind,
            "instance": instance,
            "center": apply(camera_from_motor, bounds.mean(axis=0)).round(7).tolist(),
            "size": (bounds[1] - bounds[0]).round(7).tolist(),
            "rotation": camera_from_motor[:3, :3].round(8).tolist(),
        }

    screws = [part for part in scene.motor.parts.values() if part.kind.endswith("screw")]
    return [
        box("motor", "motor", None, scene.motor.bounds),
        *(box(part.name, part.kind, part.instance, part.bounds) for part in screws),
    ]
